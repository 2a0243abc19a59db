"""Replace each value by the number of its bin: 0 if it is missing, then 1, 2, ... in order.

The histogram algorithm has at most 255 bins a feature. The exact one has a bin for every value.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gbt.booster.kernels.compiler import entry_point, kernel

MISSING = 0
BINS = 256
#: Room for a feature's bins in a histogram. At exactly BINS, the first few bins of every
#: feature would compete for the same few places in the processor's cache.
STRIDE = BINS + 4
ROWS_TO_FIND_EDGES = 200_000
CELLS_AT_A_TIME = 65_536


class Bins(NamedTuple):
    #: (feature, bin): the values between which a bin lies.
    lowest: np.ndarray
    highest: np.ndarray
    #: For each feature, with the bin for missing values.
    counts: np.ndarray
    is_categorical: np.ndarray


def _empty_bins(is_categorical: np.ndarray, most: int) -> Bins:
    lowest, highest = np.full((2, len(is_categorical), most), np.inf)
    return Bins(lowest, highest, np.zeros(len(is_categorical), np.int64), is_categorical)


def quantile_bins(
    X: np.ndarray, is_categorical: np.ndarray, max_bins: int, each: Callable[..., Any] = map
) -> Bins:
    """Bins that hold about equally many rows; each category has its own."""
    bins = _empty_bins(is_categorical, BINS)
    sample: slice | np.ndarray = slice(None)
    if len(X) > ROWS_TO_FIND_EDGES:
        sample = np.sort(np.random.default_rng(0).choice(len(X), ROWS_TO_FIND_EDGES, replace=False))

    def fill_edges(feature: int) -> int:
        edges = bins.highest[feature, 1:]
        if is_categorical[feature]:
            n_edges = int(np.fmax.reduce(X[:, feature], initial=0))
            edges[:n_edges] = np.arange(n_edges)
            return n_edges
        values = np.sort(X[sample, feature]).astype(float, copy=False)
        return _find_edges(values[: np.searchsorted(values, np.nan)], edges[: max_bins - 1])

    bins.counts[:] = [n_edges + 2 for n_edges in each(fill_edges, range(X.shape[1]))]
    bins.lowest[:, 1:] = bins.highest[:, :-1]
    return bins


@entry_point
def _find_edges(values: np.ndarray, edges: np.ndarray) -> int:
    """Put edges between the sorted `values`, and return how many."""
    # A value common enough to fill a bin (often zero) must not use up the others' bins.
    bins_left, full = len(edges) + 1, len(values) / (len(edges) + 1)
    n_distinct, n_common, rows_left, start = 0, 0, 0, 0
    for stop in range(1, len(values) + 1):
        if stop == len(values) or values[stop] != values[start]:
            n_distinct += 1
            n_common += stop - start > full
            rows_left += 0 if stop - start > full else stop - start
            start = stop

    n_edges, in_bin, start = 0, 0, 0
    share = rows_left / (bins_left - n_common)
    for stop in range(1, len(values)):
        if values[stop] == values[start]:
            continue
        is_common = stop - start > full
        in_bin += 0 if is_common else stop - start
        n_common -= is_common
        n_distinct -= 1
        next_is_common = values[min(stop + int(full), len(values) - 1)] == values[stop]
        if n_edges < len(edges) and (
            in_bin >= share or is_common or next_is_common or n_distinct < bins_left
        ):
            middle = values[start] / 2 + values[stop] / 2
            edges[n_edges] = middle if middle < values[stop] else values[start]
            n_edges, bins_left = n_edges + 1, bins_left - 1
            rows_left, in_bin = rows_left - in_bin, 0
            share = rows_left / max(bins_left - n_common, 1)
        start = stop
    return n_edges


def to_bins(X: np.ndarray, bins: Bins, each: Callable[..., Any] = map) -> np.ndarray:
    """The bin of every cell, as (feature, row)."""
    binned, n_rows = np.empty(X.shape[::-1], np.uint8), max(CELLS_AT_A_TIME // X.shape[1], 256)

    def fill(start: int) -> None:
        columns = np.array(X[start : start + n_rows].T, float, order="C")
        _search_bins(columns, bins.highest, binned, start)

    list(each(fill, range(0, len(X), n_rows)))
    return binned


@entry_point
def _search_bins(columns: np.ndarray, highest: np.ndarray, binned: np.ndarray, start: int) -> None:
    for feature in range(len(columns)):
        values, edges, found = columns[feature], highest[feature], binned[feature, start:]
        found[: len(values)] = 0
        # One binary search for all rows at once, which leaves no branch to mispredict.
        for power in range(7, -1, -1):
            step = np.uint8(1 << power)
            if edges[step] == np.inf:  # The feature has too few bins to need this step.
                continue
            for row in range(len(values)):
                found[row] += step * (values[row] > edges[found[row] + step])
        for row in range(len(values)):
            found[row] = MISSING if np.isnan(values[row]) else found[row] + 1


def distinct_bins(X: np.ndarray, is_categorical: np.ndarray) -> tuple[Bins, np.ndarray]:
    """A bin for every value, and for each feature its entries, bin << 32 | row, in order."""
    bins = _empty_bins(is_categorical, max(len(X) + 1, BINS))
    in_order = np.empty(X.shape[::-1], np.int64)
    for feature in range(X.shape[1]):
        column = X[:, feature].astype(float)
        n_missing = np.count_nonzero(np.isnan(column))
        rows = np.roll(np.argsort(column), n_missing)
        in_order[feature] = rows
        if n_missing == len(X):
            continue
        values = column[rows[n_missing:]]
        if is_categorical[feature]:
            in_order[feature, n_missing:] |= (values.astype(np.int64) + 1) << 32
            continue
        is_new = np.append(True, _differs_from_previous(values))
        in_order[feature, n_missing:] |= is_new.cumsum() << 32
        bins.counts[feature] = count = np.count_nonzero(is_new) + 1
        bins.lowest[feature, 1:count] = values[is_new]
        bins.highest[feature, 1:count] = values[np.roll(is_new, -1)]
    return bins, in_order


@kernel
def bin_and_row(entry: np.uint64) -> tuple[np.uint32, np.uint32]:
    return np.uint32(entry >> np.uint64(32)), np.uint32(entry)


def _differs_from_previous(values: np.ndarray) -> np.ndarray:
    # scikit-learn takes single-precision values within 1e-7 as equal. So do we, to give its
    # results, but not where that would blur a feature that is tiny or far from zero.
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
        spread = values[len(values) * 3 // 4] - values[len(values) // 4]
        return (single[1:] > single[:-1] + np.float32(1e-7)) | (np.diff(values) > 1e-5 * spread)
