"""The histogram algorithm: sum a node's rows into bins, and look for splits between bins."""

import numpy as np

from gbt.booster.kernels.bins import MISSING, STRIDE
from gbt.booster.kernels.compiler import inlined, kernel
from gbt.booster.kernels.intrinsics import (
    PAIR_BYTES,
    add_pair,
    keep_apart,
    pair_at,
    prefetch,
    put_pair,
)
from gbt.booster.kernels.sparse import add_sparse_rows, fill_usual_bin
from gbt.booster.kernels.workspace import ROWS_AT_A_TIME, Cuts, Histograms, Team

#: The histograms of this many features fit in the processor's nearest cache.
FEATURES_PER_PASS = 6
LOOK_AHEAD = 24
type Index = int | np.int64


@inlined
def _add_row(
    row: Index,
    bins: np.ndarray,
    pairs: np.ndarray,
    n_features: Index,
    sums: np.ndarray,
    width: Index,
) -> None:
    """Add a row's pair to its bin in `width` features. A constant width unrolls the loop."""
    pair = pair_at(pairs, 2 * row)
    for feature in range(width):
        bin_ = bins[np.uint64(n_features * row + feature)]
        add_pair(sums, feature * STRIDE + np.int64(bin_), pair)


@inlined
def _gather(
    rows: np.ndarray, count: int, own: Histograms, pairs: np.ndarray, n_features: int
) -> None:
    """Copy the first `count` of these scattered rows side by side."""
    bins = own.bins_by_row
    for i in range(count):
        row, later = (
            np.int64(rows[i]),
            np.int64(rows[np.uint64(min(i + LOOK_AHEAD, len(rows) - 1))]),
        )
        prefetch(bins, n_features * later)
        prefetch(bins, n_features * (later + 1) - 1)
        prefetch(pairs, 2 * later)
        put_pair(own.gathered_pairs, 2 * i, pair_at(pairs, 2 * row))
        done = 0
        while done < n_features:
            put_pair(
                own.gathered_bins, n_features * i + done, pair_at(bins, n_features * row + done)
            )
            done += PAIR_BYTES


@kernel
def _add_rows(rows: np.ndarray, own: Histograms, all_pairs: np.ndarray, sums: np.ndarray) -> None:
    """Add each row's pair to its bin in every feature."""
    keep_apart()
    n_features, is_root = len(sums), 2 * len(rows) == len(all_pairs)
    if n_features == 2 and not is_root:  # Too little work for gathering to pay.
        for i in range(len(rows)):
            _add_row(np.int64(rows[i]), own.bins_by_row, all_pairs, np.int64(2), sums, np.int64(2))
        return

    def add_features(bins: np.ndarray, pairs: np.ndarray, count: int, done: int, width: int) -> int:
        while done + width <= n_features:
            next_bins, next_sums = bins[done:], sums[done:]
            for row in range(count):
                _add_row(row, next_bins, pairs, n_features, next_sums, np.int64(width))
            done += width
        return done

    for first in range(0, len(rows), ROWS_AT_A_TIME):
        count = min(ROWS_AT_A_TIME, len(rows) - first)
        bins, pairs = own.bins_by_row[first * n_features :], all_pairs[2 * first :]
        if not is_root:
            _gather(rows[first:], count, own, all_pairs, n_features)
            bins, pairs = own.gathered_bins, own.gathered_pairs
        done = add_features(bins, pairs, count, 0, FEATURES_PER_PASS)
        done = add_features(bins, pairs, count, done, 2)
        add_features(bins, pairs, count, done, 1)


@inlined
def sum_own_rows(
    own: Histograms, team: Team, counts: np.ndarray, rows: np.ndarray, pairs: np.ndarray, slot: int
) -> None:
    """Make the histogram of this thread's rows of a node: in `slot`, if they are all its rows."""
    histogram, n_bins = own.sums[slot], counts[team.member :: team.size]
    if team.n_parts > 1:
        histogram, n_bins = team.partial_histograms[team.member], counts[::1]
    for i in range(len(histogram)):
        histogram[i, : 2 * n_bins[i]] = 0
    if len(own.unusual.starts) == 0:
        _add_rows(rows, own, pairs, histogram)
    else:
        total = add_sparse_rows(rows, own.unusual, pairs, histogram)
        for i in range(len(histogram)):
            fill_usual_bin(histogram[i, : 2 * n_bins[i]], own.unusual.usual_bins[i], total)


@inlined
def complete_histograms(
    histograms: Histograms, team: Team, own: int, n_bins: int, slot: int, parent: int
) -> None:
    """Add up all parts' sums in `slot`. Taking that from the parent's leaves the sibling's."""
    sums = histograms.sums[slot, own, : 2 * n_bins]
    if team.n_parts > 1:
        sums[:] = 0
        for part in range(team.n_parts):
            _add(sums, team.partial_histograms[part, team.member + own * team.size], 1)
    if parent != slot:
        _add(histograms.sums[parent, own, : len(sums)], sums, -1)
    else:  # The root has no parent to rule out any bin.
        histograms.n_occupied[slot, own] = n_bins
        for bin_ in range(n_bins):
            histograms.occupied[slot, own, bin_] = bin_


@kernel
def _add(sums: np.ndarray, others: np.ndarray, sign: int) -> None:
    for i in range(len(sums)):
        sums[i] += others[i] if sign > 0 else -others[i]


@inlined
def inherit_occupied_bins(histograms: Histograms, own: int, slot: int, parent: int) -> None:
    """For a feature that this node does not try, but its children may."""
    remembered, parents_bins = histograms.occupied[slot, own], histograms.occupied[parent, own]
    histograms.n_occupied[slot, own] = size = histograms.n_occupied[parent, own]
    for i in range(size if slot != parent else 0):
        remembered[i] = parents_bins[i]


@inlined
def list_occupied_bins(cuts: Cuts, histograms: Histograms, own: int, slot: int, parent: int) -> int:
    """A node's rows can only be in bins that its parent's were in, so look at no others."""
    parents_bins = histograms.occupied[parent, own, : histograms.n_occupied[parent, own]]
    size = _list_bins(
        cuts.bins, cuts.residuals, cuts.packed, histograms.sums[slot, own], parents_bins
    )
    histograms.n_occupied[slot, own], remembered = size, histograms.occupied[slot, own]
    for i in range(size):
        remembered[i] = cuts.bins[i]
    return size


@kernel
def _list_bins(
    occupied: np.ndarray,
    residuals: np.ndarray,
    packed: np.ndarray,
    histogram: np.ndarray,
    parents_bins: np.ndarray,
) -> int:
    keep_apart()
    occupied[0], residuals[0], packed[0] = MISSING, histogram[0], histogram[1]
    residual_sum, packed_sum, size = histogram[0], histogram[1], np.uint64(1)
    for i in range(1, len(parents_bins)):
        bin_ = np.int64(parents_bins[np.uint64(i)])
        bin_residual, bin_packed = histogram[2 * bin_], histogram[2 * bin_ + 1]
        residual_sum += bin_residual
        packed_sum += bin_packed
        # Always write, and keep the entry by moving on: a branch here would be unpredictable.
        occupied[size], residuals[size], packed[size] = bin_, residual_sum, packed_sum
        size += np.uint64(bin_packed != 0)
    return int(np.int64(size))
