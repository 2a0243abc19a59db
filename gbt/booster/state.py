"""What the kernels work on. They allocate nothing, so all their memory is laid out here."""

from typing import NamedTuple

import numpy as np

from gbt.booster.binning import BINS, Bins
from gbt.booster.sums import Scale

#: Room for a feature's bins in a histogram. At exactly BINS, the first few bins of every
#: feature would compete for the same few places in the processor's cache.
STRIDE = BINS + 4


class Rules(NamedTuple):
    loss: int
    exact: bool
    newton: bool
    learning_rate: float
    max_depth: int
    max_leaves: int
    #: Whether `max_leaves` can be reached, so that the order of splitting matters.
    best_first: bool
    min_rows: int
    min_hessian: float
    l2: float
    category_smoothing: float
    huber_quantile: float
    #: A bound on squared-error residuals, which sets their scale.
    largest_residual: float
    n_rows: int
    n_sampled: int
    seed: int
    scale: Scale


#: The best way found to split one node on one feature.
SPLIT = np.dtype(
    [
        ("gain", "f8"),
        ("score", "f8"),
        ("feature", "i8"),
        ("last_left_bin", "i8"),
        ("first_right_bin", "i8"),  # MISSING when only the missing values go right.
        ("missing_left", "?"),
        ("left", "i8", 2),  # The sums over the left child, and over the whole node.
        ("total", "i8", 2),
        ("left_categories", "u1", 32),
    ],
    align=True,
)
#: A node of the growing tree: its part of `Share.rows`, and the sums over all threads' rows.
SPAN = np.dtype([("start", "i8"), ("stop", "i8"), ("total", "i8", 2)])


class Team(NamedTuple):
    """What all threads of a fit see."""

    bins: Bins
    locks: np.ndarray
    #: (thread, feature, a pair for each bin): one node's histogram over each thread's rows.
    partial_histograms: np.ndarray
    #: (open leaf, feature, a pair for each bin)
    histograms: np.ndarray
    #: (child, feature) of SPLIT
    candidates: np.ndarray


class Share(NamedTuple):
    """One thread's rows: every n-th of the table, starting at row `member`."""

    member: int
    target: np.ndarray
    weights: np.ndarray
    #: The weights at this stage: zero for rows left out of the subsample.
    sampled_weights: np.ndarray
    #: (class, row): the model so far. For log-loss this holds exp(score), the odds.
    scores: np.ndarray
    total_odds: np.ndarray
    #: A pair of integers for each row: see sums.py.
    derivatives: np.ndarray
    #: Three layers of row numbers. The root's is in order. Splitting a node copies its rows to
    #: the same place in one of the other two, so that each child's lie together.
    rows: np.ndarray

    # The histogram algorithm reads bins a column at a time to split, a row at a time to sum.
    bins_by_feature: np.ndarray
    bins_by_row: np.ndarray
    # The exact one keeps (bin, row) entries in layers like `rows`, sorted within each node.
    in_order: np.ndarray
    goes_left: np.ndarray

    spans: np.ndarray
    #: The leaves that may yet be split: their node numbers and their best SPLITs.
    open_nodes: np.ndarray
    open_splits: np.ndarray
    #: One feature's occupied bins in one node, with running sums and the score of each cut.
    occupied: np.ndarray
    running: np.ndarray
    cut_scores: np.ndarray
    #: (errors or weights, row), for finding quantiles.
    quantile_space: np.ndarray


def most_open_leaves(rules: Rules) -> int:
    # Splitting the smaller child first keeps at most log2(rows) leaves waiting.
    return rules.max_leaves if rules.best_first else min(rules.max_depth, 32) + 2


def new_team(bins: Bins, locks: np.ndarray, rules: Rules) -> Team:
    histogram = (0 if rules.exact else len(bins.counts), 2 * STRIDE)
    return Team(
        bins=bins,
        locks=locks,
        partial_histograms=_aligned((len(locks) + 1, *histogram)),
        histograms=_aligned((most_open_leaves(rules), *histogram)),
        candidates=np.zeros((2, len(bins.counts)), SPLIT),
    )


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    size = int(np.prod(shape))
    space = np.empty(size + 8, np.int64)
    return space[-space.ctypes.data % 64 // 8 :][:size].reshape(shape)


def new_share(
    member: int,
    binned: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    first_scores: np.ndarray,
    rules: Rules,
) -> Share:
    """`binned` comes from `distinct_bins` for the exact algorithm and otherwise from `to_bins`."""
    n_rows, n_classes = len(target), len(first_scores)
    weights = np.array(weights, float)
    by_feature = np.empty((0, 0), np.uint8) if rules.exact else binned
    in_order = np.empty((len(binned) if rules.exact else 0, 3 * n_rows), np.uint64)
    if rules.exact:
        in_order[:, :n_rows] = binned
    most_bins = max(n_rows + 1, BINS) if rules.exact else BINS
    return Share(
        member=member,
        target=np.array(target, float),
        weights=weights,
        sampled_weights=weights.copy() if rules.n_sampled < rules.n_rows else weights,
        scores=np.repeat(first_scores[:, None], n_rows, axis=1),
        total_odds=np.empty(n_rows if n_classes > 1 else 0),
        derivatives=np.empty(2 * n_rows, np.int64),
        rows=np.arange(3 * n_rows, dtype=np.uint32),
        bins_by_feature=by_feature,
        bins_by_row=by_feature.T.flatten(),
        in_order=in_order,
        goes_left=np.empty(most_bins, np.uint8),
        spans=np.empty(2 * rules.max_leaves, SPAN),
        open_nodes=np.empty(most_open_leaves(rules), np.int64),
        open_splits=np.zeros(most_open_leaves(rules), SPLIT),
        occupied=np.empty(most_bins, np.uint32),
        running=np.empty((2, most_bins), np.int64),
        cut_scores=np.empty(most_bins),
        quantile_space=np.empty((2, n_rows)),
    )
