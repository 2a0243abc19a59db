from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection

from gbt import compare
from gbt.data.dataset import Dataset
from gbt.experiments.comparison.explanation import (
    GRID_SIZE,
    disagreement,
    partial_dependence,
    permutation_importance,
)
from gbt.experiments.comparison.plan import Known, Request
from gbt.experiments.comparison.predictions import as_table, predict_new_rows, worst_rows
from gbt.experiments.comparison.steps import explain_models, score_models
from gbt.experiments.progress import Progress, last_result


@pytest.fixture(scope="module")
def dataset():
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.random((500, 3)), columns=["idle", "strong", "faint"])
    features["kind"] = pd.Categorical(rng.choice(["b", "a"], 500))
    target = 10 * features.strong + features.faint + 3 * (features.kind == "b")
    return Dataset("linear", features, target.to_numpy())


@pytest.fixture(scope="module")
def updates(dataset):
    *steps, found = score_models(dataset, Request())
    explanation = last_result(explain_models(dataset, Request(), Known(found.outcomes)))
    return [*steps, replace(found, explanation=explanation)]


@pytest.fixture(scope="module")
def direct(dataset):
    return compare(dataset)


@pytest.mark.slow
def test_the_page_gets_the_librarys_scores_model_by_model(updates, direct):
    results = [update for update in updates if not isinstance(update, Progress)]
    assert [len(result.outcomes) for result in results] == [1, 2, 3, 4, 5]
    shares = [update.share for update in updates if isinstance(update, Progress)]
    assert shares and shares == sorted(shares)
    assert not any(result.models for result in results)
    assert updates[-1].scores.rmse.equals(direct.scores.rmse)


def test_explanations_recover_the_known_function(updates):
    explanation = updates[-1].explanation
    assert list(explanation.importance.index) == ["strong", "kind", "faint", "idle"]
    cells = explanation.plane.grid(GRID_SIZE)
    truth = 10 * cells.strong.clip(0, 1) + 0.5 + 3 * (cells.kind == "b")
    for title, surface in explanation.surfaces.items():
        assert np.abs(surface - truth).mean() < 0.4
        assert np.diff(explanation.dependence["kind"].means[title]) == pytest.approx(3, abs=0.3)
    for title, (_, losses) in explanation.losses.items():
        assert losses[-1] == pytest.approx(updates[-1].scores.rmse[title] ** 2)


def test_importance_and_dependence_match_scikit_learn(dataset, direct):
    fitted, X = direct.models["Gradient boosting"], dataset.features
    theirs = inspection.permutation_importance(
        fitted.estimator, X, dataset.target, scoring="neg_root_mean_squared_error", random_state=0
    )
    ours = permutation_importance(fitted, dataset, list(X))
    assert ours == pytest.approx(theirs.importances_mean, rel=0.1, abs=0.03)
    theirs = inspection.partial_dependence(fitted.estimator, X, ["strong"], grid_resolution=5)
    ours = partial_dependence(fitted, X, "strong", theirs.grid_values[0])
    assert ours == pytest.approx(theirs.average[0])


def test_disagreement_is_the_widest_gap_in_any_class():
    surfaces = np.array([[[0.2, 0.3, 0.5]], [[0.6, 0.3, 0.1]], [[0.1, 0.4, 0.5]]])
    assert disagreement(list(surfaces)) == pytest.approx([0.5])


def test_new_rows_are_predicted_by_the_very_model_that_was_scored(dataset, direct):
    backwards = dataset.with_rows(direct.test_rows[::-1])
    for outcome in direct.contenders:
        [predicted] = predict_new_rows(dataset, direct.request, outcome, backwards)
        assert predicted[::-1] == pytest.approx(outcome.predicted)


def test_the_worst_rows_lead_back_to_the_table(dataset, direct):
    outcome = direct.ranking[0]
    worst = worst_rows(direct, outcome, as_table(dataset).iloc[direct.test_rows])
    assert worst.Actual.tolist() == dataset.target[worst.Row - 1].tolist()
    assert abs(worst.Error[0]) == np.abs(outcome.predicted - direct.target).max()
