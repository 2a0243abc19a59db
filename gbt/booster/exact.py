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
    return np.uint32(entry & np.uint64(0xFFFFFFFF)), np.uint32(entry >> np.uint64(32))


@kernel
def restore_order(share: Share) -> None:
    presorted, in_order = share.presorted.reshape(-1), share.in_order.reshape(-1)
    for i in range(len(presorted)):
        in_order[i] = presorted[i]


@kernel
def list_distinct_values(share: Share, entries: np.ndarray) -> int:
    occupied, residuals, packed = share.occupied, share.running[0], share.running[1]
    occupied[0], residuals[0], packed[0] = MISSING, 0, 0
    residual_sum, packed_sum, last, previous = 0, 0, np.uint64(0), np.uint32(MISSING)
    for entry in entries:
        bin_, row = _bin_and_row(entry)
        residual_sum += share.derivatives[row, 0]
        packed_sum += share.derivatives[row, 1]
        # A row that is not in this stage's subsample offers no threshold.
        bin_ = bin_ if share.derivatives[row, 1] != 0 else previous
        last += np.uint64(bin_ != previous)
        occupied[last], residuals[last], packed[last] = bin_, residual_sum, packed_sum
        previous = bin_
    return np.int64(last) + 1


@kernel
def partition_in_order(
    share: Share, team: Team, start: int, stop: int, node: np.void, children_will_split: bool
) -> int:
    """Move the rows that go left to the front, and return how many they are."""
    feature, rows, side = node["feature"], share.rows[start:stop], share.goes_left
    values, n_left, n_right = team.bins.highest[feature], 0, 0
    for entry in share.in_order[feature, start:stop]:
        bin_, row = _bin_and_row(entry)
        value = bin_ - 1.0 if node["is_categorical"] else values[bin_]
        side[row] = is_left = goes_left(node, np.nan if bin_ == MISSING else value)
        rows[n_left if is_left else len(rows) - 1 - n_right] = row
        n_left, n_right = n_left + is_left, n_right + (not is_left)

    if children_will_split:
        for other in range(len(share.in_order)):
            entries, kept = share.in_order[other, start:stop], np.uint64(0)
            for i in range(len(entries)):
                entry = entries[i]
                entries[kept] = share.spare_order[np.uint64(i) - kept] = entry
                kept += side[_bin_and_row(entry)[1]]
            right = entries[n_left:]
            for i in range(len(right)):
                right[i] = share.spare_order[i]
    return n_left
