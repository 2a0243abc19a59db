import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.inspection import partial_dependence

from gbt import BoostingClassifier, BoostingRegressor
from gbt.booster.inputs import Sample, as_numbers
from gbt.ensembles.anatomy import Anatomy
from gbt.ensembles.effects import PROBES, Effects
from gbt.ensembles.gains import column_gains
from gbt.ensembles.scikit_learn import from_boosting
from tests.booster.test_contributions import expected_value


def mixed_table(seed, n_rows=400):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=n_rows), "b": rng.integers(0, 9, n_rows) * 1.0})
    X["c"] = pd.Categorical(rng.choice(list("pqrstu"), n_rows))
    y = X.a * (X.b > 3) + X.c.isin(["q", "t"]) + rng.normal(0, 0.4, n_rows)
    return X.mask(rng.random(X.shape) < 0.1), y.to_numpy()


def walked(ensemble, set_values, k):
    """Friedman's weighted walk, one tree and one node at a time."""
    trees = (ensemble.trees[t] for t in range(k, len(ensemble.trees), ensemble.n_scores))
    return ensemble.rate * sum(expected_value(tree, set_values, set_values) for tree in trees)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(1, 5), st.sampled_from([0, 2, 3]))
def test_curves_and_surfaces_are_the_weighted_walk(seed, depth, n_classes):
    X, y = mixed_table(seed)
    kind = BoostingClassifier if n_classes else BoostingRegressor
    target = pd.qcut(y, n_classes, labels=False) if n_classes else y
    ensemble = kind(4, 0.5, depth).fit(X, target).ensemble_
    cycle = np.arange(PROBES)
    probes = np.array([np.linspace(-2, 2, PROBES), cycle % 9, cycle % 6], float)
    probes[:, -1] = np.nan
    effects, k = Effects(Anatomy(ensemble), probes), ensemble.n_scores - 1
    own, mean = slice(k, None, ensemble.n_scores), walked(ensemble, {}, k)

    curves = effects.curves()[own].sum(axis=0).reshape(3, PROBES).cumsum(axis=1)
    surface = effects.surface(2, 0)[own].sum(axis=0).reshape(PROBES, PROBES).cumsum(0).cumsum(1)
    for i, j in [(0, 63), (63, 5), (63, 63), *np.random.default_rng(seed).integers(0, 63, (6, 2))]:
        for column in range(3):
            expected = walked(ensemble, {column: probes[column, i]}, k)
            assert mean + curves[column, i] == pytest.approx(expected, abs=1e-9)
        expected = walked(ensemble, {2: probes[2, i], 0: probes[0, j]}, k)
        assert mean + surface[i, j] == pytest.approx(expected, abs=1e-9)


def test_curves_are_scikit_learns_partial_dependence():
    rng = np.random.default_rng(0)
    X = rng.random((500, 3))
    model = GradientBoostingClassifier(n_estimators=30, max_depth=4, random_state=0)
    model.fit(X, X[:, 0] * X[:, 1] + rng.normal(0, 0.1, 500) > 0.25)
    values, anatomy = np.linspace(0.01, 0.99, PROBES), Anatomy(from_boosting(model))
    steps = Effects(anatomy, np.tile(values, (3, 1))).curves().sum(axis=0)
    curves = steps.reshape(3, PROBES).cumsum(axis=1) + anatomy.mean[anatomy.roots].sum()
    for column in range(3):
        found = partial_dependence(
            model, X, [column], method="recursion", custom_values={column: values}
        )
        np.testing.assert_allclose(curves[column], found["average"][0], atol=1e-9)


def test_a_stumps_gain_is_the_fall_in_scikit_learns_squared_error():
    rng = np.random.default_rng(1)
    X = rng.random((600, 3))
    y = np.sin(6 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.5, 600)
    model = GradientBoostingRegressor(n_estimators=60, max_depth=1).fit(X[:300], y[:300])
    predictions = [y[:300].mean(), *model.staged_predict(X[300:])]
    falls = -np.diff([np.mean((y[300:] - each) ** 2) for each in predictions])
    columns = [tree.tree_.feature[0] for tree in model.estimators_[:, 0]]
    gains = column_gains(Anatomy(from_boosting(model)), Sample(X[300:], y[300:], np.ones(300)))
    np.testing.assert_allclose(gains.sum(axis=0), np.bincount(columns, falls, 3), atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_gains_add_up_to_the_fall_in_log_loss(n_classes):
    X, y = mixed_table(0, 3000)
    y = pd.qcut(y, n_classes, labels=False)
    model = BoostingClassifier(80, max_depth=3, min_samples_leaf=20).fit(X[:2000], y[:2000])
    for rows in (slice(2000), slice(2000, None)):
        sample = Sample(as_numbers(X[rows], model.categories_), y[rows], np.ones(len(y[rows])))
        gained = column_gains(Anatomy(model.ensemble_), sample).sum()
        first, last = (
            -np.log(chances[np.arange(len(chances)), y[rows]]).mean()
            for chances in model.staged_predict_proba(X[rows], [0, 80])
        )
        assert gained == pytest.approx(first - last, rel=0.02)
