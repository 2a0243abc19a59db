"""What the kernels work on. They allocate nothing, so all their memory is laid out here."""

import ctypes
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gbt.booster.kernels.bins import BINS, STRIDE, Bins
from gbt.booster.kernels.compiler import inlined, kernel
from gbt.booster.kernels.intrinsics import PAIR_BYTES
from gbt.booster.kernels.sparse import UnusualCells, unusual_cells
from gbt.booster.kernels.sums import Scale, hessian_of

#: So many rows stay in the processor's cache while each of their features is summed.
ROWS_AT_A_TIME = 2048


class Rules(NamedTuple):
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
    min_gain: float
    #: How many features are tried at each split.
    n_tried: int
    #: Whether a feature offers one cut, drawn at random, and not its best.
    draws_cuts: bool
    #: For each feature, 1 if the score may only rise with it, -1 if only fall. Empty if all are 0.
    directions: np.ndarray
    is_weighted: bool
    usual_weight: float
    category_smoothing: float
    #: Beyond this many, a feature's categories are charged for what they gain by chance.
    free_categories: int
    has_many_categories: bool
    alpha: float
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
        ("worth", "f8"),  # Of the two children together.
        ("costs", "f8"),  # What was taken off that for many categories, and for bounds.
        ("feature", "i8"),
        ("last_left_bin", "i8"),
        ("first_right_bin", "i8"),  # MISSING when only the missing values go right.
        ("missing_left", "?"),
        ("left", "i8", 2),  # The sums over the left child, and over the whole node.
        ("total", "i8", 2),
        ("left_categories", "u1", 32),
        ("padding", "u1", 8),  # Up to whole cache lines, which threads then need not fight over.
    ],
    align=True,
)
#: A node of the growing tree: its part of `Workspace.rows`, and what is known of it.
SPAN = np.dtype(
    [
        ("start", "i8"),
        ("stop", "i8"),
        ("total", "i8", 2),  # The sums over all threads' rows.
        ("lower", "f8"),  # The bounds on its leaves' steps: see monotonic.py.
        ("upper", "f8"),
        ("is_divided", "?"),  # Whether its children have parts of their own.
    ],
    align=True,
)


class Rows(NamedTuple):
    """One thread's training rows, as the losses see them."""

    #: 0, 1, 2 ...
    numbers: np.ndarray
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
    pairs: np.ndarray
    #: (errors or weights, row), for finding quantiles.
    quantile_space: np.ndarray


class Residuals(NamedTuple):
    """What a tree is fitted to: each row's residual, in units of `limit`, and its hessian."""

    #: Two integers for each row: see sums.py.
    pairs: np.ndarray
    weights: np.ndarray
    limit: float


class Leaf(NamedTuple):
    """A leaf's row numbers, their sums of residuals and hessians, and the limit on a residual."""

    rows: np.ndarray
    R: float
    H: float
    limit: float
    #: The bounds on its step.
    lower: float
    upper: float


class Team(NamedTuple):
    """A thread's place in a fit: it has every `size`-th feature and every `n_parts`-th row."""

    member: int
    size: int
    n_parts: int
    #: One number: how many of its latest waits ended in sleep. All threads share the rest.
    naps: np.ndarray
    locks: np.ndarray
    #: (part, feature, a pair for each bin): one node's histogram over each part's rows.
    partial_histograms: np.ndarray
    #: (thread, a pair): the sums of its rows' squared residuals and of their hessians.
    noise: np.ndarray
    #: (feature, child) of SPLIT
    candidates: np.ndarray


class Histograms(NamedTuple):
    bins_by_row: np.ndarray
    #: Room to bring the bins and pairs of some of a node's rows together.
    gathered_bins: np.ndarray
    gathered_pairs: np.ndarray
    unusual: UnusualCells
    #: (open leaf, own feature): a pair for each bin, the bins that hold rows, and how many do.
    sums: np.ndarray
    occupied: np.ndarray
    n_occupied: np.ndarray


class Cuts(NamedTuple):
    """One feature's occupied bins in one node, after MISSING, with running sums of their pairs."""

    bins: np.ndarray
    residuals: np.ndarray
    packed: np.ndarray
    worths: np.ndarray


class Workspace(NamedTuple):
    """What one thread needs to grow a tree. Every thread grows the same one."""

    team: Team
    bins: Bins
    histograms: Histograms
    cuts: Cuts
    #: Three layers of row numbers. The root's is in order. Splitting a node copies its rows to
    #: the same place in one of the other two, so that each child's lie together.
    rows: np.ndarray
    bins_by_feature: np.ndarray
    #: The exact algorithm keeps (bin, row) entries in layers like `rows`, sorted within each node.
    in_order: np.ndarray
    goes_left: np.ndarray
    spans: np.ndarray
    #: The leaves that may yet be split: their node numbers and their best SPLITs.
    open_leaves: np.ndarray
    open_splits: np.ndarray
    #: (child, feature): whether this split may use the feature.
    is_tried: np.ndarray
    #: What the two leaves under a split do to the score of a row in each bin.
    change_by_bin: np.ndarray


