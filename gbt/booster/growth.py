"""Grow one regression tree on the rows' residuals."""

import numpy as np

from gbt.booster.kernels.bins import MISSING, Bins
from gbt.booster.kernels.categories import measure_noise
from gbt.booster.kernels.compiler import ONE, ZERO, inlined, kernel
from gbt.booster.kernels.cuts import find_best_splits
from gbt.booster.kernels.partitions import divide_rows
from gbt.booster.kernels.sums import count_of
from gbt.booster.kernels.workspace import Residuals, Rules, Workspace, gain_unit
from gbt.booster.monotonic import bound_children
from gbt.booster.trees import LEAF


@inlined
def grow_tree(
    residuals: Residuals, rules: Rules, work: Workspace, seed: int, nodes: np.ndarray
) -> int:
    """Fill `nodes`, and return how many the tree has. Its leaves get their values later."""
    # Each leaf that may yet be split waits in a slot, with its best split.
    leaves, splits = work.open_leaves, work.open_splits
    leaves[0] = 0
    measure_noise(residuals, rules, work.team)
    find_best_splits(residuals, rules, work, seed, ZERO, ZERO)
    _make_leaf(nodes, ZERO, ZERO, count_of(splits[0]["total"][1], rules.scale))

    n_nodes, n_open, most_nodes = ONE, ONE, 2 * rules.max_leaves - 1
    while n_open > 0 and n_nodes < most_nodes:
        slot = int(splits[:n_open]["gain"].argmax()) if rules.best_first else n_open - 1
        split, node = splits[slot], nodes[leaves[slot]]
        if split["gain"] == 0:
            n_open = 0 if rules.best_first else n_open - 1
            continue
        left, right, depth = n_nodes, n_nodes + 1, node["depth"] + 1
        n_nodes += 2
        n_left = count_of(split["left"][1], rules.scale)
        n_right = node["n_rows"] - n_left
        _make_split(node, split, work.bins, left, split["gain"] * gain_unit(residuals, rules.scale))
        _make_leaf(nodes, left, depth, n_left)
        _make_leaf(nodes, right, depth, n_right)
        split["gain"] = 0.0

        has_room = depth < rules.max_depth and n_nodes < most_nodes
        will_split = has_room and max(n_left, n_right) >= 2 * rules.min_rows
        span = work.spans[leaves[slot]]
        divide_rows(rules, work, node, span, split, will_split)
        if len(rules.directions):
            bound_children(node, span, work.spans, rules.directions, rules.l2, rules.scale)
        if will_split:
            # The larger child takes over its parent's slot, and with it the histogram.
            leaves[slot], leaves[n_open] = (left, right) if n_left > n_right else (right, left)
            find_best_splits(residuals, rules, work, seed, n_open, slot)
            n_open += 1
    return n_nodes


@kernel
def _make_leaf(nodes: np.ndarray, number: int, depth: int, n_rows: int) -> None:
    node = nodes[number]
    node["feature"], node["left"], node["depth"], node["n_rows"] = LEAF, number, depth, n_rows
    node["threshold"], node["missing_left"] = np.inf, True  # So every row stays here.


@inlined
def _make_split(node: np.void, split: np.void, bins: Bins, left: int, gain: float) -> None:
    feature = split["feature"]
    node["feature"], node["left"], node["gain"] = feature, left, gain
    node["missing_left"] = split["missing_left"]
    if bins.is_categorical[feature]:
        node["is_categorical"] = True
        for byte in range(len(split["left_categories"])):
            node["left_categories"][byte] = split["left_categories"][byte]
    elif split["first_right_bin"] != MISSING:
        below = bins.highest[feature, split["last_left_bin"]]
        above = bins.lowest[feature, split["first_right_bin"]]
        middle = below / 2 + above / 2
        node["threshold"] = middle if middle < above else below
