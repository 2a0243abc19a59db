"""The histogram algorithm: sum a node's rows into bins, and look for splits between bins."""

import numpy as np

from gbt.booster.binning import MISSING, STRIDE
from gbt.booster.compiling import inlined, kernel
from gbt.booster.machine import add_pair, pair_at, prefetch
from gbt.booster.sparse import add_sparse_rows, fill_usual_bin
from gbt.booster.state import Share, Team

#: The histograms of this many features fit in the processor's nearest cache.
FEATURES_PER_PASS = 6
LOOK_AHEAD = 16


@kernel
def _add_rows(
    rows: np.ndarray, bins: np.ndarray, derivatives: np.ndarray, histogram: np.ndarray
) -> None:
    """Add each row's derivatives to its bin in every feature."""
    n_features, n_all_rows = len(histogram), len(derivatives) // 2

    def add_features(first: int, width: int, look_ahead: bool) -> None:
        first_bins, sums = bins[first:], histogram[first:]
        for i in range(len(rows)):
            row = np.uint32(i) if len(rows) == n_all_rows else rows[i]
            if look_ahead:
                later_row = rows[min(i + LOOK_AHEAD, len(rows) - 1)]
                prefetch(first_bins, n_features * later_row)
                prefetch(derivatives, 2 * later_row)
            pair = pair_at(derivatives, row)
            for feature in range(width):
                bin_ = first_bins[np.uint64(n_features * row + feature)]
                add_pair(sums, feature * STRIDE + np.int64(bin_), pair)

    # The last call could do it all, but a constant width unrolls the inner loop.
    done = 0
    if n_features == 2:
        add_features(0, 2, False)
        done = 2
    # Several passes pay only if the rows lie close together.
    while len(rows) > n_all_rows // 4 and done + FEATURES_PER_PASS <= n_features:
        add_features(done, FEATURES_PER_PASS, False)
        done += FEATURES_PER_PASS
    if done < n_features:
        add_features(done, n_features - done, True)


@inlined
def sum_own_rows(share: Share, team: Team, rows: np.ndarray, slot: int) -> None:
    """Make the histogram of this thread's rows of a node: in `slot`, if they are all its rows."""
    histogram, counts = share.histograms[slot], team.bins.counts[share.member :: team.size]
    if team.n_parts > 1:
        histogram, counts = team.partial_histograms[share.member], team.bins.counts[::1]
    for i in range(len(histogram)):
        histogram[i, : 2 * counts[i]] = 0
    if len(share.unusual.starts) == 0:
        _add_rows(rows, share.bins_by_row, share.derivatives, histogram)
    else:
        total = add_sparse_rows(rows, share.unusual, share.derivatives, histogram)
        for i in range(len(histogram)):
            fill_usual_bin(histogram[i, : 2 * counts[i]], share.unusual.usual_bins[i], total)


@inlined
def complete_histograms(share: Share, team: Team, own: int, slot: int, parent: int) -> None:
    """Add up all parts' sums in `slot`. Taking that from the parent's leaves the sibling's."""
    feature = share.features[own]
    sums = share.histograms[slot, own, : 2 * team.bins.counts[feature]]
    if team.n_parts > 1:
        sums[:] = 0
        for part in range(team.n_parts):
            _add(sums, team.partial_histograms[part, feature], 1)
    if parent != slot:
        _add(share.histograms[parent, own, : len(sums)], sums, -1)
    else:  # The root has no parent to rule out any bin.
        share.n_leaf_bins[slot, own] = team.bins.counts[feature]
        for bin_ in range(team.bins.counts[feature]):
            share.leaf_bins[slot, own, bin_] = bin_


@kernel
def _add(sums: np.ndarray, others: np.ndarray, sign: int) -> None:
    for i in range(len(sums)):
        sums[i] += others[i] if sign > 0 else -others[i]


@inlined
def list_occupied_bins(share: Share, own: int, slot: int, parent: int) -> int:
    """A node's rows can only be in bins that its parent's were in, so look at no others."""
    histogram, remembered = share.histograms[slot, own], share.leaf_bins[slot, own]
    parents_bins = share.leaf_bins[parent, own, : share.n_leaf_bins[parent, own]]
    occupied, residuals, packed = share.occupied, share.running[0], share.running[1]
    occupied[0], residuals[0], packed[0] = MISSING, histogram[0], histogram[1]
    residual_sum, packed_sum, size = histogram[0], histogram[1], np.uint64(1)
    for i in range(1, len(parents_bins)):
        bin_ = parents_bins[np.uint64(i)]
        bin_residual, bin_packed = histogram[2 * bin_], histogram[2 * bin_ + 1]
        residual_sum += bin_residual
        packed_sum += bin_packed
        # Always write, and keep the entry by moving on: a branch here would be unpredictable.
        occupied[size], residuals[size], packed[size] = bin_, residual_sum, packed_sum
        size += np.uint64(bin_packed != 0)
    share.n_leaf_bins[slot, own] = size
    for i in range(np.int64(size)):
        remembered[i] = occupied[i]
    return int(np.int64(size))
