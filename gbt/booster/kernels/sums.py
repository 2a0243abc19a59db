"""Residuals, hessians and row counts as whole numbers, whose sums are exact in any order.

So every thread count gives the same model, and subtracting histograms leaves no rounding dust.
A row is a pair of integers that one instruction can add: its residual, and its hessian with a
count of one packed into the low bits.
"""

import math
from typing import NamedTuple

import numpy as np

from gbt.booster.kernels.compiler import inlined, kernel

# Adding this to a float leaves its nearest integer in the low bits: a conversion that vectorises.
_ROUNDER = 1.5 * 2**52
_ROUNDER_BITS = int(np.float64(_ROUNDER).view(np.int64))


class Scale(NamedTuple):
    """What the real numbers are multiplied by."""

    residual: float
    hessian: float
    count_bits: int


def largest_scale(weights: np.ndarray) -> Scale:
    """As fine as is safe when no residual or hessian exceeds one."""
    count_bits = len(weights).bit_length()
    total, heaviest = math.frexp(weights.sum())[1], math.frexp(weights.max())[1]
    residual = min(62 - total, 50 - heaviest)
    return Scale(2.0**residual, 2.0 ** min(62 - count_bits - total, residual), count_bits)


@kernel
def _rounded(number: float) -> np.int64:
    return np.float64(number + _ROUNDER).view(np.int64) - _ROUNDER_BITS


@inlined
def store(pairs: np.ndarray, row: int, r: float, h: float, weight: float, scale: Scale) -> None:
    """Make a row's residual and hessian its pair."""
    pairs[2 * row] = _rounded(weight * r * scale.residual)
    pairs[2 * row + 1] = (_rounded(weight * h * scale.hessian) << scale.count_bits) + (weight > 0)


@kernel
def keep_light_rows(pairs: np.ndarray, scale: Scale) -> None:
    """Beside very heavy rows a hessian can round to nothing, and no leaf could then be made."""
    for row in range(len(pairs) // 2):
        pairs[2 * row + 1] += (pairs[2 * row + 1] == 1) << scale.count_bits


@kernel
def hessian_of(packed: int, scale: Scale) -> np.uint64:
    return np.uint64(packed) >> np.uint64(scale.count_bits)


@kernel
def count_of(packed: int, scale: Scale) -> int:
    return packed & ((1 << scale.count_bits) - 1)
