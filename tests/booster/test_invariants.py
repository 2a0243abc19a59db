"""What must hold for any table and any settings."""

from contextlib import contextmanager
from itertools import cycle
from unittest import mock

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, mean_squared_error

from gbt.booster import BoostingClassifier, BoostingRegressor, batches, cores
from gbt.booster.kernels import sparse
from gbt.booster.kernels.bins import quantile_bins, to_bins


@st.composite
def tables(draw, missing=(0, 0.2)):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    shape = draw(st.integers(4, 700)), draw(st.sampled_from([1, 2, 3, 6, 13]))
    X = rng.normal(size=shape).round(draw(st.sampled_from([0, 1, 9])))
    y = X[:, 0] + rng.normal(size=len(X))
    X[rng.random(shape) < draw(st.sampled_from(missing))] = np.nan
    return X, y


parameters = st.fixed_dictionaries(
    {
        "n_estimators": st.integers(1, 6),
        "algorithm": st.sampled_from(["histogram", "exact"]),
        "max_depth": st.none() | st.integers(1, 7),
        "max_leaf_nodes": st.none() | st.integers(2, 12),
        "min_samples_leaf": st.integers(1, 9),
        "max_bins": st.sampled_from([2, 16, 255]),
    }
)


@given(tables(), parameters)
def test_leaves_hold_their_rows_mean_residual_and_obey_the_limits(table, settings):
    X, y = table
    model = BoostingRegressor(learning_rate=0.5, **settings).fit(X, y)
    score = np.full(len(y), y.mean())
    for tree, leaves in zip(model.trees_, model.apply(X).T, strict=True):
        counts = np.bincount(leaves, minlength=len(tree.nodes))[tree.is_leaf]
        sums = np.bincount(leaves, y - score, minlength=len(tree.nodes))[tree.is_leaf]
        assert_array_equal(tree.nodes["n_rows"][tree.is_leaf], counts)
        assert_allclose(tree.nodes["value"][tree.is_leaf], sums / counts, atol=1e-9)
        assert counts.min() >= min(settings["min_samples_leaf"], len(y))
        assert len(counts) <= (settings["max_leaf_nodes"] or len(y))
        assert tree.nodes["depth"].max() <= (settings["max_depth"] or len(y))
        score += 0.5 * tree.nodes["value"][leaves]
    assert_allclose(model.predict(X), score)


@given(tables(missing=[0]), parameters)
def test_each_point_lies_in_its_leafs_rectangle_alone(table, settings):
    model = BoostingRegressor(subsample=0.7, random_state=0, **settings).fit(*table)
    points = np.random.default_rng(0).normal(size=(50, 1, table[0].shape[1])).round(1)
    lower, upper = model.trees_.rectangles()
    inside = ((lower < points) & (points <= upper)).all(axis=2) & model.trees_.is_leaf
    expected = model.apply(points[:, 0]) + model.trees_.starts[:-1]
    assert_array_equal(np.nonzero(inside)[1], expected.ravel())
    assert model.trees_.nodes["n_rows"][0] == int(0.7 * len(table[1]))


@given(tables(), st.sampled_from(["histogram", "exact"]))
def test_weights_act_as_repeated_rows(table, algorithm):
    X, y = table[0].round(1), np.arange(len(table[1])) % 3
    repeats = np.random.default_rng(0).integers(1, 4, len(y))
    model = BoostingClassifier(3, max_depth=2, algorithm=algorithm)
    weighted = model.fit(X, y, repeats).predict_proba(X)
    repeated = model.fit(X.repeat(repeats, axis=0), y.repeat(repeats)).predict_proba(X)
    assert_allclose(weighted, repeated, atol=1e-8)


@contextmanager
def eager_threads(divided):
    def division(most, rules, bins, n_trees):
        if divided == "rows" and not rules.steps_read_rows:
            return most, most
        return min(most, len(bins.counts)), 1

    with (
        mock.patch.multiple(cores, _CORES=7, CELLS_PER_THREAD=2),
        mock.patch.object(batches, "division_of_work", division),
    ):
        yield


def with_categories(X):
    """The table, and its first column again as categories."""
    return pd.DataFrame(X).add_prefix("x").assign(kind=pd.Categorical((4 * X[:, 0]).round()))


@given(tables(), parameters, st.integers(2, 7), st.sampled_from(["rows", "features"]))
def test_any_number_of_threads_grows_the_same_trees(table, settings, n_threads, divided):
    X, y = with_categories(table[0]), table[1].argsort().argsort() % 3
    share = 0.5 if len(y) % 2 else 1.0
    model = BoostingClassifier(subsample=0.8, max_features=share, random_state=0, **settings)
    alone = model.set_params(n_jobs=1).fit(X, y).trees_.nodes
    with eager_threads(divided):
        together = model.set_params(n_jobs=n_threads).fit(X, y).trees_.nodes
    assert_array_equal(together, alone)


