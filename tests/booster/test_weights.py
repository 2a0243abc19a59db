"""Only the ratios of weights matter, however extreme they are."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gbt import BoostingClassifier, BoostingRegressor

rng = np.random.default_rng(0)
KIND = rng.integers(0, 12, 1000)
TABLE = pd.DataFrame({"x": rng.normal(size=1000), "kind": [f"k{k}" for k in KIND]})
AMOUNT = KIND % 2 + 0.3 * rng.normal(size=1000)
WEIGHTS = {
    "equal": np.ones(1000),
    "whole": rng.integers(0, 5, 1000),
    "skewed": rng.lognormal(0, 2, 1000),
}
algorithms = st.sampled_from(["histogram", "exact"])


@given(
    st.sampled_from(list(WEIGHTS)),
    st.sampled_from([1e-300, 1e-9, 1 / 2000, 0.1, 7, 1e9, 1e300]),
    st.sampled_from([2, 3, "squared_error", "absolute_error", "huber"]),
    algorithms,
    st.sampled_from([None, 2]),
)
def test_scaling_all_weights_changes_nothing(name, scale, task, algorithm, patience):
    settings = {"algorithm": algorithm, "n_iter_no_change": patience, "random_state": 0}
    if isinstance(task, str):
        model, y = BoostingRegressor(6, loss=task, **settings), AMOUNT
    else:
        model, y = BoostingClassifier(6, **settings), pd.qcut(AMOUNT, task, labels=False)
    plain = model.fit(TABLE, y, None if name == "equal" else WEIGHTS[name]).trees_.nodes
    scaled = model.fit(TABLE, y, scale * WEIGHTS[name]).trees_.nodes
    assert plain["is_categorical"].any()
    assert_array_equal(scaled["left_categories"], plain["left_categories"])
    assert_allclose(scaled["value"], plain["value"], atol=1e-9)


@pytest.mark.parametrize("scale", [1e-3, 1, 50])
def test_the_l2_penalty_is_in_the_weights_own_units(scale):
    weights = scale * WEIGHTS["skewed"]
    model = BoostingRegressor(1, l2_regularization=3.0).fit(TABLE, AMOUNT, weights)
    leaf, residuals = model.apply(TABLE)[:, 0], AMOUNT - np.average(AMOUNT, weights=weights)
    steps = np.bincount(leaf, weights * residuals) / (np.bincount(leaf, weights) + 3)
    assert_allclose(model.trees_.nodes["value"][leaf], steps[leaf], atol=1e-9)


@given(st.integers(3, 12), st.integers(1, 3), st.sampled_from([0, 2, 3]), algorithms)
def test_a_few_huge_weights_do_not_hide_the_other_rows(power, n_heavy, n_classes, algorithm):
    weights = np.where(np.arange(1000) < n_heavy, 10.0**power, 1)
    model = (BoostingClassifier if n_classes else BoostingRegressor)(algorithm=algorithm)
    y = KIND % (n_classes or 2)
    assert model.fit(TABLE, y, weights).score(TABLE, y) > 0.999


def test_one_huge_weight_among_separable_rows():
    X, y = np.arange(1000.0)[:, None], np.arange(1000) >= 500
    assert BoostingClassifier().fit(X, y, np.r_[1e9, np.ones(999)]).score(X, y) == 1


def test_weights_beyond_the_sums_precision_are_pointed_out():
    with pytest.warns(UserWarning, match="may count for nothing"):
        BoostingRegressor(1).fit(TABLE, AMOUNT, np.r_[1e18, np.ones(999)])
