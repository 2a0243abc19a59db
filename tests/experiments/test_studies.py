from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score

from gbt.booster import BoostingClassifier
from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.preparing import prepare
from gbt.data.split import Split
from gbt.experiments.plane import Plane
from gbt.experiments.progress import last_result
from gbt.experiments.settings import Settings
from gbt.experiments.studies import algorithms, early_stop, search, sweep, variance
from gbt.experiments.studies.budget import Budget
from gbt.experiments.studies.search import SUSY_SETTINGS
from gbt.figures import studies as figures
from gbt.figures.theme import TRUTH_COLOUR, colour_of_model
from gbt.models.search import cross_validate
from gbt.ui.lessons.studies import ALGORITHMS, VARIANCE
from gbt.ui.studies.views import STUDIES

CIRCLE = generate("circle", 1000)
#: Large leaves leave no ties between splits, which scikit-learn might break another way.
EXACT = Settings(algorithm="exact", trees=20, min_leaf=20)
SPLIT = Split.of(CIRCLE, 0.3, 0)
BUDGETS = [study.budget for study in (*STUDIES.values(), ALGORITHMS, VARIANCE) if study.budget]


def candidate(rate, depth, trees):
    return {"learning_rate": rate, "max_depth": depth, "n_estimators": trees}


def tried(dataset, folds, settings, candidates):
    return last_result(cross_validate(settings.model, candidates, dataset, folds, 0))


def split_of(dataset):
    return Split.of(dataset, 0.3, 0)


def test_swept_curves_are_scikit_learns_validation_losses():
    curves = last_result(sweep.sweep(SPLIT, replace(EXACT, rate=0.2), "rate"))
    assert list(curves.validation_loss) == [0.01, 0.03, 0.1, 0.2, 0.3, 1.0]
    fitting, unseen = map(CIRCLE.with_rows, SPLIT.tuning_folds()[0])
    theirs = GradientBoostingClassifier(
        learning_rate=0.3, n_estimators=20, max_depth=2, min_samples_leaf=20
    ).fit(fitting.features, fitting.target)
    expected = [log_loss(unseen.target, p) for p in theirs.staged_predict_proba(unseen.features)]
    np.testing.assert_allclose(curves.validation_loss[0.3][1:], expected, atol=1e-5)


@pytest.mark.parametrize("is_regression", [False, True])
def test_shared_fits_score_as_separate_scikit_learn_fits_do(is_regression):
    dataset = replace(CIRCLE, classes=(), target=1.0 * CIRCLE.target) if is_regression else CIRCLE
    folds = split_of(dataset).tuning_folds()
    candidates = [candidate(0.1, 2, 5), candidate(0.1, 2, 15), candidate(0.5, 1, 10)]
    trials = tried(dataset, folds, EXACT, candidates)
    assert [trial.parameters for trial in trials] == candidates
    kind = GradientBoostingRegressor if is_regression else GradientBoostingClassifier
    scoring = "neg_mean_squared_error" if is_regression else "roc_auc"
    for trial in trials:
        theirs = kind(min_samples_leaf=20, **trial.parameters)
        scores = cross_val_score(
            theirs, dataset.features, dataset.target, cv=folds, scoring=scoring
        )
        expected = np.sqrt(-scores.mean()) if is_regression else scores.mean()
        assert trial.score == pytest.approx(expected, abs=1e-4)


def test_fewer_trees_keep_the_search_its_size_and_the_map_its_rows():
    assert {c["n_estimators"] for c in search.draw_candidates(96, 0)} == {100, 250, 500, 1000}
    assert len(set(map(str, cut := search.draw_candidates(96, 0, most_trees=100)))) == 96
    assert {c["n_estimators"] for c in cut} == {10, 25, 50, 100}
    assert {c["n_estimators"] for c in search.map_grid(50)} == {3, 10, 30, 50}


def noise(rows, columns, n_classes=2):
    features = pd.DataFrame(np.random.default_rng(0).random((rows, columns)))
    return Dataset("noise", features, np.arange(rows) % n_classes, tuple("abcdefghij"[:n_classes]))


@pytest.mark.parametrize("budget", BUDGETS)
def test_the_default_data_is_never_cut(budget):
    circle = generate("circle", Settings.points)
    assert budget.rows(circle, Settings()) >= len(circle)
    assert budget.trees(circle, Settings(), len(circle)) == Settings.trees


