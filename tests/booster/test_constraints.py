"""max_features, monotonic_cst, min_gain and class_weight."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.metrics import log_loss, mean_absolute_error, mean_squared_error

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.booster.draws import drawn_rows, tried_columns

ALGORITHMS = ["histogram", "exact"]
both_algorithms = pytest.mark.parametrize("algorithm", ALGORITHMS)


def table(seed=0, rows=2000):
    """Few enough values for bins to lose nothing. The first column mostly raises y."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4)).round(1)
    y = X[:, 0] + np.sin(4 * X[:, 0]) / 2 - X[:, 1] + X[:, 2] * X[:, 3] + rng.normal(size=rows)
    return X, y


def lightgbm(kind, trees, depth, **settings):
    size = {"n_estimators": trees, "max_depth": depth, "num_leaves": 2**depth}
    return kind(**size, min_data_in_bin=1, n_jobs=1, verbose=-1, **settings)


@settings(max_examples=150)
@given(
    st.integers(0, 999),
    st.sampled_from(["log_loss", "squared_error", "absolute_error", "huber"]),
    st.sampled_from([1, -1]),
    st.fixed_dictionaries(
        {
            "algorithm": st.sampled_from(ALGORITHMS),
            "leaf_values": st.sampled_from(["newton", "gradient"]),
            "learning_rate": st.sampled_from([0.1, 1.0, 3.0]),
            "max_depth": st.none() | st.integers(1, 6),
            "max_leaf_nodes": st.none() | st.integers(2, 12),
            "subsample": st.sampled_from([0.5, 1.0]),
            "max_features": st.sampled_from([0.5, 1.0]),
            "l2_regularization": st.sampled_from([0.0, 2.0]),
            "max_bins": st.sampled_from([8, 255]),
        }
    ),
)
def test_a_constraint_holds_exactly_at_every_stage(seed, loss, direction, parameters):
    X, y = table(seed, 200)
    rng = np.random.default_rng(seed)
    X[rng.random(X.shape) < 0.15 * (seed % 2)] = np.nan
    X[:, 3] = X[:, 3].round()
    parameters |= {"monotonic_cst": [direction, -1, 0, 0], "random_state": seed}
    if loss == "log_loss":
        model, y = BoostingClassifier(6, **parameters), y > 0
    else:
        model = BoostingRegressor(6, loss=loss, **parameters)
    model.fit(pd.DataFrame(X).astype({3: "category"}), y, rng.random(200) if seed % 3 else None)
    staged = getattr(model, "staged_decision_function", model.staged_predict)
    grid = np.arange(-3.025, 3, 0.05)
    for column, sign in [(0, direction), (1, -1)]:
        lines = X[:30].repeat(len(grid), axis=0)
        lines[:, column] = np.tile(grid, 30)
        for scores in staged(lines):
            assert (sign * np.diff(scores.reshape(30, -1)) >= 0).all()


@both_algorithms
def test_constrained_stumps_are_scikit_learns(algorithm):
    X, y = table()
    shared = {"max_depth": 1, "min_samples_leaf": 5, "monotonic_cst": [1, 1, -1, 0]}
    ours = BoostingRegressor(100, 0.5, algorithm=algorithm, **shared).fit(X, y)
    theirs = HistGradientBoostingRegressor(learning_rate=0.5, **shared).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5)


@both_algorithms
@pytest.mark.parametrize("l2", [0, 5])
def test_constrained_trees_are_xgboosts(algorithm, l2):
    xgboost = pytest.importorskip("xgboost")
    (X, y), signs = table(), (1, -1, 1, 0)
    ours = BoostingRegressor(8, 0.3, 4, algorithm, monotonic_cst=signs, l2_regularization=l2)
    theirs = xgboost.XGBRegressor(
        n_estimators=8, max_depth=4, monotone_constraints=signs, reg_lambda=l2, min_child_weight=20
    )
    theirs.set_params(n_jobs=1, max_bin=4096).fit(X, y)
    ours.set_params(min_samples_leaf=20).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)


@both_algorithms
def test_a_constrained_classifier_is_as_good_as_lightgbms(algorithm):
    (X, y), (X_test, y_test), signs = table(), table(1, 10_000), [1, -1, 0, 0]
    ours = BoostingClassifier(150, 0.1, 4, algorithm, min_samples_leaf=20, monotonic_cst=signs)
    models = ours, lightgbm(LGBMClassifier, 150, 4, monotone_constraints=signs)
    found, rival = (log_loss(y_test > 0, m.fit(X, y > 0).predict_proba(X_test)) for m in models)
    assert found < 1.02 * rival


