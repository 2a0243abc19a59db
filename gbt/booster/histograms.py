"""The histogram algorithm: sum a node's rows into bins, and look for splits between bins."""

import numpy as np

from gbt.booster.binning import MISSING
from gbt.booster.compiling import kernel
from gbt.booster.machine import add_pair, prefetch
from gbt.booster.routing import category_goes_left
from gbt.booster.state import STRIDE, Share, Team
from gbt.booster.team import meet

LOOK_AHEAD = 16


@kernel
def _add_rows(share: Share, rows: np.ndarray, histogram: np.ndarray) -> None:
    bins, derivatives, n_features = share.bins_by_row, share.derivatives, len(histogram)
    if n_features == 2:  # The dashboard's usual case, where a loop over features is overhead.
        for i in range(len(rows)):
            row = rows[i]
            residual, packed = derivatives[2 * row], derivatives[2 * row + 1]
            first_bin, second_bin = bins[2 * row], bins[2 * row + 1]
            add_pair(histogram, first_bin, residual, packed)
            add_pair(histogram, STRIDE + np.int64(second_bin), residual, packed)
        return
    for i in range(len(rows)):
        row, later_row = rows[i], rows[min(i + LOOK_AHEAD, len(rows) - 1)]
        prefetch(bins, n_features * later_row)
        prefetch(derivatives, 2 * later_row)
        residual, packed = derivatives[2 * row], derivatives[2 * row + 1]
        row_bins = bins[n_features * row :]
        for feature in range(n_features):
            add_pair(histogram, feature * STRIDE + np.int64(row_bins[feature]), residual, packed)


@kernel
def build_histogram(share: Share, team: Team, rows: np.ndarray, slot: int, parent: int) -> None:
    """Sum `rows` into histogram `slot`. Taking that from the parent's leaves the sibling's."""
    size, n_bins = len(team.partial_histograms), team.bins.counts
    own = team.partial_histograms[share.member] if size > 1 else team.histograms[slot]
    for feature in range(len(n_bins)):
        own[feature, : 2 * n_bins[feature]] = 0
    _add_rows(share, rows, own)
    meet(team.locks, share.member)

    for feature in range(share.member, len(n_bins), size):
        sums = team.histograms[slot, feature, : 2 * n_bins[feature]]
        if size > 1:
            sums[:] = 0
            for member in range(size):
                _add(sums, team.partial_histograms[member, feature], 1)
        if parent != slot:
            _add(team.histograms[parent, feature, : len(sums)], sums, -1)


@kernel
def _add(sums: np.ndarray, others: np.ndarray, sign: int) -> None:
    for i in range(len(sums)):
        sums[i] += others[i] if sign > 0 else -others[i]


@kernel
def list_occupied_bins(share: Share, histogram: np.ndarray) -> int:
    occupied, residuals, packed = share.occupied, share.running[0], share.running[1]
    residual_sum, packed_sum, size = 0, 0, np.uint64(0)
    for bin_ in range(len(histogram) // 2):
        residual_sum += histogram[2 * bin_]
        packed_sum += histogram[2 * bin_ + 1]
        # Always write, and keep the entry by moving on: a branch here would be unpredictable.
        occupied[size], residuals[size], packed[size] = bin_, residual_sum, packed_sum
        size += np.uint64((histogram[2 * bin_ + 1] != 0) | (bin_ == MISSING))
    return int(np.int64(size))


@kernel
def partition_by_bin(
    share: Share, team: Team, node: np.void, rows: np.ndarray, children: np.ndarray
) -> int:
    """Copy `rows` into `children`, those that go left first, and return how many those are."""
    feature, is_categorical = node["feature"], node["is_categorical"]
    column, goes_left = share.bins_by_feature[feature], share.goes_left
    for bin_ in range(1, team.bins.counts[feature] if is_categorical else 0):
        goes_left[bin_] = category_goes_left(node, bin_ - 1)
    goes_left[MISSING] = node["missing_left"]
    # Adding 255 wraps the missing bin round to the top, so one comparison does for it too.
    shift = np.uint8(0 if node["missing_left"] else 255)
    n_bins_left = np.searchsorted(team.bins.highest[feature, 1:], node["threshold"], "right")
    last_left = np.uint8(n_bins_left - (not node["missing_left"]))

    # Write each row at both ends of the gap, and let its side decide which copy stays.
    n_left = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        bin_ = column[row]
        is_left = goes_left[bin_] != 0 if is_categorical else np.uint8(bin_ + shift) <= last_left
        children[n_left] = children[n_left + np.uint64(len(rows) - 1 - i)] = row
        n_left += np.uint64(is_left)
    return int(np.int64(n_left))
