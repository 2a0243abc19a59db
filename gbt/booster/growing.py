"""Grow one regression tree on the rows' residuals."""

import numpy as np

from gbt.booster.binning import MISSING
from gbt.booster.categories import measure_noise
from gbt.booster.compiling import ONE, ZERO, inlined, kernel
from gbt.booster.exact import list_distinct_values, partition_in_order
from gbt.booster.histograms import complete_histograms, list_occupied_bins, sum_own_rows
from gbt.booster.partitioning import partition_by_bin
from gbt.booster.splitting import TIE, find_split
from gbt.booster.state import Rules, Share, Team
from gbt.booster.sums import count_of
from gbt.booster.team import SEARCHED, SUMMED, meet
from gbt.booster.trees import LEAF


@inlined
def grow_tree(share: Share, team: Team, rules: Rules, nodes: np.ndarray) -> int:
    """Fill `nodes`, and return how many the tree has. Its leaves get their values later."""
    root = share.spans[0]
    root["start"], root["stop"] = 0, share.n_rows
    share.open_nodes[0] = 0
    measure_noise(share, team, rules)
    _find_best_splits(share, team, rules, ZERO, ZERO)
    for part in range(2):
        root["total"][part] = share.open_splits[0]["total"][part]
    _make_leaf(nodes, ZERO, ZERO, count_of(root["total"][1], rules.scale))

    n_nodes, n_open = ONE, ONE
    while n_open > 0 and n_nodes < 2 * rules.max_leaves - 1:
        slot = _most_gainful(share.open_splits[:n_open]) if rules.best_first else n_open - 1
        split = share.open_splits[slot]
        if split["gain"] == 0:
            n_open = 0 if rules.best_first else n_open - 1
            continue
        left, right = n_nodes, n_nodes + 1
        n_nodes += 2
        will_split = _split_node(share, team, rules, nodes, share.open_nodes[slot], split, left)
        split["gain"] = 0.0
        if will_split:
            # The larger child takes over its parent's slot, and with it the histogram.
            left_is_larger = nodes[left]["n_rows"] > nodes[right]["n_rows"]
            share.open_nodes[slot] = left if left_is_larger else right
            share.open_nodes[n_open] = right if left_is_larger else left
            _find_best_splits(share, team, rules, n_open, slot)
            n_open += 1
    return n_nodes


@kernel
def _most_gainful(splits: np.ndarray) -> int:
    best = 0
    for slot in range(len(splits)):
        if splits[slot]["gain"] > splits[best]["gain"]:
            best = slot
    return best


@inlined
def _find_best_splits(share: Share, team: Team, rules: Rules, smaller: int, larger: int) -> None:
    """Find the best split of two sibling leaves. For the root, both slots are the same.

    Each thread sums its own rows, and then searches its own features.
    """
    n_features, span = len(team.bins.counts), share.spans[share.open_nodes[smaller]]
    both = smaller != larger and count_of(span["total"][1], rules.scale) >= 2 * rules.min_rows
    share.open_splits[smaller]["gain"] = 0.0
    if not rules.exact:
        sum_own_rows(share, team, share.rows[span["start"] : span["stop"]], smaller)
    meet(team.locks[SUMMED], share.member, share.naps)

    for own, feature in enumerate(share.features):
        if not rules.exact:
            complete_histograms(share, team, own, smaller, larger)
        for leaf in range(int(both), -1, -1):  # The larger is last: it overwrites its parent.
            slot = smaller if leaf else larger
            if rules.exact:
                span = share.spans[share.open_nodes[slot]]
                entries = share.in_order[feature, span["start"] : span["stop"]]
                size = list_distinct_values(share, entries)
            else:
                size = list_occupied_bins(share, own, slot, larger)
            candidate = team.candidates[feature, leaf]
            candidate["feature"] = feature
            find_split(share, team, rules, size, candidate)
    meet(team.locks[SEARCHED], share.member, share.naps)

    for leaf in range(1 + both):
        candidates, best = team.candidates[:, leaf], 0
        for feature in range(n_features):
            if candidates[feature]["score"] > candidates[best]["score"] * (1 + TIE):
                best = feature
        share.open_splits[smaller if leaf else larger] = candidates[best]


@kernel
def _make_leaf(nodes: np.ndarray, number: int, depth: int, n_rows: int) -> None:
    node = nodes[number]
    node["feature"], node["left"], node["depth"], node["n_rows"] = LEAF, number, depth, n_rows
    node["threshold"], node["missing_left"] = np.inf, True  # So every row stays here.


@inlined
def _split_node(
    share: Share,
    team: Team,
    rules: Rules,
    nodes: np.ndarray,
    parent: int,
    split: np.void,
    left: int,
) -> bool:
    """Turn a leaf into a split with two new leaves, and say whether those may be split too."""
    node, span, feature = nodes[parent], share.spans[parent], split["feature"]
    node["feature"], node["left"], node["gain"] = feature, left, split["gain"]
    node["missing_left"] = split["missing_left"]
    if team.bins.is_categorical[feature]:
        node["is_categorical"] = True
        for byte in range(len(split["left_categories"])):
            node["left_categories"][byte] = split["left_categories"][byte]
    elif split["first_right_bin"] != MISSING:
        below = team.bins.highest[feature, split["last_left_bin"]]
        above = team.bins.lowest[feature, split["first_right_bin"]]
        middle = below / 2 + above / 2
        node["threshold"] = middle if middle < above else below

    start, stop, depth = span["start"], span["stop"], node["depth"] + 1
    n_rows = count_of(split["total"][1], rules.scale)
    n_rows_left = count_of(split["left"][1], rules.scale)
    has_room = depth < rules.max_depth and left + 2 < 2 * rules.max_leaves - 1
    will_split = has_room and max(n_rows_left, n_rows - n_rows_left) >= 2 * rules.min_rows
    # Below the root, levels take turns in the second and third layer of rows.
    to = start + share.n_rows * (-1 if depth > 1 and depth % 2 else 1)
    span["is_divided"] = will_split or rules.steps_read_rows
    if not span["is_divided"]:
        n_left, stop = 0, start  # The last leaves can do without lists of their rows.
    elif rules.exact:
        n_left = partition_in_order(share, team, node, start, stop, to, will_split)
    else:
        n_left = partition_by_bin(share, team, node, start, stop, to)

    left_span, right_span = share.spans[left], share.spans[left + 1]
    left_span["start"], left_span["stop"] = to, to + n_left
    right_span["start"], right_span["stop"] = to + n_left, to + stop - start
    for part in range(2):
        left_span["total"][part] = split["left"][part]
        right_span["total"][part] = split["total"][part] - split["left"][part]
    _make_leaf(nodes, left, depth, n_rows_left)
    _make_leaf(nodes, left + 1, depth, n_rows - n_rows_left)
    return will_split
