"""SHAP values against Shapley's definition, and against LightGBM's."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.ensembles.scikit_learn import from_forest


def expected_value(tree, x, known, number=0):
    node = tree.nodes[number]
    if node["feature"] < 0:
        return node["value"]
    children = [node["left"], node["left"] + 1]
    if node["feature"] not in known:
        below = [expected_value(tree, x, known, child) for child in children]
        return np.average(below, weights=tree.nodes["n_rows"][children])
    value = x[node["feature"]]
    if np.isnan(value):
        is_left = node["missing_left"]
    elif node["is_categorical"]:
        is_left = value in tree.left_categories(number)
    else:
        is_left = value <= node["threshold"]
    return expected_value(tree, x, known, children[0 if is_left else 1])


def brute_force(tree, x):
    """Shapley's sum over every subset of the columns, and then the tree's mean."""
    n = len(x)
    subsets = [frozenset(s) for size in range(n + 1) for s in combinations(range(n), size)]
    worth = {known: expected_value(tree, x, known) for known in subsets}
    values = [
        sum((worth[s | {i}] - worth[s]) / (n * comb(n - 1, len(s))) for s in subsets if i not in s)
        for i in range(n)
    ]
    return [*values, worth[frozenset()]]


def table(seed, rows=150, columns=4):
    """With gaps. The last column holds the categories 0 to 4."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(rows, columns - 1)), np.arange(rows) % 5])
    y = X[:, 0] * (X[:, -1] % 2) + np.sin(3 * X[:, 1]) + rng.normal(0, 0.3, rows)
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, pd.DataFrame(X).astype({columns - 1: "category"}), y


@given(
    st.integers(0, 999),
    st.integers(2, 5),
    st.integers(1, 9),
    st.sampled_from(["histogram", "exact"]),
)
def test_they_are_shapley_values(seed, columns, depth, algorithm):
    X, frame, y = table(seed, 80, columns)
    model = BoostingRegressor(2, 0.7, depth, algorithm, subsample=0.8, random_state=seed)
    found = model.fit(frame, y).contributions(frame)
    for row in (0, np.isnan(X).any(axis=1).argmax()):
        by_tree = 0.7 * np.array([brute_force(tree, X[row]) for tree in model.trees_])
        assert_allclose(model.ensemble_.tree_contributions(X[row]), by_tree, atol=1e-9, rtol=0)
        by_tree[0, -1] += model.baseline_[0]
        assert_allclose(found[row], by_tree.sum(axis=0), atol=1e-9, rtol=0)


@pytest.mark.parametrize(("n_classes", "shape"), [(2, (1100, 5)), (3, (1100, 3, 5))])
@pytest.mark.parametrize("stage", [0, 1, 30])
def test_they_add_up_to_the_score_at_any_stage(n_classes, shape, stage):
    _, X, y = table(0, 1100)
    model = BoostingClassifier(30, max_depth=5).fit(X, pd.qcut(y, n_classes).codes).at_stage(stage)
    found = model.contributions(X)
    assert found.shape == shape
    assert_allclose(found.sum(axis=-1), model.decision_function(X), atol=1e-10)
    assert_array_equal(model.set_params(n_jobs=1).contributions(X), found)


def test_a_very_deep_tree_loses_no_precision():
    X = np.eye(120)
    model = BoostingRegressor(1, 1, None).fit(X, 1.1 ** np.arange(120) / 1e4)
    assert model.trees_.nodes["depth"].max() > 100
    assert_allclose(model.contributions(X).sum(axis=1), model.predict(X), atol=1e-9)


def test_a_tree_of_one_leaf_credits_no_column():
    X, _, y = table(0)
    model = BoostingRegressor(3, loss="huber", min_gain=1e9).fit(X, y)
    assert_allclose(model.contributions(X), np.c_[np.zeros(X.shape), model.predict(X)])


@pytest.mark.parametrize("stage", [2, 4])
def test_a_forests_are_the_mean_of_its_trees(stage):
    X, _, y = table(1)
    forest = RandomForestClassifier(4, random_state=0).fit(X, pd.qcut(y, 3).codes)
    ensemble = from_forest(forest).at_stage(stage)
    found = ensemble.contributions(X)
    expected = np.mean([tree.predict_proba(X) for tree in forest.estimators_[:stage]], axis=0)
    assert_allclose(found.sum(axis=2), expected, atol=1e-12)
    by_tree = np.array([brute_force(tree, X[0]) for tree in ensemble.trees])
    assert_allclose(found[0, :, :-1], by_tree.reshape(stage, 3, -1).mean(axis=0)[:, :-1], atol=1e-9)


def test_they_equal_lightgbms_for_the_same_trees():
    from lightgbm import LGBMRegressor

    rng = np.random.default_rng(0)
    X = rng.integers(0, 20, (3000, 12)).astype(float)
    y = X[:, :6].prod(axis=1) ** 0.2 + X[:, 6:].std(axis=1) + rng.normal(size=len(X))
    ours = BoostingRegressor(5, max_depth=6, min_samples_leaf=20).fit(X, y)
    theirs = LGBMRegressor(n_estimators=5, max_depth=6, num_leaves=64, n_jobs=1, verbose=-1)
    expected = theirs.fit(X, y).predict(X, pred_contrib=True)
    assert_allclose(ours.contributions(X), expected, atol=1e-6)
