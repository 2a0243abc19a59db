"""The exact algorithm: keep each node's rows sorted by every feature, and try every threshold.

Rows are sorted once. Splitting a node keeps their order, so no tree has to sort again.
"""

import numpy as np

from gbt.booster.binning import MISSING
from gbt.booster.compiling import kernel
from gbt.booster.routing import goes_left
from gbt.booster.state import Share, Team


@kernel
def _bin_and_row(entry: np.uint64) -> tuple[np.uint32, np.uint32]:
    return np.uint32(entry >> np.uint64(32)), np.uint32(entry)


@kernel
def list_distinct_values(share: Share, entries: np.ndarray) -> int:
    occupied, residuals, packed = share.occupied, share.running[0], share.running[1]
    occupied[0], residuals[0], packed[0] = MISSING, 0, 0
    residual_sum, packed_sum, last, previous = 0, 0, np.uint64(0), np.uint32(MISSING)
    for entry in entries:
        bin_, row = _bin_and_row(entry)
        residual_sum += share.derivatives[2 * row]
        packed_sum += share.derivatives[2 * row + 1]
        # A row that is not in this stage's subsample offers no threshold.
        bin_ = bin_ if share.derivatives[2 * row + 1] != 0 else previous
        last += np.uint64(bin_ != previous)
        occupied[last], residuals[last], packed[last] = bin_, residual_sum, packed_sum
        previous = bin_
    return int(np.int64(last)) + 1


@kernel
def partition_in_order(
    share: Share, team: Team, node: np.void, start: int, stop: int, to: int, will_split: bool
) -> int:
    """Copy a node's rows to position `to`, those that go left first, and return how many do."""
    values, side, n_left = team.bins.highest[node["feature"]], share.goes_left, 0
    for i, entry in enumerate(share.in_order[node["feature"], start:stop]):
        bin_, row = _bin_and_row(entry)
        value = bin_ - 1.0 if node["is_categorical"] else values[bin_]
        side[row] = is_left = goes_left(node, np.nan if bin_ == MISSING else value)
        share.rows[to + n_left + (0 if is_left else stop - start - 1 - i)] = row
        n_left += is_left

    for feature in range(len(share.in_order) if will_split else 0):
        children, left, right = share.in_order[feature, to:], np.uint64(0), np.uint64(n_left)
        for entry in share.in_order[feature, start:stop]:
            to_left = np.uint64(side[_bin_and_row(entry)[1]])
            children[right + (left - right) * to_left] = entry
            left, right = left + to_left, right + np.uint64(1) - to_left
    return n_left
