import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, SVR

from gbt import BoostingClassifier
from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.models.fitted import calibrated, fit_calibration
from gbt.models.registry import MODELS, grid, output
from gbt.models.search import Trial, best_trial, cross_validate


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("boosting", BoostingClassifier(random_state=0)),
        ("forest", RandomForestClassifier(random_state=0)),
    ],
)
def test_one_fit_scores_every_tree_count_as_grid_search_does_with_separate_fits(name, estimator):
    data, rows = generate("face", 600), np.arange(600)
    folds = Split.of(data, 0.3, 0).folds(rows, 3)
    candidates = grid(n_estimators=(4, 16), max_depth=(2, 4)).candidates
    *_, ours = cross_validate(MODELS[name], candidates, data, folds, seed=0)
    values = {"max_depth": [2, 4], "n_estimators": [4, 16]}
    theirs = GridSearchCV(estimator, values, scoring="roc_auc", cv=folds)
    results = theirs.fit(data.features, data.target).cv_results_
    assert [trial.parameters for trial in ours] == results["params"]
    assert [trial.score for trial in ours] == pytest.approx(results["mean_test_score"], abs=1e-4)


def test_log_loss_decides_only_between_equal_aucs():
    trials = [Trial({}, auc, loss, None) for auc, loss in ((0.9, 0.5), (0.8995, 0.3), (0.89, 0.1))]
    assert best_trial(trials, n_classes=2) is trials[1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("C", [0.01, 10])
def test_logistic_regression_minimises_c_times_the_loss_plus_the_penalty(C):
    data = generate("diagonal", 200)
    X, y = data.features.to_numpy(), data.target
    model = MODELS["linear"].make(data, 0, C=C).set_params(tol=1e-10).fit(X, y)
    loss_gradient = (model.predict_proba(X)[:, 1] - y) @ X
    np.testing.assert_allclose(model.coef_[0], -C * loss_gradient, atol=1e-3)


def test_a_shift_in_a_rare_classes_margin_leaves_the_probabilities_sane():
    rng = np.random.default_rng(0)
    target = np.r_[np.arange(400) % 2, 2, 2]
    margins = np.eye(3)[target % 2] + rng.normal(0, [0.5, 0.5, 0.001], (402, 3))
    margins[-2:, 2] += 0.002
    shifted = calibrated(fit_calibration(margins, target), margins + np.array([0, 0, 0.1]))
    assert shifted[:, 2].mean() < 0.02


@pytest.mark.parametrize("is_regression", [False, True])
def test_the_svms_own_kernel_is_libsvms(is_regression):
    X = np.random.default_rng(0).normal(size=(200, 8))
    y = X[:, 0] * X[:, 1]
    y = (y - y.mean()) / y.std() if is_regression else np.digitize(y, [-0.3, 0.3])
    data = Dataset("wide", pd.DataFrame(X), y, () if is_regression else ("a", "b", "c"))
    settings = {"C": 3, "gamma": 0.1, "tol": 1e-6}
    ours = MODELS["svm"].make(data, 0, **settings).fit(X, y)
    theirs = (SVR if is_regression else SVC)(**settings).fit(X, y)
    np.testing.assert_allclose(output(ours, -X), output(theirs, -X), atol=1e-4)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_a_comparison_counts_only_the_cores_that_it_may_use():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from gbt.models.fitted import THREADS; print(THREADS)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
