"""Divide a node's rows between its children."""

import numpy as np

from gbt.booster.kernels.bins import MISSING, Bins, bin_and_row
from gbt.booster.kernels.compiler import inlined, kernel
from gbt.booster.kernels.intrinsics import keep_apart
from gbt.booster.kernels.workspace import Rules, Workspace
from gbt.booster.trees import category_goes_left, goes_left


@inlined
def divide_rows(
    rules: Rules, work: Workspace, node: np.void, span: np.void, split: np.void, will_split: bool
) -> None:
    """Give each child of `node` its span: its rows, and their sums."""
    start, stop, depth = span["start"], span["stop"], node["depth"]
    # Below the root, levels take turns in the second and third layer of rows.
    to = start + len(work.rows) // 3 * (-1 if depth > 0 and depth % 2 == 0 else 1)
    span["is_divided"] = will_split or rules.steps_read_rows
    if not span["is_divided"]:
        n_left, stop = 0, start  # The last leaves can do without lists of their rows.
    elif rules.exact:
        n_left = _partition_in_order(work, node, start, stop, to, will_split)
    else:
        mark_left_bins(node, work.bins, work.goes_left)
        column = work.bins_by_feature[node["feature"]]
        n_left = _partition_by_bin(work.rows[start:stop], column, work.goes_left, work.rows[to:])

    left, right = work.spans[node["left"]], work.spans[node["left"] + 1]
    left["start"], left["stop"] = to, to + n_left
    right["start"], right["stop"] = to + n_left, to + stop - start
    for part in range(2):
        left["total"][part] = split["left"][part]
        right["total"][part] = split["total"][part] - split["left"][part]


@inlined
def mark_left_bins(node: np.void, bins: Bins, is_left: np.ndarray) -> None:
    """Answer the node's question once for each bin, so that rows need only look it up."""
    highest, threshold = bins.highest[node["feature"]], node["threshold"]
    count = bins.counts[node["feature"]]
    if node["is_categorical"]:
        for bin_ in range(1, count):
            is_left[bin_] = category_goes_left(node, bin_ - 1)
    else:
        is_left[:count] = 0
        is_left[: 1 + np.searchsorted(highest[1:count], threshold, "right")] = 1
    is_left[MISSING] = node["missing_left"]


@kernel
def _partition_by_bin(
    rows: np.ndarray, column: np.ndarray, bin_is_left: np.ndarray, children: np.ndarray
) -> int:
    """Copy rows to `children`, those that go left first, and return how many do."""
    keep_apart()
    # A row goes to one end of the gap between the two sides. A branch would be unpredictable.
    left, one = np.uint64(0), np.uint64(1)
    for i in range(len(rows)):
        row, across_gap = rows[i], np.uint64(len(rows) - 1 - i)
        is_left = np.uint64(bin_is_left[column[row]])
        children[left + across_gap * (one - is_left)] = row
        left += is_left
    return int(np.int64(left))


@inlined
def _partition_in_order(
    work: Workspace, node: np.void, start: int, stop: int, to: int, will_split: bool
) -> int:
    """The same for the exact algorithm. It keeps each feature's order, so no tree has to sort."""
    values, side, n_left = work.bins.highest[node["feature"]], work.goes_left, 0
    for i, entry in enumerate(work.in_order[node["feature"], start:stop]):
        bin_, row = bin_and_row(entry)
        value = bin_ - 1.0 if node["is_categorical"] else values[bin_]
        side[row] = is_left = goes_left(node, np.nan if bin_ == MISSING else value)
        work.rows[to + n_left + (0 if is_left else stop - start - 1 - i)] = row
        n_left += is_left

    for feature in range(len(work.in_order) if will_split else 0):
        children, left, right = work.in_order[feature, to:], np.uint64(0), np.uint64(n_left)
        for entry in work.in_order[feature, start:stop]:
            to_left = np.uint64(side[bin_and_row(entry)[1]])
            children[right + (left - right) * to_left] = entry
            left, right = left + to_left, right + np.uint64(1) - to_left
    return n_left
