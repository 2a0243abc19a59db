from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.verdicts import LEAD, Scene, neighbours
from gbt import DataError, compare
from gbt.data.generators import generate
from gbt.experiments.comparison import steps
from gbt.experiments.comparison.outer_folds import KnownFolds, outer_splits, score_outer_folds
from gbt.experiments.comparison.plan import Request
from gbt.experiments.progress import last_result


@pytest.mark.slow
def test_both_verdicts_seldom_tell_equals_apart_and_the_longer_finds_more_leads():
    scene = Scene("unstable", neighbours)
    assert max(scene.rates(0, 100)) <= 0.08
    one_split, outer_folds = scene.rates(LEAD, 40)
    assert outer_folds > one_split + 0.1


def test_outer_folds_keep_groups_whole_and_score_every_row_once():
    data = Scene("groups", group_size=5).table(0, 0)
    splits, numbers = outer_splits(data, Request()), data.groups.numbers
    assert sorted(np.concatenate([split.test_rows for split in splits])) == list(range(len(data)))
    assert not any(set(numbers[s.train_rows]) & set(numbers[s.test_rows]) for s in splits)


def test_in_time_each_fold_is_later_than_its_training_rows_and_has_both_classes():
    data = Scene("time", group_size=5, is_in_time=True).table(0, 0)
    data.target[150:200] = 0
    splits = outer_splits(data, Request())
    assert len(splits) == 4
    assert all(split.train_rows.max() < split.test_rows.min() for split in splits)


def test_too_few_rows_are_refused():
    data = replace(generate("xor", 40), target=1 * (np.arange(40) < 2))
    with pytest.raises(DataError, match="too few"):
        outer_splits(data.with_rows(np.arange(4)), Request(test_size=0.5))


@pytest.fixture(scope="module")
def both():
    result = compare(generate("circle", 200))
    return result, result.over_outer_folds()


@pytest.mark.slow
def test_scores_over_outer_folds_match_scikit_learn(both):
    result, outer = both
    assert sorted(outer.test_rows) == list(range(200))
    target, sizes = result.dataset.target, [len(fold.test_rows) for fold in outer.folds]
    for place, outcome in enumerate(outer.outcomes):
        folds = [(target[f.test_rows], f.outcomes[place].predicted[:, 1]) for f in outer.folds]
        areas, losses = ([score(*fold) for fold in folds] for score in (roc_auc_score, log_loss))
        assert outcome.scores["roc_auc"] == pytest.approx(np.average(areas, weights=sizes))
        assert outcome.scores["log_loss"] == pytest.approx(np.average(losses, weights=sizes))
    assert outer.scores.roc_auc["Baseline"] == 0.5
    assert outer.intervals.roc_auc_high.max() <= 1


@pytest.mark.slow
def test_adding_a_model_refits_no_other_in_any_fold(both, monkeypatch):
    (result, outer), fitted, fit = both, [], steps.final_fit
    monkeypatch.setattr(steps, "final_fit", lambda *a: fitted.append(a[0].title) or fit(*a))
    more = last_result(
        score_outer_folds(result.dataset, Request(("tree",)), KnownFolds.of([outer]))
    )
    assert fitted == ["Single tree"] * 5
    assert more.scores.drop("Single tree").equals(outer.scores)
