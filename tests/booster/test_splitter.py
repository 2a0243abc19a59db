"""splitter="random": one threshold for each column, drawn anew at every split."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare

from gbt.booster import BoostingClassifier, BoostingRegressor

both_algorithms = pytest.mark.parametrize("algorithm", ["histogram", "exact"])


def random_booster(*arguments, **parameters):
    return BoostingRegressor(*arguments, splitter="random", random_state=0, **parameters)


@both_algorithms
def test_every_allowed_threshold_is_equally_likely(algorithm):
    x = np.arange(12.0)
    model = random_booster(2000, 1e-6, 1, algorithm, min_samples_leaf=2).fit(x[:, None], x)
    thresholds, counts = np.unique(
        [t.nodes[0]["threshold"] for t in model.trees_], return_counts=True
    )
    assert_array_equal(thresholds, np.arange(1.5, 10))
    assert chisquare(counts).pvalue > 0.001


@both_algorithms
def test_leaves_hold_the_means_of_the_rows_that_reach_them(algorithm):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 3))).add_prefix("x").mask(rng.random((300, 3)) < 0.1)
    X["kind"] = rng.choice(list("abcde"), 300)
    y = X.x0.fillna(2) + (X.kind < "c") + rng.normal(size=300)
    model = random_booster(1, 1.0, 5, algorithm).fit(X, y)
    leaves = model.apply(X)[:, 0]
    assert len(set(leaves)) > 8
    assert_allclose(model.predict(X), y.groupby(leaves).transform("mean"), atol=1e-6)


def test_a_gradual_effect_is_learned_better_from_few_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5200, 6))
    y = X.sum(axis=1) + rng.logistic(size=5200) > 0
    best, random = (
        BoostingClassifier(300, splitter=splitter, random_state=0)
        .fit(X[:200], y[:200])
        .staged_loss(X[200:], y[200:])
        .min()
        for splitter in ("best", "random")
    )
    assert random < 0.95 * best


def test_the_seed_alone_decides_the_thresholds():
    X = np.random.default_rng(0).normal(size=(30_000, 6))
    one, two, other = (
        BoostingRegressor(5, splitter="random", random_state=seed, n_jobs=threads)
        .fit(X, X.sum(axis=1))
        .predict(X)
        for seed, threads in ((0, 1), (0, 2), (1, 1))
    )
    assert_array_equal(one, two)
    assert (one != other).any()
