"""scikit-learn and LightGBM as independent oracles."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import log_loss, mean_squared_error, roc_auc_score
from sklearn.model_selection import cross_val_score

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.curves import generate_curve
from gbt.data.generators import generate


def plane(name, size, seed=0):
    data = generate(name, size, seed=seed)
    return data.features.to_numpy(), data.target


@pytest.mark.parametrize("name", ["circle", "spiral", "blobs"])  # Samples on which no splits tie.
@pytest.mark.parametrize(
    "settings",
    [{}, {"max_depth": 2, "n_estimators": 300}, {"min_samples_leaf": 15}, {"max_leaf_nodes": 5}],
)
def test_exact_classifier_reproduces_scikit_learn(name, settings):
    X, y = plane(name, 1000)
    ours = BoostingClassifier(algorithm="exact", **settings).fit(X, y)
    theirs = ensemble.GradientBoostingClassifier(random_state=0, **settings).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6, rtol=0)


def test_exact_treats_nearly_equal_values_as_scikit_learn_does():
    X, y = plane("circle", 7000)
    settings = {"n_estimators": 400, "max_depth": 2}
    ours = BoostingClassifier(algorithm="exact", **settings).fit(X, y)
    theirs = ensemble.GradientBoostingClassifier(**settings).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-6, rtol=0)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-3)


@pytest.mark.parametrize(
    ("loss", "weighted"),
    # Without weights, the absolute loss's residuals of ±1 make many splits tie.
    [("squared_error", 0), ("squared_error", 1), ("huber", 0), ("huber", 1), ("absolute_error", 1)],
)
def test_exact_regressor_reproduces_scikit_learn(loss, weighted):
    X, y = make_friedman1(500, 6, noise=1, random_state=0)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if weighted else None
    settings = {"loss": loss, "n_estimators": 60, "min_samples_leaf": 5 if weighted else 1}
    ours = BoostingRegressor(algorithm="exact", **settings).fit(X, y, weights)
    theirs = ensemble.GradientBoostingRegressor(random_state=0, **settings).fit(X, y, weights)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6, rtol=0)


@pytest.mark.parametrize("settings", [{}, {"l2_regularization": 3.0}, {"max_leaf_nodes": 6}])
def test_histogram_reproduces_scikit_learn_where_bins_lose_nothing(settings):
    X, y = make_classification(3000, 6, n_informative=4, flip_y=0.2, random_state=0)
    X = X.round(1)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    settings = {"max_depth": 4, "min_samples_leaf": 20, "max_leaf_nodes": None} | settings
    ours = BoostingClassifier(20, **settings).fit(X, y)
    theirs = ensemble.HistGradientBoostingClassifier(max_iter=20, **settings).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


def lightgbm(trees, depth):
    return LGBMClassifier(
        n_estimators=trees, max_depth=depth, num_leaves=2**depth, n_jobs=1, verbose=-1
    )


@pytest.mark.parametrize("name", ["circle", "face", "spiral", "three-spirals"])
def test_histogram_is_as_good_as_lightgbm(name):
    train, (X, y) = plane(name, 7000), plane(name, 20_000, seed=1)
    models = BoostingClassifier(200, max_depth=3, min_samples_leaf=20), lightgbm(200, 3)
    ours, theirs = (roc_auc_score(y == 1, m.fit(*train).predict_proba(X)[:, 1]) for m in models)
    assert ours == pytest.approx(theirs, abs=0.003)


def test_histogram_is_as_good_as_lightgbm_on_susy(shared_data):
    X = pd.read_csv(shared_data / "susy" / "susy_lowlevel_11k.csv")
    y = X.pop("signal")
    models = BoostingClassifier(200, max_depth=3, min_samples_leaf=20), lightgbm(200, 3)
    ours, theirs = (cross_val_score(m, X.to_numpy(), y, scoring="roc_auc").mean() for m in models)
    assert ours == pytest.approx(theirs, abs=0.003)


def test_categories_are_as_good_as_lightgbms(shared_data):
    X = pd.read_csv(shared_data / "real" / "adult.data", header=None, na_values=" ?").add_prefix(
        "x"
    )
    y = X.pop("x14")
    X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
    models = BoostingClassifier(200, max_depth=4, min_samples_leaf=20), lightgbm(200, 4)
    ours, theirs = (cross_val_score(m, X, y, scoring="roc_auc", cv=3).mean() for m in models)
    assert ours == pytest.approx(theirs, abs=0.003)


@pytest.mark.parametrize("name", ["circle", "blobs"])
@pytest.mark.parametrize("weighted", [False, True])
def test_staged_loss_is_scikit_learns_log_loss(name, weighted):
    model = BoostingClassifier(15, 0.5).fit(*plane(name, 300))
    X, y = plane(name, 9001, seed=1)
    weights = np.random.default_rng(0).random(len(y)) if weighted else None
    stages = [model.at_stage(0).predict_proba(X), *model.staged_predict_proba(X)]
    expected = [log_loss(y, stage, sample_weight=weights) for stage in stages]
    assert_allclose(model.staged_loss(X, y, weights), expected, rtol=1e-10)


def test_staged_loss_of_a_regressor_is_its_squared_error():
    X, y = make_friedman1(700, random_state=0)
    model = BoostingRegressor(10, loss="huber").fit(X, y)
    expected = [mean_squared_error(y, stage) for stage in model.staged_predict(X)]
    assert_allclose(model.staged_loss(X, y)[1:], expected)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("algorithm", ["histogram", "exact"])
def test_an_error_of_zero_has_scikit_learns_sign(seed, algorithm):
    data = generate_curve("parabola", 100, 1.0, 0.0, seed)
    settings = {"loss": "absolute_error", "n_estimators": 3, "learning_rate": 1, "max_depth": 2}
    ours = BoostingRegressor(algorithm=algorithm, **settings).fit(data.features, data.target)
    theirs = ensemble.GradientBoostingRegressor(**settings).fit(data.features, data.target)
    assert_allclose(ours.predict(data.features), theirs.predict(data.features), atol=1e-9)
