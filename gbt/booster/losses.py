"""Each loss gives a baseline, a residual and hessian for every row, and a step for every leaf."""

from typing import NamedTuple

import numpy as np

from gbt.booster.formulas import hessian, leaf_step, residual
from gbt.booster.kernels.compiler import ZERO, inlined, kernel
from gbt.booster.kernels.scores import quantile_of_errors, sum_odds
from gbt.booster.kernels.sums import keep_light_rows, store
from gbt.booster.kernels.workspace import Leaf, Residuals, Rows, Rules, weight_of


class Loss(NamedTuple):
    """A loss is described by how it departs from squared error."""

    #: Scores are log-odds, and a residual is the label minus the probability.
    has_classes: bool = False
    #: The baseline and the leaf steps start from a median, not from a mean.
    uses_median: bool = False
    #: Of an error, only its sign counts. As in scikit-learn, that of 0 is +1.
    uses_sign: bool = False
    #: Errors are clipped at the quantile `alpha` of their sizes.
    is_clipped: bool = False


LOG_LOSS = Loss(has_classes=True)
REGRESSION_LOSSES = {
    "squared_error": Loss(),
    "absolute_error": Loss(uses_median=True, uses_sign=True),
    "huber": Loss(uses_median=True, is_clipped=True),
}

#: Newton's step for log-loss is taken on trust while it moves a score by less than this.
TRUSTED_STEP = 4.0
LONGEST_STEP = 30.0


def baseline(loss: Loss, target: np.ndarray, weights: np.ndarray, n_classes: int) -> np.ndarray:
    """The constant score that minimises the loss, for each of a stage's trees."""
    if loss.has_classes:
        totals = np.bincount(target, weights, n_classes)
        log_totals = np.log(np.maximum(totals, 1e-15 * totals.sum()))
        return np.diff(log_totals) if len(totals) == 2 else log_totals - log_totals.mean()
    if not loss.uses_median:
        return np.array([np.average(target, weights=weights)])
    # With an even split, the median lies halfway between the two middle values.
    lower = np.quantile(target, 0.5, weights=weights, method="inverted_cdf")
    upper = -np.quantile(-target, 0.5, weights=weights, method="inverted_cdf")
    return np.array([(lower + upper) / 2])


@inlined
def find_residuals(loss: Loss, rules: Rules, rows: Rows, k: int) -> Residuals:
    """Every row's residual and hessian, for class `k`'s tree."""
    limit, n_trees, weights = 1.0, len(rows.scores), rows.sampled_weights
    if not loss.has_classes:
        limit = _residuals_of_numbers(loss, rules, rows)
    elif n_trees == 1 and len(weights) == 0:
        _residuals_of_classes(rules, rows, 0, 1, weights[:0])  # The usual case gets its own loop.
    else:
        if k == 0:  # All of a stage's trees start from the same probabilities.
            sum_odds(rows.scores, ZERO, rows.total_odds)
        _residuals_of_classes(rules, rows, k, n_trees, weights)
    if rules.is_weighted:
        keep_light_rows(rows.pairs, rules.scale)
    return Residuals(rows.pairs, rows.weights, limit)


@inlined
def _label_and_probability(rows: Rows, k: int, n_trees: int, row: int) -> tuple[float, float]:
    """y and p: whether the row is of the class that tree `k` speaks for, and the chance of that."""
    odds, label = rows.scores[k, row], np.uint16(k if n_trees > 1 else 1)
    total = rows.total_odds[row] if n_trees > 1 else 1 + odds
    return 1.0 if rows.labels[row] == label else 0.0, odds / total


@inlined
def _residuals_of_classes(
    rules: Rules, rows: Rows, k: int, n_trees: int, weights: np.ndarray
) -> None:
    # A hessian of one makes the tree a least-squares fit to the residuals.
    second_order = rules.newton and not rules.exact
    for row in range(len(rows.labels)):
        y, p = _label_and_probability(rows, k, n_trees, row)
        h = hessian(p, n_trees) if second_order else 1.0
        store(rows.pairs, row, residual(y, p), h, weight_of(weights, row), rules.scale)


@kernel
def _residuals_of_numbers(loss: Loss, rules: Rules, rows: Rows) -> float:
    """Returns the limit on their size. Only Huber's is ever reached."""
    limit = 1.0 if loss.uses_sign else rules.largest_residual
    if loss.is_clipped:
        limit = quantile_of_errors(rows, rows.numbers, rows.weights, rules.alpha, True)
    scores, per_limit = rows.scores[0], 1 / max(limit, 1e-300)
    for row in range(len(scores)):
        error = residual(rows.target[row], scores[row])
        r = (1.0 if error >= 0 else -1.0) if loss.uses_sign else _clipped(error, limit)
        weight = weight_of(rows.sampled_weights, row)
        store(rows.pairs, row, r * per_limit, 1.0, weight, rules.scale)
    return limit


@kernel
def _clipped(number: float, limit: float) -> float:
    return min(max(number, -limit), limit)


@inlined
def find_step(loss: Loss, rules: Rules, rows: Rows, k: int, leaf: Leaf) -> float:
    """The change in score that suits the rows of one leaf best."""
    step = min(max(leaf_step(leaf.R, leaf.H, rules.l2), leaf.lower), leaf.upper)
    if rules.newton and loss.uses_median:
        return _step_from_median(loss, rules, rows, leaf)
    if rules.newton and loss.has_classes:
        longest = TRUSTED_STEP / rules.learning_rate
        return _line_search(rules, rows, k, leaf) if rules.exact else _clipped(step, longest)
    return step


@inlined
def refits_steps(loss: Loss, rules: Rules) -> bool:
    """Whether `find_step` departs from the steps by which the tree's splits were judged."""
    return rules.newton and (loss.uses_median or (loss.has_classes and rules.exact))


@kernel
def _step_from_median(loss: Loss, rules: Rules, rows: Rows, leaf: Leaf) -> float:
    step = quantile_of_errors(rows, leaf.rows, rows.sampled_weights, 0.5, False)
    if loss.is_clipped:
        pull = 0.0
        for row in leaf.rows:
            from_median = residual(rows.target[row], rows.scores[0, row]) - step
            pull += weight_of(rows.sampled_weights, row) * _clipped(from_median, leaf.limit)
        step += pull / leaf.H
    return step * (leaf.H / (leaf.H + rules.l2))


@kernel
def _line_search(rules: Rules, rows: Rows, k: int, leaf: Leaf) -> float:
    """One Newton step on the leaf's log-loss, halved for as long as it would overshoot badly."""
    R, H, n_trees = 0.0, 0.0, len(rows.scores)
    for row in leaf.rows:  # The tree was grown with hessians of one, so sum the real ones.
        y, p = _label_and_probability(rows, k, n_trees, row)
        R += weight_of(rows.sampled_weights, row) * residual(y, p)
        H += weight_of(rows.sampled_weights, row) * hessian(p, n_trees)
    change = _clipped(leaf_step(rules.learning_rate * R, max(H, 1e-150), rules.l2), LONGEST_STEP)
    while abs(change) > TRUSTED_STEP:
        rise = 0.0
        for row in leaf.rows:
            y, p = _label_and_probability(rows, k, n_trees, row)
            rise_in_row = np.log1p(p * np.expm1(change)) - y * change
            rise += weight_of(rows.sampled_weights, row) * rise_in_row
        if rise < 0:
            break
        change /= 2
    return change / rules.learning_rate
