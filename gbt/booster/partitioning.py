"""Divide a node's rows between its children, by their bins."""

from typing import NamedTuple

import numpy as np

from gbt.booster.binning import MISSING
from gbt.booster.compiling import inlined, kernel
from gbt.booster.routing import category_goes_left
from gbt.booster.state import Share, Team


class BinTest(NamedTuple):
    """A split, put so that `bin_goes_left` can answer quickly."""

    is_categorical: bool
    #: For categories: the answer for each bin.
    goes_left: np.ndarray
    #: For numbers. Adding 255 wraps the missing bin round to the top, where it goes right.
    shift: np.uint8
    last_left: np.uint8


@kernel
def bin_goes_left(bin_: np.uint8, test: BinTest) -> bool:
    if test.is_categorical:
        return test.goes_left[bin_] != 0
    return bool(np.uint8(bin_ + test.shift) <= test.last_left)


@inlined
def as_bin_test(share: Share, team: Team, node: np.void) -> BinTest:
    feature, missing_right = node["feature"], not node["missing_left"]
    share.goes_left[MISSING] = not missing_right
    for bin_ in range(1, team.bins.counts[feature] if node["is_categorical"] else 0):
        share.goes_left[bin_] = category_goes_left(node, bin_ - 1)
    n_bins_left = np.searchsorted(team.bins.highest[feature, 1:], node["threshold"], "right")
    shift, last_left = np.uint8(255 * missing_right), np.uint8(n_bins_left - missing_right)
    return BinTest(node["is_categorical"], share.goes_left, shift, last_left)


@inlined
def partition_by_bin(
    share: Share, team: Team, node: np.void, start: int, stop: int, to: int
) -> int:
    """Copy a node's rows to position `to`, those that go left first, and return how many do."""
    column, test = share.bins_by_feature[node["feature"]], as_bin_test(share, team, node)
    return _partition(share.rows[start:stop], column, test, share.rows[to:])


@kernel
def _partition(rows: np.ndarray, column: np.ndarray, test: BinTest, children: np.ndarray) -> int:
    # Write each row at both ends of the gap, and let its side decide which copy stays.
    left, right = np.uint64(0), np.uint64(max(len(rows) - 1, 0))
    for i in range(len(rows)):
        row = rows[i]
        is_left = np.uint64(bin_goes_left(column[row], test))
        children[left] = children[right] = row
        left, right = left + is_left, right + is_left - np.uint64(1)
    return int(np.int64(left))
