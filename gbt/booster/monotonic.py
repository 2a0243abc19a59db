"""Make the score only rise, or only fall, with a feature.

Below a split on a rising feature, no leaf on the left may have a higher step than any leaf on the
right. So the split names a step between its two sides, which neither side's leaves may cross.
"""

import numpy as np

from gbt.booster.formulas import leaf_step
from gbt.booster.kernels.compiler import kernel
from gbt.booster.kernels.sums import Scale, hessian_of
from gbt.booster.trees import LEAF


@kernel
def _within(step: float, span: np.void) -> float:
    return min(max(step, span["lower"]), span["upper"])


@kernel
def _worth_lost(R: float, H: float, l2: float, span: np.void) -> float:
    step = leaf_step(R, H, l2)
    return (H + l2) * (step - _within(step, span)) ** 2


@kernel
def cost_of_bounds(
    R_left: float, H_left: float, R: float, H: float, l2: float, direction: int, span: np.void
) -> float:
    """What its node's bounds take off a split's gain. Infinite if the split goes the wrong way."""
    R_right, H_right = R - R_left, H - H_left
    left, right = leaf_step(R_left, H_left, l2), leaf_step(R_right, H_right, l2)
    rise = _within(right, span) - _within(left, span)
    if rise == 0 or rise * direction < 0:
        return np.inf
    in_children = _worth_lost(R_left, H_left, l2, span) + _worth_lost(R_right, H_right, l2, span)
    return in_children - _worth_lost(R, H, l2, span)


@kernel
def _direction_of(node: np.void, directions: np.ndarray) -> int:
    # Missing values have no place in the order, so a split that only sets them apart is free.
    return directions[node["feature"]] if node["threshold"] < np.inf else 0


@kernel
def _divide_bounds(span: np.void, low: np.void, high: np.void, border: float, binds: bool) -> None:
    low["lower"], low["upper"] = span["lower"], border if binds else span["upper"]
    high["lower"], high["upper"] = border if binds else span["lower"], span["upper"]


@kernel
def bound_children(
    node: np.void, span: np.void, spans: np.ndarray, directions: np.ndarray, l2: float, scale: Scale
) -> None:
    """While the tree grows, the border lies halfway between the two children's steps."""
    direction, border = _direction_of(node, directions), 0.0
    low, high = spans[node["left"] + (direction < 0)], spans[node["left"] + (direction >= 0)]
    for child in (low, high):
        R, H = float(child["total"][0]), float(hessian_of(child["total"][1], scale))
        border += _within(leaf_step(R, H, l2 * scale.hessian), span) / 2
    _divide_bounds(span, low, high, border, direction != 0)


@kernel
def shorten_steps(tree: np.ndarray, spans: np.ndarray, directions: np.ndarray) -> None:
    """Put in order steps that are not the ones the tree was grown for, such as medians.

    No step is lengthened or reversed, so one leaf of outliers cannot drag the others along.
    """
    for number in range(len(tree) - 1, 0, -1):  # First, the range of the steps below each node.
        node, span = tree[number], spans[number]
        span["lower"] = span["upper"] = node["value"]
        if node["feature"] != LEAF:
            left, right = spans[node["left"]], spans[node["left"] + 1]
            span["lower"] = min(left["lower"], right["lower"])
            span["upper"] = max(left["upper"], right["upper"])

    for number in range(len(tree)):
        node, span = tree[number], spans[number]
        if node["feature"] == LEAF:
            node["value"] = _within(node["value"], span)
            continue
        direction = _direction_of(node, directions)
        low, high = spans[node["left"] + (direction < 0)], spans[node["left"] + (direction >= 0)]
        start, end = min(low["upper"], high["lower"]), max(low["upper"], high["lower"])
        nearest_zero = min(max(0.0, start), end)
        _divide_bounds(span, low, high, _within(nearest_zero, span), direction != 0)
