"""The lessons' formulas, under the lessons' names. They take plain numbers, or arrays of them.

R and H are a leaf's sums of residuals and of hessians.
"""

from typing import TypeVar

import numpy as np

from gbt.booster.kernels.compiler import formula

Number = TypeVar("Number", float, np.ndarray)


@formula
def error_loss(error: float, limit: float) -> float:
    """The square, turning straight beyond `limit` as Huber's does. With a limit of 0, the size."""
    if limit == 0:
        return abs(error)
    return error**2 if limit == np.inf or abs(error) <= limit else limit * (2 * abs(error) - limit)


@formula
def residual(observed: Number, predicted: Number) -> Number:
    """The negative gradient: y − F for squared error, and y − p for log-loss."""
    return observed - predicted


@formula
def hessian(probability: Number, n_trees: int = 1) -> Number:
    """The curvature of log-loss. That of squared error is 1."""
    # With several trees a stage, each would overshoot if it ignored the others' steps.
    crowding = n_trees / max(n_trees - 1, 1)
    return crowding * probability * (1 - probability)


@formula
def leaf_step(R: Number, H: Number, l2: float) -> Number:
    """Newton's step, to the lowest point of the parabola that stands in for the leaf's loss."""
    return R / (H + l2)


@formula
def worth(R: Number, H: Number, l2: float) -> Number:
    """Twice what a leaf's step takes off the loss."""
    return R**2 / (H + l2)


@formula
def gain(
    R_left: Number, H_left: Number, R: float, H: float, l2: float, min_gain: float = 0.0
) -> Number:
    """What two leaves achieve beyond the one that they replace, less the price of a split.

    A split is made only if this is above zero.
    """
    R_right, H_right = R - R_left, H - H_left
    return worth(R_left, H_left, l2) + worth(R_right, H_right, l2) - worth(R, H, l2) - min_gain
