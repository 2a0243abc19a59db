"""A quicker histogram where most cells hold their column's usual value, as after one-hot encoding.

Only the other cells are added up. A usual bin then gets whatever is left of the node's total.
"""

from typing import NamedTuple

import numpy as np

from gbt.booster.kernels.bins import BINS, STRIDE
from gbt.booster.kernels.compiler import entry_point, kernel
from gbt.booster.kernels.intrinsics import add_pair, pair_at

JUDGED_ROWS = 200
#: Rows are padded to a multiple of this, so that the processor can guess where they end.
RUN = STRIDE - BINS
#: What rows of uneven length cost, in cells: for each row, and for each cell that is listed.
ROW_COST, CELL_COST = 12, 1.5


class UnusualCells(NamedTuple):
    usual_bins: np.ndarray
    #: A row's cells are `places[starts[row]:starts[row + 1]]`. Empty if too many are unusual.
    starts: np.ndarray
    #: Where each falls in a histogram.
    places: np.ndarray


def unusual_cells(bins_by_row: np.ndarray) -> UnusualCells:
    n_rows, n_features = bins_by_row.shape
    if n_features > ROW_COST:
        sample = bins_by_row[:: n_rows // JUDGED_ROWS + 1]
        places = (sample + STRIDE * np.arange(n_features)).ravel()
        counts = np.bincount(places, minlength=n_features * STRIDE).reshape(-1, STRIDE)
        n_unusual = n_features - counts.max(axis=1).sum() / len(sample)
        if ROW_COST + CELL_COST * n_unusual < n_features:
            usual = counts.argmax(axis=1).astype(np.uint8)
            room = np.empty(np.count_nonzero(bins_by_row != usual) + RUN * n_rows, np.uint32)
            cells = UnusualCells(usual, np.zeros(n_rows + 1, np.int64), room)
            _list_cells(bins_by_row, cells)
            return cells
    return UnusualCells(np.empty(0, np.uint8), np.empty(0, np.int64), np.empty(0, np.uint32))


@entry_point
def _list_cells(bins_by_row: np.ndarray, cells: UnusualCells) -> None:
    count = np.uint64(0)
    for row in range(len(bins_by_row)):
        for feature in range(len(cells.usual_bins)):
            bin_ = bins_by_row[row, feature]
            cells.places[count] = feature * STRIDE + bin_  # Kept only by moving on.
            count += np.uint64(bin_ != cells.usual_bins[feature])
        while count % np.uint64(RUN):  # With places past a feature's last bin, which none reads.
            cells.places[count] = BINS + count % np.uint64(RUN)
            count += np.uint64(1)
        cells.starts[row + 1] = count


@kernel
def add_sparse_rows(
    rows: np.ndarray, cells: UnusualCells, pairs: np.ndarray, histogram: np.ndarray
) -> tuple[int, int]:
    """Add each row's pair to its unusual bins, and return their total."""
    residual, packed = 0, 0
    for i in range(len(rows)):
        row = rows[i]
        pair = pair_at(pairs, 2 * np.int64(row))
        residual, packed = residual + pair[0], packed + pair[1]
        for first in range(cells.starts[row], cells.starts[row + 1], RUN):
            for cell in range(RUN):
                add_pair(histogram, cells.places[np.uint64(first + cell)], pair)
    return residual, packed


@kernel
def fill_usual_bin(sums: np.ndarray, usual_bin: int, total: tuple[int, int]) -> None:
    residual, packed = total
    for bin_ in range(len(sums) // 2):
        residual, packed = residual - sums[2 * bin_], packed - sums[2 * bin_ + 1]
    add_pair(sums, usual_bin, (residual, packed))
