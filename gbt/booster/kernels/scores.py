"""The training rows' scores: adding a new tree to them, and what the losses need to know of all."""

import numpy as np

from gbt.booster.formulas import residual
from gbt.booster.kernels.compiler import inlined, kernel
from gbt.booster.kernels.intrinsics import keep_apart
from gbt.booster.kernels.partitions import mark_left_bins
from gbt.booster.kernels.workspace import Rows, Workspace, weight_of
from gbt.booster.trees import LEAF

LARGEST_ODDS = 1e300


@kernel
def changed(score: float, change: float, is_odds: bool) -> float:
    """Adding to a score multiplies its odds, which spares an `exp` for every row and stage."""
    if is_odds:
        return min(max(score * change, 1 / LARGEST_ODDS), LARGEST_ODDS)
    return score + change


@inlined
def _change_in(leaf: np.void, learning_rate: float, is_odds: bool) -> float:
    change = learning_rate * leaf["value"]
    return np.exp(change) if is_odds else change


@kernel
def add_to_scores(
    scores: np.ndarray, learning_rate: float, tree: np.ndarray, is_odds: bool, work: Workspace
) -> None:
    for number in range(len(tree)):
        node, span = tree[number], work.spans[number]
        rows = work.rows[span["start"] : span["stop"]]
        if node["feature"] == LEAF and len(rows):
            change = _change_in(node, learning_rate, is_odds)
            for i in range(len(rows)):
                scores[rows[i]] = changed(scores[rows[i]], change, is_odds)
        elif node["feature"] != LEAF and not span["is_divided"]:
            # Its two leaves have no lists of rows, but a row's bin tells which it is in.
            left = _change_in(tree[node["left"]], learning_rate, is_odds)
            right = _change_in(tree[node["left"] + 1], learning_rate, is_odds)
            mark_left_bins(node, work.bins, work.goes_left)
            changes, column = work.change_by_bin, work.bins_by_feature[node["feature"]]
            for bin_ in range(work.bins.counts[node["feature"]]):
                changes[bin_] = left if work.goes_left[bin_] else right
            _change_by_bin(scores, rows, changes, column, is_odds)


@kernel
def _change_by_bin(
    scores: np.ndarray, rows: np.ndarray, changes: np.ndarray, column: np.ndarray, is_odds: bool
) -> None:
    keep_apart()
    for i in range(len(rows)):
        row = rows[i]
        scores[row] = changed(scores[row], changes[column[row]], is_odds)


@kernel
def sum_odds(odds: np.ndarray, first: int, totals: np.ndarray) -> None:
    """Over all classes, for the rows from `first` on."""
    totals[:] = 0.0
    for k in range(len(odds)):
        block = odds[k, first:]
        for row in range(len(totals)):
            totals[row] += block[row]


@kernel
def quantile_of_errors(
    rows: Rows, chosen: np.ndarray, row_weights: np.ndarray, quantile: float, absolute: bool
) -> float:
    """The smallest error with at least this share of the weight at or below it (quickselect)."""
    errors, weights = rows.quantile_space[0], rows.quantile_space[1]
    size, wanted = 0, 0.0
    for row in chosen:
        error = residual(rows.target[row], rows.scores[0, row])
        weight = weight_of(row_weights, row)
        errors[size], weights[size] = abs(error) if absolute else error, weight
        wanted += weight
        size += weight > 0
    wanted *= quantile

    pivot = 0.0
    while size > 0:
        pivot = errors[int(size * 0.618)]  # Off centre, so that no common pattern is slow.
        below, equal = 0.0, 0.0
        for i in range(size):
            below += weights[i] * (errors[i] < pivot)
            equal += weights[i] * (errors[i] == pivot)
        if below < wanted <= below + equal:
            break
        side = -1.0 if wanted <= below else 1.0
        wanted -= 0.0 if wanted <= below else below + equal
        kept = 0
        for i in range(size):
            error = errors[i]
            errors[kept], weights[kept] = error, weights[i]
            kept += side * error > side * pivot
        size = kept
    return pivot