@kernel
def weight_of(weights: np.ndarray, row: int) -> float:
    return weights[row] if len(weights) else 1.0


@inlined
def leaf_at(number: int, residuals: Residuals, rules: Rules, work: Workspace) -> Leaf:
    span, scale = work.spans[number], rules.scale
    R = residuals.limit * (span["total"][0] / scale.residual)
    H = max(float(hessian_of(span["total"][1], scale)), 1.0) / scale.hessian
    rows, unit = work.rows[span["start"] : span["stop"]], step_unit(residuals, scale)
    return Leaf(rows, R, H, residuals.limit, span["lower"] * unit, span["upper"] * unit)


@inlined
def step_unit(residuals: Residuals, scale: Scale) -> float:
    """Splits are found on the whole numbers of sums.py. This makes a step of those a real one."""
    return max(residuals.limit, 1e-300) * (scale.hessian / scale.residual)


@inlined
def gain_unit(residuals: Residuals, scale: Scale) -> float:
    return (residuals.limit / scale.residual) ** 2 * scale.hessian


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.int64) -> np.ndarray:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.zeros(size + 128, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(space.data))
    return np.ndarray(shape, dtype, space, -address % 128)


def new_team(locks: np.ndarray, n_parts: int, n_features: int) -> list[Team]:
    size = locks.shape[2]
    partial_histograms = aligned((n_parts, n_features if n_parts > 1 else 0, 2 * STRIDE))
    noise, candidates = np.zeros((size, 2), np.int64), aligned((n_features, 2), SPLIT)
    shared = locks, partial_histograms, noise, candidates
    return [Team(member, size, n_parts, np.zeros(1, np.int64), *shared) for member in range(size)]


def new_rows(
    target: np.ndarray, weights: np.ndarray, scores: np.ndarray, rules: Rules, work: Workspace
) -> Rows:
    n_rows, has_labels = len(target), target.dtype.kind != "f"
    weights = np.array(weights if rules.is_weighted else [], float)
    return Rows(
        numbers=work.rows[:n_rows],
        labels=np.array(target if has_labels else [], np.uint16),
        target=np.array([] if has_labels else target, float),
        weights=weights,
        sampled_weights=np.empty(n_rows) if rules.n_sampled < rules.n_rows else weights,
        scores=np.array(scores, order="C"),
        total_odds=np.empty(n_rows if len(scores) > 1 else 0),
        pairs=np.empty(2 * n_rows, np.int64),
        quantile_space=np.empty((2, n_rows if rules.steps_read_rows else 0)),
    )


def new_workspace(team: Team, bins: Bins, binned: np.ndarray, rules: Rules) -> Workspace:
    """`binned` comes from `distinct_bins` for the exact algorithm and otherwise from `to_bins`."""
    n_rows = binned.shape[1]
    # Splitting the smaller child first keeps at most log2(rows) leaves waiting.
    n_slots = rules.max_leaves if rules.best_first else min(rules.max_depth, 32) + 2
    by_feature = np.empty((0, 0), np.uint8) if rules.exact else binned
    own = by_feature[team.member :: team.size]
    # Sums read a row at a time. With all the rows, a thread need only sum its own features.
    summed = by_feature if team.n_parts > 1 else own
    padded = np.empty(summed.size + PAIR_BYTES, np.uint8)  # Rows are copied a pair's width at once.
    by_row = padded[: summed.size].reshape(summed.shape[::-1])
    by_row[:] = summed.T
    in_order = np.empty((len(binned) if rules.exact else 0, 3 * n_rows), np.uint64)
    if rules.exact:
        in_order[:, :n_rows] = binned
    n_bins = max(n_rows + 1, BINS) if rules.exact else BINS
    spans = np.empty(2 * rules.max_leaves, SPAN)
    spans["lower"], spans["upper"] = -np.inf, np.inf
    spans["start"][0], spans["stop"][0] = 0, n_rows
    return Workspace(
        team,
        bins,
        Histograms(
            bins_by_row=padded,
            gathered_bins=np.empty(ROWS_AT_A_TIME * len(summed) + PAIR_BYTES, np.uint8),
            gathered_pairs=np.empty(2 * ROWS_AT_A_TIME, np.int64),
            unusual=unusual_cells(by_row),
            sums=aligned((n_slots, len(own), 2 * STRIDE)),
            occupied=np.empty((n_slots, len(own), BINS), np.uint8),
            n_occupied=np.empty((n_slots, len(own)), np.int64),
        ),
        Cuts(*(np.empty(n_bins, kind) for kind in (np.uint32, np.int64, np.int64, float))),
        rows=np.arange(3 * n_rows, dtype=np.uint32),
        bins_by_feature=by_feature,
        in_order=in_order,
        goes_left=np.empty(n_bins, np.uint8),
        spans=spans,
        open_leaves=np.empty(n_slots, np.int64),
        open_splits=np.zeros(n_slots, SPLIT),
        is_tried=np.ones((2, len(bins.counts)), bool),
        change_by_bin=np.empty(BINS),
    )