@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_constrained_medians_still_ignore_outliers(loss):
    (X, y), (X_test, y_test), signs = table(), table(1, 10_000), [1, -1, 0, 0]
    clean = HistGradientBoostingRegressor(max_iter=200, max_depth=4, monotonic_cst=signs).fit(X, y)
    y[::50] = 1e6
    ours = BoostingRegressor(200, 0.1, 4, loss=loss, min_samples_leaf=20, monotonic_cst=signs)
    errors = [mean_absolute_error(y_test, m.predict(X_test)) for m in (ours.fit(X, y), clean)]
    assert errors[0] < 1.05 * errors[1]


@both_algorithms
@pytest.mark.parametrize("level", [-5.0, 5.0])
def test_missing_values_may_lie_anywhere_in_a_rising_column(algorithm, level):
    X, y = np.array([[0.0], [1], [2], [np.nan]]), np.array([0, 1, 2, level])
    model = BoostingRegressor(1, 1, None, algorithm, monotonic_cst=[1]).fit(X, y)
    assert_allclose(model.predict(X), y, atol=1e-9)


def test_a_constraint_is_given_by_name_position_or_array():
    X, y = table(rows=300)
    X = pd.DataFrame(X, columns=list("abcd"))
    forms = [{"b": 1}, {1: 1, "a": 0}, np.array([0.0, 1, 0, 0]), pd.Series({"b": 1})]
    for form in forms:  # y falls with b, so a rising model has almost no use for it.
        assert BoostingRegressor(5, monotonic_cst=form).fit(X, y).feature_importances_[1] < 0.02
    assert BoostingRegressor(5, monotonic_cst={}).fit(X, y).feature_importances_[1] > 0.2


