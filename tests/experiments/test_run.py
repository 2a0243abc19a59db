from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingRegressor

from gbt import BoostingRegressor, limits
from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.ensembles.scikit_learn import from_boosting
from gbt.experiments.playground.run import fit_run, playable
from gbt.experiments.playground.scatter import MOST_DOTS, flat_split, split_scatter, truth_grid
from gbt.experiments.settings import Settings
from gbt.ui.player.payload import ranked


def scatter_for(dataset):
    return split_scatter(Split.of(dataset, 0.3, 0))


def summed_by_rank(ensemble, points):
    """What the browser does: add up the leaves whose ranks enclose each point's."""
    inside = np.tile(ensemble.trees.is_leaf, (len(points), 1))
    lower, upper = ensemble.trees.rectangles()
    for side in zip(lower.T, upper.T, points.T, strict=True):
        _, low, high, ranks = ranked(*side)
        inside &= (low <= ranks[:, None]) & (ranks[:, None] < high)
    return ensemble.baseline + ensemble.tree_weight * inside @ ensemble.trees.nodes["value"]


@given(
    seed=st.integers(0, 99),
    offset=st.sampled_from([0, 1.7e9]),
    algorithm=st.sampled_from(["exact", "histogram"]),
)
def test_ranks_keep_points_on_their_side_even_at_a_threshold(seed, offset, algorithm):
    rng = np.random.default_rng(seed)
    features = offset + rng.random((60, 2))
    model = BoostingRegressor(n_estimators=8, algorithm=algorithm).fit(features, rng.random(60))
    cuts = model.trees_.nodes["threshold"][~model.trees_.is_leaf]
    edgy = np.concatenate([cuts, np.nextafter(cuts, np.inf)])
    points = np.vstack([features, np.column_stack([edgy, edgy])])
    assert summed_by_rank(model.ensemble_, points) == pytest.approx(model.predict(points))


@pytest.mark.parametrize("leaves", [None, 5])
def test_scikit_learns_trees_become_the_same_function(leaves):
    rng = np.random.default_rng(0)
    features, points = rng.random((200, 2)), rng.random((300, 2))
    model = GradientBoostingRegressor(n_estimators=10, max_depth=4, max_leaf_nodes=leaves)
    model.fit(features, features.prod(axis=1))
    assert summed_by_rank(from_boosting(model), points) == pytest.approx(model.predict(points))


def test_dots_keep_the_order_of_the_data_and_know_their_part():
    data = generate("blobs", 300)
    dots = scatter_for(data).dots
    assert np.array_equal(dots.positions, data.features.to_numpy())
    assert np.array_equal(dots.target, data.target)
    assert np.array_equal(np.flatnonzero(dots.is_test), Split.of(data, 0.3, 0).test_rows)


def test_a_large_data_set_is_drawn_as_a_sample():
    assert len(scatter_for(generate("xor", 3 * MOST_DOTS)).dots.target) == MOST_DOTS


def test_a_class_without_rows_is_passed_over():
    data = generate("xor", 100)
    scatter = scatter_for(
        replace(data, target=2 * data.target, classes=("a", "b", "c"), truth=None)
    )
    assert scatter.classes == (0, 2)
    assert np.array_equal(scatter.dots.target, data.target)


def test_one_column_loses_only_its_missing_rows():
    column = pd.DataFrame({"size": pd.Categorical(["b", None, "a", "b"] * 5)})
    known = flat_split(Dataset("table", column, np.arange(20.0)), 0.3, 0, ("size",)).dataset
    assert known.features["size"].tolist() == [1, 0, 1] * 5
    assert known.target.tolist() == [row for row in range(20) if row % 4 != 1]


def test_the_truth_grid_starts_at_the_bottom_left():
    above_diagonal = truth_grid(generate("diagonal", 10))[1]
    assert above_diagonal[0, -1] < 0.01 < 0.99 < above_diagonal[-1, 0]


@pytest.mark.parametrize(("limit", "most"), [("LEAVES", 3 * 16 * 7), ("ROW_TREES", 3 * 700 * 7)])
def test_stages_are_cut_to_the_limits(monkeypatch, limit, most):
    scatter, settings = scatter_for(generate("blobs", 1000)), Settings(depth=4)
    assert playable(scatter, settings) == settings
    monkeypatch.setattr(limits, f"MAX_PLAYER_{limit}", most)
    assert playable(scatter, settings).trees == 7


def test_a_monitor_that_raises_ends_the_fit():
    calls = []

    def superseded(done):
        calls.append(done)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_run(scatter_for(generate("circle", 50_000)), Settings(depth=6), superseded)
    assert len(calls) == 1
    assert calls[0] < Settings.trees
