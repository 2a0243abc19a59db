"""Weighted quantiles of the errors, which the absolute and Huber losses need."""

import numpy as np

from gbt.booster.compiling import kernel
from gbt.booster.state import Share, weight_of


@kernel
def quantile_of_errors(
    share: Share, rows: np.ndarray, row_weights: np.ndarray, quantile: float, absolute: bool
) -> float:
    """The smallest error with at least this share of the weight at or below it (quickselect)."""
    errors, weights = share.quantile_space[0], share.quantile_space[1]
    size, wanted = 0, 0.0
    for row in rows:
        error = share.target[row] - share.scores[0, row]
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