@pytest.mark.parametrize("budget", BUDGETS)
@pytest.mark.parametrize("shape", [(100_000, 2), (30_000, 18), (3000, 60, 5)])
@pytest.mark.parametrize("algorithm", ["histogram", "exact"])
def test_heavy_work_is_cut_to_its_budget(budget, shape, algorithm):
    dataset, heavy = noise(*shape), Settings(depth=10, trees=2000, algorithm=algorithm)
    rows = budget.rows(dataset, heavy)
    trees = budget.trees(dataset, heavy, rows)
    assert 5000 <= rows <= 20_000 and 10 <= trees <= 2000
    columns = 2 if budget is VARIANCE.budget else shape[1]
    assert trees == 10 or min(rows, shape[0]) * columns * 5 * trees <= budget.most_work


def test_rows_give_way_before_trees_and_each_class_has_its_own_trees():
    budget, settings = Budget(12_000 * 4 * 2 * 1000), Settings()

    def cut(dataset):
        rows = budget.rows(dataset, settings)
        return rows, budget.trees(dataset, settings, rows)

    assert cut(noise(30_000, 2)) == (20_000, 1000)
    assert cut(noise(30_000, 4)) == (10_000, 1000)
    assert cut(noise(30_000, 16)) == cut(noise(30_000, 4, n_classes=4)) == (5000, 300)


def test_candidates_that_differ_only_in_trees_share_one_fit(monkeypatch):
    sizes, fit = [], BoostingClassifier.fit
    monkeypatch.setattr(
        BoostingClassifier,
        "fit",
        lambda self, X, y: sizes.append(self.n_estimators) or fit(self, X, y),
    )
    folds, candidates = SPLIT.tuning_folds(), [candidate(0.1, 2, n) for n in (30, 5, 10)]
    assert len(tried(CIRCLE, folds, EXACT, candidates)) == 3
    assert sizes == [30] * 5


@given(st.integers(1, 96), st.integers(0, 99))
def test_no_candidate_is_drawn_twice(draws, seed):
    assert len(set(map(str, search.draw_candidates(draws, seed)))) == draws


def test_the_test_part_scores_the_winner_but_does_not_choose_it():
    held = SPLIT.test_rows
    scrambled = CIRCLE.features.copy()
    scrambled.loc[held] = np.random.default_rng(1).random((len(held), 2))
    honest, other = (
        last_result(search.random_search(split_of(dataset), Settings(), 5))
        for dataset in (CIRCLE, replace(CIRCLE, features=scrambled))
    )
    assert (honest.trials, honest.chosen) == (other.trials, other.chosen)
    assert honest.test_scores["AUC"] > 0.75
    assert other.test_scores["AUC"] == pytest.approx(0.5, abs=0.1)


def test_early_stopping_waits_for_its_patience_and_beats_going_on():
    result = last_result(early_stop.early_stopping(SPLIT, Settings(depth=3), 0.2, 10))
    assert len(result.validation_loss) == 1001
    assert result.kept == result.validation_loss[: result.stopped + 1].argmin()
    assert result.kept < result.stopped <= result.kept + 10
    loss, since = result.validation_loss, result.waited_from
    assert result.stopped == since + 10
    assert loss[since] < loss[:since].min()
    assert loss[since : result.stopped + 1].min() >= 0.9999 * loss[since]
    assert result.test_loss < result.test_loss_unstopped - 0.1


def test_four_bins_make_a_surface_of_at_most_sixteen_blocks():
    binned = last_result(algorithms.fewer_bins(SPLIT, Settings(trees=60), Plane.of(CIRCLE)))
    assert 4 < len(np.unique(binned.surfaces[4][:, 1])) <= 16
    assert len(np.unique(binned.surfaces[None][:, 1])) > 100


def test_a_curve_that_is_wholly_above_the_chart_is_named():
    losses = {0.1: np.array([0.5, 0.45, 0.4]), 1.0: np.array([0.5, 0.7, 0.9])}
    result = replace(
        last_result(sweep.sweep(SPLIT, Settings(trees=2), "rate")), validation_loss=losses
    )
    drawn, caption = figures.sweep_curves(result, "rate", CIRCLE, with_training=False)
    assert {"Rate 0.1", "Rate 1 (above the chart)"} <= {trace.name for trace in drawn.data}
    assert caption.endswith("worse than stage 0: rate 1.")


def test_the_early_stopping_caption_is_short():
    result = early_stop.Stopping(np.array([9, 5, 6, 7, 4.0]), 3, 1, 1, 0.0, 0.0)
    assert figures.stopping_curve(result, CIRCLE)[1] == (
        "After 2 stages with no clear gain, it stopped at stage 3 and kept stage 1. "
        "The lowest loss came later, at 4."
    )


def test_bias_and_variance_of_a_known_case():
    predicted = np.array([[1.0, 4.0], [3.0, 4.0]])
    assert variance.bias_and_variance(predicted, np.array([2.0, 1.0])) == (4.5, 0.5)


