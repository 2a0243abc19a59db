"""The histogram algorithm: sum a node's rows into bins, and look for splits between bins."""

import numpy as np

from gbt.booster.binning import BINS, MISSING
from gbt.booster.compiling import kernel
from gbt.booster.machine import add_pair, prefetch
from gbt.booster.routing import category_goes_left
from gbt.booster.state import Share, Team
from gbt.booster.team import meet

LOOK_AHEAD = 16


@kernel
def _add_rows(share: Share, rows: np.ndarray, histogram: np.ndarray) -> None:
    bins, derivatives = share.bins_by_row, share.derivatives
    for i in range(len(rows)):
        row = rows[i]
        for feature in range(bins.shape[1]):
            add_pair(histogram, feature * BINS + bins[row, feature], derivatives, row)


@kernel
def build_histogram(share: Share, team: Team, rows: np.ndarray, slot: int, parent: int) -> None:
    """Sum `rows` into histogram `slot`. Taking that from the parent's leaves the sibling's."""
    size, n_bins = len(team.partial_histograms), team.bins.count
    own = team.partial_histograms[share.member] if size > 1 else team.histograms[slot]
    for feature in range(len(n_bins)):
        own[feature].reshape(-1)[: 2 * n_bins[feature]] = 0
    _add_rows(share, rows, own.reshape(-1, 2))
    meet(team.locks, share.member)

    for feature in range(share.member, len(n_bins), size):
        sums = team.histograms[slot, feature].reshape(-1)[: 2 * n_bins[feature]]
        if size > 1:
            sums[:] = 0
            for member in range(size):
                _add(sums, team.partial_histograms[member, feature].reshape(-1), 1)
        if parent != slot:
            _add(team.histograms[parent, feature].reshape(-1)[: len(sums)], sums, -1)


@kernel
def _add(sums: np.ndarray, others: np.ndarray, sign: int) -> None:
    for i in range(len(sums)):
        sums[i] += others[i] if sign > 0 else -others[i]


@kernel
def list_occupied_bins(share: Share, histogram: np.ndarray) -> int:
    occupied, residuals, packed = share.occupied, share.running[0], share.running[1]
    residual_sum, packed_sum, size = 0, 0, np.uint64(0)
    for bin_ in range(len(histogram)):
        residual_sum += histogram[bin_, 0]
        packed_sum += histogram[bin_, 1]
        # Always write, and keep the entry by moving on: a branch here would be unpredictable.
        occupied[size], residuals[size], packed[size] = bin_, residual_sum, packed_sum
        size += np.uint64((histogram[bin_, 1] != 0) | (bin_ == MISSING))
    return np.int64(size)


@kernel
def partition_by_bin(share: Share, rows: np.ndarray, node: np.void, highest: np.ndarray) -> int:
    """Move the rows that go left to the front, in their order, and return how many they are."""
    goes_left, column, spare = (
        share.goes_left,
        share.bins_by_feature[node["feature"]],
        share.spare_rows,
    )
    if node["is_categorical"]:
        for bin_ in range(1, BINS):
            goes_left[bin_] = category_goes_left(node, bin_ - 1)
    else:
        for bin_ in range(BINS):
            goes_left[bin_] = highest[bin_] <= node["threshold"]
    goes_left[MISSING] = node["missing_left"]

    n_left = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        rows[n_left] = spare[np.uint64(i) - n_left] = row
        n_left += goes_left[column[row]]
    right = rows[np.int64(n_left) :]
    for i in range(len(right)):
        right[i] = spare[i]
    return np.int64(n_left)
