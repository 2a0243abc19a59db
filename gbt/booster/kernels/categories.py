"""Splitting a feature's categories into two groups, without being fooled by having many."""

import numpy as np

from gbt.booster.kernels.compiler import inlined, kernel
from gbt.booster.kernels.sums import Scale, hessian_of
from gbt.booster.kernels.workspace import Cuts, Residuals, Rules, Team, weight_of

#: Up to this many, categories gain no more by chance than a numeric feature's thresholds do.
FREE_CATEGORIES = 8
#: Of the noise's variance, what one more category gains: 2/π if it has many rows, 1 if only one.
CHANCE_SHARE = 0.8


@kernel
def measure_noise(residuals: Residuals, rules: Rules, team: Team) -> None:
    """Sum this thread's squared residuals and hessians, if `gain_by_chance` will need them."""
    if not rules.has_many_categories:
        return
    squares, packed, per_unit = 0, 0, 1 / rules.scale.residual
    for row in range(len(residuals.pairs) // 2):
        residual, weight = residuals.pairs[2 * row], weight_of(residuals.weights, row)
        squares += int(residual * per_unit * residual / weight)
        packed += residuals.pairs[2 * row + 1]
    team.noise[team.member, 0], team.noise[team.member, 1] = squares, packed


@inlined
def gain_by_chance(team: Team, n_categories: int, rules: Rules) -> float:
    """What a meaningless feature would gain, by sending each category where its noise points.

    This is for rows that weigh one.
    """
    if n_categories <= rules.free_categories:
        return 0.0
    squares, packed = 0, 0
    for part in range(team.n_parts):
        squares, packed = squares + team.noise[part, 0], packed + team.noise[part, 1]
    variance = squares * rules.scale.residual / (hessian_of(packed, rules.scale) + 1)
    return CHANCE_SHARE * (n_categories - rules.free_categories) * variance


@kernel
def sort_categories(cuts: Cuts, size: int, smoothing: float, scale: Scale) -> None:
    """Once categories are in order of mean residual, the best subset is a cut (Fisher, 1958)."""
    bins, residuals, packed, means = cuts
    for i in range(size - 1, 0, -1):
        residuals[i] -= residuals[i - 1]
        packed[i] -= packed[i - 1]
        means[i] = residuals[i] / (hessian_of(packed[i], scale) + smoothing * scale.hessian + 1)
    for gap in (40, 13, 4, 1):  # Shell's sort, which needs no memory. Equal means keep their order.
        for i in range(1 + gap, size):
            mean, bin_, residual, pair = means[i], bins[i], residuals[i], packed[i]
            at = i
            while at > gap and (means[at - gap], bins[at - gap]) > (mean, bin_):
                means[at], bins[at] = means[at - gap], bins[at - gap]
                residuals[at], packed[at] = residuals[at - gap], packed[at - gap]
                at -= gap
            means[at], bins[at], residuals[at], packed[at] = mean, bin_, residual, pair
    for i in range(1, size):
        residuals[i] += residuals[i - 1]
        packed[i] += packed[i - 1]


@kernel
def mark_left_categories(bins: np.ndarray, cut: int, split: np.void) -> None:
    # Categories that this node has not seen go where missing values go.
    bits = split["left_categories"]
    for byte in range(len(bits)):
        bits[byte] = 255 if split["missing_left"] else 0
    for i in range(1, len(bins)):
        category = bins[i] - 1
        if (i <= cut) != split["missing_left"]:
            bits[category >> 3] ^= 1 << (category & 7)