def test_boosting_trades_bias_for_variance_and_a_forest_averages_variance_away():
    plane = Plane.of(CIRCLE)
    result = last_result(variance.resample(SPLIT, Settings(trees=30), plane))
    boosting, forest = result.spreads.values()
    assert (np.diff(boosting.bias) < 0).all()
    assert (np.diff(boosting.variance) > 0).all()
    assert (np.diff(forest.variance) < 0).all()
    on_boundary = plane.grid(variance.GRID).to_numpy()[result.true_boundary]
    np.testing.assert_allclose(np.hypot(*(on_boundary - 0.5).T), 0.25, atol=0.01)


def test_the_captions_count_missing_boundaries_and_follow_the_bias():
    data = generate("circle", 2000)
    result = last_result(variance.resample(split_of(data), Settings(), Plane.of(data)))
    captions = [figures.boundary_overlay(result, Plane.of(data), s, data)[1] for s in (1, 30, 300)]
    assert "Gradient boosting has no boundary yet in 10 of the 10" in captions[0]
    assert "Gradient boosting has no boundary yet in 9 of the 10" in captions[1]
    assert "no boundary" not in captions[2]
    drawn, caption = figures.bias_variance_curves(result, 30)
    assert "bias² falls from 0.052 to 0.0031 at stage 100, then rises to 0.016" in caption
    assert drawn.data[2].line.color == colour_of_model("forest") != TRUTH_COLOUR


def test_on_the_lectures_spiral_boosting_removes_bias_to_the_end():
    data = generate("spiral", 2000)
    result = last_result(variance.resample(split_of(data), Settings(depth=3), Plane.of(data)))
    boosting, forest = result.spreads.values()
    assert (np.diff(boosting.bias) < 0).all()
    assert (np.diff(forest.variance) < 0).all()
    assert not boosting.n_blank.any()


def test_bias_and_variance_do_not_depend_on_units():
    usual, tiny = (
        replace(CIRCLE, features=CIRCLE.features * unit, truth=None, extent=None)
        for unit in (1, 2.0**-40)
    )
    first, second = (
        last_result(variance.resample(split_of(data), Settings(trees=3), Plane.of(data))).spreads
        for data in (usual, tiny)
    )
    for title, spread in first.items():
        np.testing.assert_allclose(second[title].variance, spread.variance)


@pytest.fixture(scope="module")
def susy(shared_data) -> Dataset:
    return prepare(pd.read_csv(shared_data / "susy" / "susy_lowlevel_11k.csv"), "signal").dataset


def test_susy_reaches_the_reference_auc(susy):
    """Four other libraries give 0.848 to 0.850 over five folds of all rows."""
    folds = list(StratifiedKFold(shuffle=True, random_state=0).split(susy.features, susy.target))
    [trial] = tried(susy, folds, SUSY_SETTINGS, [candidate(0.1, 3, 200)])
    assert trial.score == pytest.approx(0.849, abs=0.003)


@pytest.mark.slow
def test_susy_exact_and_histogram_agree_with_scikit_learn(susy):
    entries = last_result(algorithms.race(split_of(susy), SUSY_SETTINGS))
    auc = {entry.name: entry.scores["AUC"] for entry in entries}
    assert auc["gbt exact"] == pytest.approx(auc["scikit-learn exact"], abs=0.001)
    assert auc["gbt histogram"] == pytest.approx(auc["scikit-learn histogram"], abs=0.003)
    assert list(auc.values()) == pytest.approx([0.849] * 4, abs=0.01)


def test_susy_stops_early_at_little_cost(susy):
    result = last_result(early_stop.early_stopping(split_of(susy), SUSY_SETTINGS, 0.2, 5))
    assert 20 <= result.kept < result.stopped < SUSY_SETTINGS.trees
    assert result.test_loss < result.test_loss_unstopped + 0.01


def test_the_susy_experiment_is_not_cut(susy):
    searching = replace(SUSY_SETTINGS, trees=search.MOST_TREES)
    for budget, settings in (
        (STUDIES["search"].budget, searching),
        (ALGORITHMS.budget, SUSY_SETTINGS),
    ):
        assert budget.rows(susy, settings) >= len(susy)
        assert budget.trees(susy, settings, len(susy)) == settings.trees


@pytest.mark.slow
def test_susy_random_search(susy):
    searched = last_result(
        search.random_search(split_of(susy), replace(SUSY_SETTINGS, trees=1000), 40)
    )
    assert len(searched.trials) == 40
    assert searched.chosen.score == pytest.approx(0.849, abs=0.004)
    assert searched.test_scores["AUC"] == pytest.approx(0.849, abs=0.01)