@pytest.mark.parametrize(
    ("parameters", "n_classes", "words"),
    [
        ({"monotonic_cst": {"kind": 1}}, 2, "'kind' cannot hold"),
        ({"monotonic_cst": [0, -1]}, 2, "'kind' cannot hold"),
        ({"monotonic_cst": {"age": 1}}, 3, "'age' needs two classes"),
        ({"monotonic_cst": {"agee": 1}}, 2, "'agee', which X does not have"),
        ({"monotonic_cst": {2: 1}}, 2, "2, which X does not have"),
        ({"monotonic_cst": {"age": 2}}, 2, "'age' must be 1"),
        ({"monotonic_cst": {"age": "up"}}, 2, "'age' must be 1"),
        ({"monotonic_cst": [1]}, 2, "each of the 2 columns"),
        ({"monotonic_cst": 1}, 2, "each of the 2 columns"),
        ({"max_features": 0}, 2, "max_features must be"),
        ({"max_features": 1.5}, 2, "max_features must be"),
        ({"max_features": "sqrt"}, 2, "max_features must be"),
        ({"min_gain": -1}, 2, "min_gain must be"),
        ({"class_weight": "even"}, 2, "class_weight must be"),
        ({"class_weight": {0: -1}}, 2, "class_weight must be"),
        ({"class_weight": {"1": 2}}, 2, r"names \['1'\], but the classes are \[0, 1\]"),
        ({"class_weight": {0: 0, 1: 0}}, 2, "not all zero"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(parameters, n_classes, words):
    X = pd.DataFrame({"age": range(6), "kind": list("xyxyxy")})
    with pytest.raises(ValueError, match=words):
        BoostingClassifier(**parameters).fit(X, np.arange(6) % n_classes)


@both_algorithms
@pytest.mark.parametrize(("max_features", "tried"), [(0.1, 1), (0.3, 2), (3, 3), (1, 1), (9, 4)])
def test_each_split_tries_its_own_draw_of_the_columns(algorithm, max_features, tried):
    X = np.random.default_rng(0).normal(size=(400, 4))
    model = BoostingRegressor(600, 1e-6, 2, algorithm, max_features=max_features, random_state=0)
    model.set_params(min_samples_leaf=50).fit(X, X[:, 2])
    nodes = model.trees_.nodes[~model.trees_.is_leaf]
    for depth in (0, 1):  # The one useful column wins whenever it is tried.
        chosen = nodes["feature"][nodes["depth"] == depth]
        assert np.mean(chosen == 2) == pytest.approx(tried / 4, abs=0.06)


def test_both_algorithms_make_the_same_use_of_a_draw():
    X, y = table(rows=600)
    shared = {"max_features": 0.5, "min_samples_leaf": 10, "random_state": 3}
    histogram, exact = (BoostingRegressor(10, 0.3, 5, a, **shared).fit(X, y) for a in ALGORITHMS)
    assert_allclose(histogram.predict(X), exact.predict(X), atol=1e-9)


def test_a_share_of_the_columns_does_as_well_as_in_scikit_learn():
    (X, y), (X_test, y_test) = table(), table(1, 10_000)
    shared = {"max_depth": 4, "min_samples_leaf": 20, "max_features": 0.5, "random_state": 0}
    models = BoostingRegressor(**shared), HistGradientBoostingRegressor(**shared)
    ours, theirs = (mean_squared_error(y_test, m.fit(X, y).predict(X_test)) for m in models)
    assert ours == pytest.approx(theirs, rel=0.04)


@pytest.mark.parametrize("l2", [0.0, 3.0])
def test_min_gain_is_lightgbms(l2):
    X, y = table()
    # With one column: in a child, LightGBM skips those that could not split its parent.
    X, y = X[:, :1], y > 0
    ours = BoostingClassifier(20, 0.1, 5, min_samples_leaf=20, min_gain=3, l2_regularization=l2)
    theirs = lightgbm(LGBMClassifier, 20, 5, min_split_gain=3, reg_lambda=l2).fit(X, y)
    assert_allclose(ours.fit(X, y).predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    assert 3 < ours.trees_.nodes["gain"][~ours.trees_.is_leaf].min() < 3.5


@both_algorithms
def test_min_gain_of_a_regressor_is_scikit_learns_least_decrease(algorithm):
    X, y = table()
    shared = {"n_estimators": 20, "max_depth": 5, "min_samples_leaf": 20}
    ours = BoostingRegressor(algorithm=algorithm, min_gain=30, **shared).fit(X, y)
    theirs = GradientBoostingRegressor(min_impurity_decrease=30 / len(y), **shared).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-9)


@both_algorithms
def test_the_draws_can_be_repeated_after_the_fit(algorithm):
    X, y = table(rows=300)
    model = BoostingClassifier(4, algorithm=algorithm, subsample=0.6, max_features=1)
    leaves = model.fit(X, np.digitize(y, [-1, 1])).apply(X)
    for number, tree in enumerate(model.trees_):
        counts = np.bincount(leaves[drawn_rows(model, number // 3), number], None, len(tree.nodes))
        assert_array_equal(counts, tree.nodes["n_rows"] * tree.is_leaf)
        for node in np.flatnonzero(~tree.is_leaf):
            (tried,) = np.flatnonzero(tried_columns(model, number, node))
            assert tried == tree.nodes["feature"][node]


@pytest.mark.parametrize("class_weight", ["balanced", {0: 0.5, 1: 4}, {1: 3}])
def test_class_weight_is_scikit_learns(class_weight):
    X, y = table()
    shared = {"max_depth": 3, "min_samples_leaf": 20, "l2_regularization": 2}
    ours = BoostingClassifier(15, class_weight=class_weight, **shared).fit(X, y > 2)
    theirs = HistGradientBoostingClassifier(max_iter=15, class_weight=class_weight, **shared)
    assert_allclose(ours.predict_proba(X), theirs.fit(X, y > 2).predict_proba(X), atol=1e-5)


@both_algorithms
def test_class_weight_multiplies_the_weights_of_training_and_validation_rows(algorithm):
    (X, y), by_label = table(rows=600), {"low": 2, "high": 5, "absent": 9, "middle": 1}
    y, weights = np.array(["low", "middle", "high"])[np.digitize(y, [-1, 1])], 1 + X[:, 0] ** 2
    product = weights * [by_label[label] for label in y]
    found, expected = (
        BoostingClassifier(5, algorithm=algorithm, class_weight=by_class).fit(
            X[:400], y[:400], w[:400], X_val=X[400:], y_val=y[400:], sample_weight_val=w[400:]
        )
        for by_class, w in [(by_label, weights), (None, product)]
    )
    assert_array_equal(found.predict_proba(X), expected.predict_proba(X))
    assert_allclose(found.validation_loss_, expected.validation_loss_)
