"""Each loss gives a baseline, a residual and hessian for every row, and a step for every leaf.

The residual is the negative gradient of the loss with respect to the row's score.
"""

import numpy as np

from gbt.booster.compiling import inlined, kernel
from gbt.booster.quantiles import quantile_of_errors
from gbt.booster.state import Rules, Share, weight_of
from gbt.booster.sums import as_pair, hessian_of

LOG_LOSS, SQUARED_ERROR, ABSOLUTE_ERROR, HUBER = range(4)
REGRESSION_LOSSES = {
    "squared_error": SQUARED_ERROR,
    "absolute_error": ABSOLUTE_ERROR,
    "huber": HUBER,
}
#: Their steps need only a leaf's sums. Others read its rows, so a thread must hold them all.
STEPS_FROM_SUMS = (LOG_LOSS, SQUARED_ERROR)

#: Newton's step for log-loss is taken on trust while it moves a score by less than this.
TRUSTED_STEP = 4.0
LONGEST_STEP = 30.0


def baseline(loss: int, target: np.ndarray, weights: np.ndarray, n_classes: int) -> np.ndarray:
    """The constant score that minimises the loss, for each of a stage's trees."""
    if loss == SQUARED_ERROR:
        return np.array([np.average(target, weights=weights)])
    if loss == LOG_LOSS:
        totals = np.bincount(target, weights, n_classes)
        log_totals = np.log(np.maximum(totals, 1e-15 * totals.sum()))
        return np.diff(log_totals) if len(totals) == 2 else log_totals - log_totals.mean()
    # With an even split, the median lies halfway between the two middle values.
    lower, upper = (
        sign * np.quantile(sign * target, 0.5, weights=weights, method="inverted_cdf")
        for sign in (1, -1)
    )
    return np.array([(lower + upper) / 2])


@kernel
def begin_stage(share: Share, rules: Rules) -> float:
    """Note what a stage's trees have in common. Returns the limit on the size of residuals."""
    if len(share.scores) > 1:
        share.total_odds[:] = 0.0
        for odds in share.scores:
            for row in range(len(odds)):
                share.total_odds[row] += odds[row]
    if rules.loss == HUBER:
        rows = share.rows[: share.n_rows]
        return quantile_of_errors(share, rows, share.weights, rules.huber_quantile, True)
    return rules.largest_residual if rules.loss == SQUARED_ERROR else 1.0


@kernel
def _log_loss_derivatives(is_class: bool, probability: float, n_trees: int) -> tuple[float, float]:
    # With several trees a stage, each would overshoot if it ignored the others' steps.
    crowding = n_trees / max(n_trees - 1, 1)
    return (1.0 if is_class else 0.0) - probability, crowding * probability * (1 - probability)


@inlined
def _fill_for_log_loss(
    share: Share, rules: Rules, k: int, n_trees: int, weights: np.ndarray
) -> None:
    odds, pairs, label = share.scores[k], share.derivatives, np.uint16(k if n_trees > 1 else 1)
    # A hessian of one makes the tree a least-squares fit to the residuals.
    second_order = rules.newton and not rules.exact
    for row in range(share.n_rows):
        total = share.total_odds[row] if n_trees > 1 else 1 + odds[row]
        residual, hessian = _log_loss_derivatives(
            share.labels[row] == label, odds[row] / total, n_trees
        )
        hessian, weight = hessian if second_order else 1.0, weight_of(weights, row)
        pairs[2 * row], pairs[2 * row + 1] = as_pair(residual, hessian, weight, rules.scale)


@kernel
def _regression_residual(loss: int, error: float, limit: float) -> float:
    if loss == ABSOLUTE_ERROR:
        return 1.0 if error > 0 else -1.0
    return min(max(error, -limit), limit)  # Only Huber's limit is ever reached.


@kernel
def fill_derivatives(share: Share, rules: Rules, k: int, limit: float) -> None:
    """Store each row's residual, in units of `limit`, and its hessian, for class `k`'s tree."""
    weights, pairs, n_trees = share.sampled_weights, share.derivatives, len(share.scores)
    if rules.loss == LOG_LOSS and n_trees == 1 and len(weights) == 0:
        _fill_for_log_loss(share, rules, 0, 1, weights[:0])  # The usual case gets its own loop.
    elif rules.loss == LOG_LOSS:
        _fill_for_log_loss(share, rules, k, n_trees, weights)
    else:
        scores, per_limit = share.scores[0], 1 / max(limit, 1e-300)
        for row in range(share.n_rows):
            residual = _regression_residual(rules.loss, share.target[row] - scores[row], limit)
            pair = as_pair(residual * per_limit, 1.0, weight_of(weights, row), rules.scale)
            pairs[2 * row], pairs[2 * row + 1] = pair


@inlined
def leaf_step(share: Share, rules: Rules, k: int, limit: float, span: np.void) -> float:
    """The change in score that suits the rows of one leaf best."""
    rows, scale = share.rows[span["start"] : span["stop"]], rules.scale
    residual = limit * (span["total"][0] / scale.residual)
    hessian = max(float(hessian_of(span["total"][1], scale)), 1.0) / scale.hessian
    step = residual / (hessian + rules.l2)
    if not rules.newton or rules.loss == SQUARED_ERROR:
        return step
    if rules.loss == LOG_LOSS and rules.exact:
        return _line_search(share, rules, k, rows)
    if rules.loss == LOG_LOSS:
        longest = TRUSTED_STEP / rules.learning_rate
        return min(max(step, -longest), longest)

    step = quantile_of_errors(share, rows, share.sampled_weights, 0.5, False)
    if rules.loss == HUBER:
        pull = 0.0
        for row in rows:
            from_median = share.target[row] - share.scores[0, row] - step
            pull += weight_of(share.sampled_weights, row) * min(max(from_median, -limit), limit)
        step += pull / hessian
    return step * (hessian / (hessian + rules.l2))


@kernel
def _class_and_probability(share: Share, k: int, row: int) -> tuple[bool, float]:
    odds = share.scores[k, row]
    if len(share.scores) == 1:
        return share.labels[row] == 1, odds / (1 + odds)
    return share.labels[row] == k, odds / share.total_odds[row]


@kernel
def _line_search(share: Share, rules: Rules, k: int, rows: np.ndarray) -> float:
    """One Newton step on the leaf's log-loss, halved for as long as it would overshoot badly."""
    residuals, hessians = 0.0, 0.0
    for row in rows:
        is_class, probability = _class_and_probability(share, k, row)
        residual, hessian = _log_loss_derivatives(is_class, probability, len(share.scores))
        residuals += weight_of(share.sampled_weights, row) * residual
        hessians += weight_of(share.sampled_weights, row) * hessian
    change = rules.learning_rate * residuals / max(hessians + rules.l2, 1e-150)
    change = min(max(change, -LONGEST_STEP), LONGEST_STEP)
    while abs(change) > TRUSTED_STEP:
        rise = 0.0
        for row in rows:
            is_class, probability = _class_and_probability(share, k, row)
            rise_in_row = np.log1p(probability * np.expm1(change)) - is_class * change
            rise += weight_of(share.sampled_weights, row) * rise_in_row
        if rise < 0:
            break
        change /= 2
    return change / rules.learning_rate
