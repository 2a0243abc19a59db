"""The replay of a tree, against the booster's own record of it and against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from gbt.data.curves import generate_curve
from gbt.data.generators import generate
from gbt.experiments.playground.cuts import Training
from gbt.experiments.playground.orders import Replay
from gbt.experiments.playground.run import fit_run
from gbt.experiments.settings import Settings
from tests.experiments.test_rivals import scatter_for


def with_ties(dataset):
    return replace(dataset, features=pd.DataFrame(dataset.features.round(1)))


SCATTERS = {
    "moons": scatter_for(generate("moons", 500)),
    "blobs": scatter_for(generate("blobs", 300)),
    "ties": scatter_for(with_ties(generate("circle", 200))),
    "hills": scatter_for(generate_curve("hills", 400, outliers=0.1)),
    "sine": scatter_for(generate_curve("sine", 60)),
}


def run_of(data, loss="squared_error", **chosen):
    scatter = SCATTERS[data]
    extra = {"loss": loss} if scatter.train.is_regression else {}
    return fit_run(scatter, Settings(**{"trees": 20, "depth": 4} | chosen), **extra)


def replay_of(run, stage, k=0):
    return Replay(run, Training.of(run), stage, k)


def best_gain(search):
    if search.drawn:
        return max(search.columns[column].gains[at] for column, at in search.drawn.items())
    tried = [cuts for cuts, is_tried in zip(*search[:2], strict=True) if is_tried]
    return max((gain for cuts in tried for gain in cuts.gains[cuts.is_allowed]), default=0.0)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    run=st.builds(
        run_of,
        st.sampled_from(list(SCATTERS)),
        st.sampled_from(["squared_error", "absolute_error", "huber"]),
        algorithm=st.sampled_from(["histogram", "exact"]),
        leaf_values=st.sampled_from(["newton", "gradient"]),
        subsample=st.sampled_from([1.0, 0.6]),
        column_share=st.sampled_from([1.0, 0.5]),
        splitter=st.sampled_from(["best", "best", "random"]),
        l2=st.sampled_from([0.0, 3.0]),
        min_gain=st.sampled_from([0.0, 0.3]),
        min_leaf=st.sampled_from([1, 12]),
        leaves=st.sampled_from([256, 5]),
        bins=st.sampled_from([255, 12]),
        rate=st.sampled_from([0.1, 0.7]),
        seed=st.integers(0, 3),
    ),
    stage=st.integers(1, 20),
    k=st.integers(0, 2),
)
def test_the_highest_gain_is_at_the_cut_that_the_booster_made(run, stage, k):
    replay = replay_of(run, stage, k % run.model.n_trees_per_iteration_)
    growth = replay.grow(replay.own_order)
    assert growth.is_real
    for node in growth.splits:
        search, real = replay.search(node), replay.real[node.number]
        column, at = search.winner
        cuts = search.columns[column]
        assert (column, cuts.thresholds[at]) == (real["feature"], real["threshold"])
        assert search.is_tried[column] and cuts.is_allowed[at] and cuts.surpluses[at] > 0
        assert cuts.left.rows[at] == replay.real[real["left"]]["n_rows"]
        assert cuts.right.rows[at] == replay.real[real["left"] + 1]["n_rows"]
        assert_allclose([cuts.gains[at], best_gain(search)], real["gain"], 1e-6, 1e-9)
    for leaf in growth.leaves:
        search = replay.search(leaf)
        stop = replay.stop(leaf, search, growth)
        assert (stop == "depth") == (leaf.depth == 4)
        if stop == "leaves":
            assert len(growth.leaves) == replay.task.rules.max_leaves
        elif stop != "depth":
            assert best_gain(search) <= run.settings.min_gain + 1e-9


@pytest.mark.parametrize("algorithm", ["histogram", "exact"])
def test_a_gain_is_the_fall_in_squared_error_at_every_threshold(algorithm):
    run = run_of("hills", algorithm=algorithm)
    X, replay = run.train.features.to_numpy(), replay_of(run, 4)
    errors = run.train.target - run.model.at_stage(3).predict(X)
    node = replay.grow("level").splits[1]

    def squares(rows):
        return len(rows) * errors[rows].var()

    for column, cuts in enumerate(replay.search(node).columns):
        sides = [X[node.rows, column] <= threshold for threshold in cuts.thresholds]
        left_over = [squares(node.rows[left]) + squares(node.rows[~left]) for left in sides]
        assert len(sides) > 20
        assert_allclose(cuts.gains, squares(node.rows) - np.array(left_over), atol=1e-9)


def test_best_first_is_the_order_in_which_scikit_learn_splits():
    run = run_of("hills", algorithm="exact", depth=10, leaves=9, min_leaf=5)
    X, y = run.train.features.to_numpy(), run.train.target
    theirs = DecisionTreeRegressor(max_leaf_nodes=9, min_samples_leaf=5).fit(X, y).tree_
    splits = np.flatnonzero(theirs.children_left > 0)
    in_order = splits[theirs.children_left[splits].argsort()]
    ours = replay_of(run, 1).grow("best").splits
    assert_allclose([node.choice.threshold for node in ours], theirs.threshold[in_order], 1e-5)


def test_level_by_level_spends_the_same_leaves_on_a_shallower_tree():
    run = run_of("hills", algorithm="exact", depth=10, leaves=8, min_leaf=5)
    level, best = (replay_of(run, 1).grow(order) for order in ("level", "best"))
    X, y = run.train.features.to_numpy(), run.train.target
    theirs = DecisionTreeRegressor(max_depth=3, min_samples_leaf=5).fit(X, y).tree_
    assert [node.depth for node in level.splits] == [0, 1, 1, 2, 2, 2, 2]
    thresholds = sorted(node.choice.threshold for node in level.splits)
    assert_allclose(thresholds, np.sort(theirs.threshold[theirs.feature >= 0]), 1e-5)
    assert best.is_real and not level.is_real
    assert max(leaf.depth for leaf in best.leaves) > 3


def test_without_a_limit_on_leaves_both_orders_end_in_the_same_tree():
    replay = replay_of(run_of("moons"), 2)
    level, best = replay.grow("level"), replay.grow("best")
    assert [leaf.number for leaf in level.leaves] == [leaf.number for leaf in best.leaves]
    assert [node.depth for node in level.splits] == sorted(node.depth for node in best.splits)
    assert [node.number for node in level.splits] != [node.number for node in best.splits]
