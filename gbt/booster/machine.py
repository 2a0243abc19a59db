"""Two processor instructions that numba has no words for. Each is given in Python first."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload


def add_pair(totals: np.ndarray, total: Any, pairs: np.ndarray, pair: Any) -> None:
    """Add two adjacent integers to two others at once."""
    totals[total] += pairs[pair]


def prefetch(array: np.ndarray, row: Any) -> None:
    """Start loading `array[row]`, which will be needed soon."""


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, width: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [builder.mul(builder.zext(index, ir.IntType(64)), width)])


@intrinsic
def _add_pair(_: Any, totals: Any, total: Any, pairs: Any, pair: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector, two = ir.VectorType(ir.IntType(64), 2), ir.IntType(64)(2)
        target, source = (
            builder.bitcast(
                _address(context, builder, signature.args[at], *values[at : at + 2], two),
                vector.as_pointer(),
            )
            for at in (0, 2)
        )
        result = builder.add(builder.load(target, align=8), builder.load(source, align=8))
        builder.store(result, target, align=8)

    return types.void(totals, total, pairs, pair), generate


@intrinsic
def _prefetch(_: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        width = builder.extract_value(
            context.make_array(array)(context, builder, values[0]).shape, 1
        )
        address = _address(context, builder, array, *values, width)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(
            function, [builder.bitcast(address, cgutils.voidptr_t), word(0), word(3), word(1)]
        )

    return types.void(array, row), generate


overload(add_pair, strict=False, inline="always")(
    lambda totals, total, pairs, pair: (
        lambda totals, total, pairs, pair: _add_pair(totals, total, pairs, pair)
    )
)
overload(prefetch, strict=False, inline="always")(
    lambda array, row: lambda array, row: _prefetch(array, row)
)
