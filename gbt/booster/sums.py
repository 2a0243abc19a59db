"""Gradients, hessians and row counts as whole numbers, whose sums are exact in any order.

So every thread count gives the same model, and subtracting histograms leaves no rounding dust.
A row is a pair of integers that one instruction can add: its negative gradient (the residual),
and its hessian with a count of one packed into the low bits.
"""

import math
from typing import NamedTuple

import numpy as np

from gbt.booster.compiling import kernel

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


@kernel
def as_pair(
    residual: float, hessian: float, weight: float, scale: Scale
) -> tuple[np.int64, np.int64]:
    packed = _rounded(weight * hessian * scale.hessian) << scale.count_bits
    return _rounded(weight * residual * scale.residual), packed + (weight > 0)


@kernel
def hessian_of(packed: int, scale: Scale) -> np.uint64:
    return np.uint64(packed) >> np.uint64(scale.count_bits)


@kernel
def count_of(packed: int, scale: Scale) -> int:
    return packed & ((1 << scale.count_bits) - 1)
