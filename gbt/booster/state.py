"""What the kernels work on. They allocate nothing, so all their memory is laid out here."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gbt.booster.binning import BINS, STRIDE, Bins
from gbt.booster.compiling import kernel
from gbt.booster.sparse import UnusualCells, unusual_cells
from gbt.booster.sums import Scale


class Rules(NamedTuple):
    loss: int
    exact: bool
    newton: bool
    #: Whether a leaf's step needs its rows, and not only their sums.
    steps_read_rows: bool
    learning_rate: float
    max_depth: int
    max_leaves: int
    #: Whether `max_leaves` can be reached, so that the order of splitting matters.
    best_first: bool
    min_rows: int
    min_hessian: float
    l2: float
    category_smoothing: float
    has_many_categories: bool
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
        ("padding", "u1", 16),  # Up to whole cache lines, which threads then need not fight over.
    ],
    align=True,
)
#: A node of the growing tree: its part of `Share.rows`, the sums over all threads' rows, and
#: whether its children have parts of their own.
SPAN = np.dtype(
    [("start", "i8"), ("stop", "i8"), ("total", "i8", 2), ("is_divided", "?")], align=True
)


class Team(NamedTuple):
    """What all threads of a fit see."""

    size: int
    #: Into how many parts the rows are divided: one for each thread, or one that all hold.
    n_parts: int
    bins: Bins
    locks: np.ndarray
    #: (part, feature, a pair for each bin): one node's histogram over each part's rows.
    partial_histograms: np.ndarray
    #: (thread, a pair): the sums of its rows' squared residuals and of their hessians.
    noise: np.ndarray
    #: (feature, child) of SPLIT
    candidates: np.ndarray


class Share(NamedTuple):
    """What one thread works on. Its rows are every `n_parts`-th, from row `member % n_parts`."""

    member: int
    #: The features whose splits it looks for.
    features: np.ndarray
    #: One number: how many of its latest waits for other threads ended in sleep.
    naps: np.ndarray
    n_rows: int
    #: Class numbers for log-loss, and otherwise the target. The other is empty.
    labels: np.ndarray
    target: np.ndarray
    #: Empty if every row weighs one.
    weights: np.ndarray
    #: The weights at this stage: zero for rows left out of the subsample. Empty if all are one.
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
    unusual: UnusualCells
    #: (open leaf, own feature, a pair for each bin)
    histograms: np.ndarray
    #: (open leaf, own feature): the bins that hold any of its rows, and how many those are.
    leaf_bins: np.ndarray
    n_leaf_bins: np.ndarray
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
    #: What the two leaves under a split do to the score of a row in each bin.
    change_by_bin: np.ndarray
    #: (errors or weights, row), for finding quantiles.
    quantile_space: np.ndarray


@kernel
def weight_of(weights: np.ndarray, row: int) -> float:
    return weights[row] if len(weights) else 1.0


def most_open_leaves(rules: Rules) -> int:
    # Splitting the smaller child first keeps at most log2(rows) leaves waiting.
    return rules.max_leaves if rules.best_first else min(rules.max_depth, 32) + 2


def new_team(bins: Bins, locks: np.ndarray, n_parts: int) -> Team:
    size, n_features = locks.shape[1], len(bins.counts)
    return Team(
        size=size,
        n_parts=n_parts,
        bins=bins,
        locks=locks,
        partial_histograms=_aligned((n_parts, n_features if n_parts > 1 else 0, 2 * STRIDE)),
        noise=np.zeros((size, 2), np.int64),
        candidates=_aligned((n_features, 2), SPLIT),
    )


def _aligned(shape: tuple[int, ...], dtype: DTypeLike = np.int64) -> np.ndarray:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.zeros(size + 128, np.uint8)
    return space[-space.ctypes.data % 128 :][:size].view(dtype).reshape(shape)


def new_share(
    team: Team,
    member: int,
    binned: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    first_scores: np.ndarray,
    rules: Rules,
) -> Share:
    """`binned` comes from `distinct_bins` for the exact algorithm and otherwise from `to_bins`."""
    n_rows, n_classes = len(target), len(first_scores)
    has_labels = target.dtype.kind != "f"
    weights = np.array(weights if (weights != 1).any() else [], float)
    by_feature = np.empty((0, 0), np.uint8) if rules.exact else binned
    features, n_slots = np.arange(member, len(binned), team.size), most_open_leaves(rules)
    # With all the rows, a thread need only sum its own features.
    by_row = (by_feature if team.n_parts > 1 else by_feature[member :: team.size]).T.copy()
    n_summed = 0 if rules.exact else len(features)
    in_order = np.empty((len(binned) if rules.exact else 0, 3 * n_rows), np.uint64)
    if rules.exact:
        in_order[:, :n_rows] = binned
    most_bins = max(n_rows + 1, BINS) if rules.exact else BINS
    return Share(
        member=member,
        features=features,
        naps=np.zeros(1, np.int64),
        n_rows=n_rows,
        labels=np.array(target if has_labels else [], np.uint16),
        target=np.array([] if has_labels else target, float),
        weights=weights,
        sampled_weights=np.empty(n_rows) if rules.n_sampled < rules.n_rows else weights,
        scores=np.repeat(first_scores[:, None], n_rows, axis=1),
        total_odds=np.empty(n_rows if n_classes > 1 else 0),
        derivatives=np.empty(2 * n_rows, np.int64),
        rows=np.arange(3 * n_rows, dtype=np.uint32),
        bins_by_feature=by_feature,
        bins_by_row=by_row.ravel(),
        unusual=unusual_cells(by_row),
        histograms=_aligned((n_slots, n_summed, 2 * STRIDE)),
        leaf_bins=np.empty((n_slots, n_summed, BINS), np.uint8),
        n_leaf_bins=np.empty((n_slots, n_summed), np.int64),
        in_order=in_order,
        goes_left=np.empty(most_bins, np.uint8),
        spans=np.empty(2 * rules.max_leaves, SPAN),
        open_nodes=np.empty(n_slots, np.int64),
        open_splits=np.zeros(n_slots, SPLIT),
        occupied=np.empty(most_bins, np.uint32),
        running=np.empty((2, most_bins), np.int64),
        cut_scores=np.empty(most_bins),
        change_by_bin=np.empty(BINS),
        quantile_space=np.empty((2, n_rows if rules.steps_read_rows else 0)),
    )
