"""Each loss gives a baseline, a residual and hessian for every row, and a step for every leaf.

The residual is the negative gradient of the loss with respect to the row's score.
"""

import numpy as np

from gbt.booster.compiling import kernel
from gbt.booster.quantiles import quantile_of_errors
from gbt.booster.state import Rules, Share
from gbt.booster.sums import as_pair, hessian_of

LOG_LOSS, SQUARED_ERROR, ABSOLUTE_ERROR, HUBER = range(4)
REGRESSION_LOSSES = {
    "squared_error": SQUARED_ERROR,
    "absolute_error": ABSOLUTE_ERROR,
    "huber": HUBER,
}
#: These need quantiles of all rows' errors, so their rows cannot be shared among threads.
SINGLE_THREADED = (ABSOLUTE_ERROR, HUBER)

#: Newton's step for log-loss is taken on trust while it moves a score by less than this.
TRUSTED_STEP = 4.0
LONGEST_STEP = 30.0
LARGEST_ODDS = 1e300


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
        rows = share.rows[: len(share.target)]
        return quantile_of_errors(share, rows, share.weights, rules.huber_quantile, True)
    return rules.largest_residual if rules.loss == SQUARED_ERROR else 1.0


@kernel
def _log_loss_derivatives(is_class: bool, probability: float, n_trees: int) -> tuple[float, float]:
    # With several trees a stage, each would overshoot if it ignored the others' steps.
    crowding = n_trees / max(n_trees - 1, 1)
    return is_class - probability, crowding * probability * (1 - probability)


@kernel
def fill_derivatives(share: Share, rules: Rules, k: int, limit: float) -> None:
    """Store each row's residual, in units of `limit`, and its hessian, for class `k`'s tree."""
    scores, target, weights = share.scores[k], share.target, share.sampled_weights
    pairs, n_trees, scale = share.derivatives, len(share.scores), rules.scale
    if rules.loss == LOG_LOSS:
        # A hessian of one makes the tree a least-squares fit to the residuals.
        second_order = rules.newton and not rules.exact
        label = k if n_trees > 1 else 1
        for row in range(len(target)):
            total = share.total_odds[row] if n_trees > 1 else 1 + scores[row]
            residual, hessian = _log_loss_derivatives(
                target[row] == label, scores[row] / total, n_trees
            )
            pair = as_pair(residual, hessian if second_order else 1.0, weights[row], scale)
            pairs[2 * row], pairs[2 * row + 1] = pair
    else:
        per_limit = 1 / max(limit, 1e-300)
        for row in range(len(target)):
            error = target[row] - scores[row]
            if rules.loss == ABSOLUTE_ERROR:
                residual = 1.0 if error > 0 else -1.0
            else:
                residual = min(max(error, -limit), limit) * per_limit
            pairs[2 * row], pairs[2 * row + 1] = as_pair(residual, 1.0, weights[row], scale)


@kernel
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
            pull += share.sampled_weights[row] * min(max(from_median, -limit), limit)
        step += pull / hessian
    return step * (hessian / (hessian + rules.l2))


@kernel
def _class_and_probability(share: Share, k: int, row: int) -> tuple[bool, float]:
    odds = share.scores[k, row]
    if len(share.scores) == 1:
        return share.target[row] == 1, odds / (1 + odds)
    return share.target[row] == k, odds / share.total_odds[row]


@kernel
def _line_search(share: Share, rules: Rules, k: int, rows: np.ndarray) -> float:
    """One Newton step on the leaf's log-loss, halved for as long as it would overshoot badly."""
    residuals, hessians = 0.0, 0.0
    for row in rows:
        is_class, probability = _class_and_probability(share, k, row)
        residual, hessian = _log_loss_derivatives(is_class, probability, len(share.scores))
        residuals += share.sampled_weights[row] * residual
        hessians += share.sampled_weights[row] * hessian
    change = rules.learning_rate * residuals / max(hessians + rules.l2, 1e-150)
    change = min(max(change, -LONGEST_STEP), LONGEST_STEP)
    while abs(change) > TRUSTED_STEP:
        rise = 0.0
        for row in rows:
            is_class, probability = _class_and_probability(share, k, row)
            rise_in_row = np.log1p(probability * np.expm1(change)) - is_class * change
            rise += share.sampled_weights[row] * rise_in_row
        if rise < 0:
            break
        change /= 2
    return change / rules.learning_rate


@kernel
def times(odds: float, factor: float) -> float:
    """Adding to a score multiplies its odds, which spares an `exp` for every row and stage."""
    return min(max(odds * factor, 1 / LARGEST_ODDS), LARGEST_ODDS)


@kernel
def add_to_scores(scores: np.ndarray, rows: np.ndarray, change: float, loss: int) -> None:
    factor = np.exp(change)
    for i in range(len(rows)):
        score = scores[rows[i]]
        scores[rows[i]] = times(score, factor) if loss == LOG_LOSS else score + change