@given(tables(), parameters, st.sampled_from(["rows", "features"]))
def test_changing_the_team_during_a_fit_changes_nothing(table, settings, divided):
    X, y = with_categories(table[0]), table[1].argsort().argsort() % 3
    model = BoostingClassifier(**settings)
    alone = model.set_params(n_jobs=1).fit(X, y).trees_.nodes
    free = cycle([3, 1, 2, 5]).__next__
    with (
        eager_threads(divided),
        mock.patch.multiple(batches, free_cores=free, PAYBACK=0, WORK_PER_BATCH=1),
        mock.patch.object(cores.SHORTAGE, "is_recent", lambda: True),
    ):
        model.set_params(n_jobs=None).fit(X, y, record_loss=True)
    assert_array_equal(model.trees_.nodes, alone)
    assert_allclose(model.train_loss_, model.staged_loss(X, y), atol=1e-12)


@given(
    tables(),
    parameters,
    st.sampled_from([2, 3, "squared_error", "huber"]),
    st.sampled_from([0.1, 3.0]),
    st.booleans(),
)
def test_the_recorded_loss_is_scikit_learns_of_each_stage(table, settings, kind, rate, is_weighted):
    X, y = table
    weights = 1 + np.arange(len(y)) % 3 if is_weighted else None
    settings |= {"learning_rate": rate, "subsample": 1.0 if len(y) % 4 else 0.8, "random_state": 0}
    if isinstance(kind, str):
        model, measure = BoostingRegressor(loss=kind, **settings), mean_squared_error
    else:
        model, measure = BoostingClassifier(**settings), log_loss
        y = y.argsort().argsort() * kind // len(y)
    model.fit(X, y, weights, record_loss=True)
    staged = getattr(model, "staged_predict_proba", model.staged_predict)
    stages = staged(X, range(model.n_estimators + 1))
    expected = [measure(y, predicted, sample_weight=weights) for predicted in stages]
    assert_allclose(model.train_loss_, expected, rtol=1e-9, atol=1e-12)
    assert_allclose(model.staged_loss(X, y, weights), expected, rtol=1e-9, atol=1e-12)
    assert_array_equal(model.at_stage(1).train_loss_, model.train_loss_[:2])
    assert model.fit(X, y).train_loss_.size == 0


@given(tables(), parameters, st.sampled_from(["absolute_error", "huber"]))
def test_threads_agree_on_steps_that_need_a_leafs_rows(table, settings, loss):
    model = BoostingRegressor(loss=loss, subsample=0.8, random_state=0, **settings)
    model.set_params(monotonic_cst={0: len(table[1]) % 2})
    alone = model.set_params(n_jobs=1).fit(*table).trees_.nodes
    with eager_threads("rows"):
        assert_array_equal(model.set_params(n_jobs=3).fit(*table).trees_.nodes, alone)


@given(tables(), parameters, st.integers(1, 3), st.sampled_from(["rows", "features"]))
def test_skipping_usual_values_grows_the_same_trees(table, settings, n_threads, divided):
    X, y = with_categories(table[0]), table[1]
    model = BoostingRegressor(subsample=0.8, random_state=0, n_jobs=n_threads, **settings)
    with mock.patch.object(sparse, "ROW_COST", 1e9):
        dense = model.fit(X, y).trees_.nodes
    with eager_threads(divided), mock.patch.multiple(sparse, ROW_COST=0, CELL_COST=0):
        assert_array_equal(model.fit(X, y).trees_.nodes, dense)


@given(tables(), parameters)
def test_training_keeps_the_scores_that_prediction_gives(table, settings):
    X, y = with_categories(table[0]), table[1] > np.median(table[1])
    model = BoostingClassifier(leaf_values="gradient", **settings).fit(X, y)
    for stage, leaves in enumerate(model.apply(X).T):
        residuals = y - model.at_stage(stage).predict_proba(X)[:, 1]
        means = pd.Series(residuals).groupby(leaves).mean()
        assert_allclose(model.trees_[stage].nodes["value"][means.index], means, atol=1e-9)


@given(tables(), st.integers(2, 255))
def test_bins_keep_the_order_and_lose_nothing_when_values_are_few(table, max_bins):
    X = table[0][:, :1]
    binned = to_bins(X, quantile_bins(X, np.array([False]), max_bins))[0].astype(int)
    known = ~np.isnan(X[:, 0])
    assert_array_equal(binned > 0, known)
    assert (np.diff(binned[known][np.argsort(X[known, 0])]) >= 0).all()
    assert len(set(binned[known])) == min(max_bins, len(set(X[known, 0])))


def test_a_common_value_does_not_use_up_the_bins():
    X = np.r_[np.zeros(90_000), np.random.default_rng(0).normal(size=10_000)][:, None]
    counts = np.bincount(to_bins(X, quantile_bins(X, np.array([False]), 255))[0])[1:]
    assert counts.max() == 90_000
    assert np.sort(counts)[-2] < 50
