"""Two processor instructions that numba has no words for. Each is given in Python first."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload


def add_pair(array: np.ndarray, pair: Any, first: Any, second: Any) -> None:
    """Add to two adjacent integers at once."""
    array.reshape(-1, 2)[pair] += first, second


def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, which will be needed soon."""


@intrinsic
def _add_pair(_: Any, array: Any, pair: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        kind = ir.VectorType(ir.IntType(64), 2)
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.gep(builder.bitcast(data, kind.as_pointer()), [values[1]])
        pair = kind(ir.Undefined)
        for lane, value in enumerate(values[2:]):
            pair = builder.insert_element(pair, value, cgutils.int32_t(lane))
        builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)

    return types.void(array, types.intp, first, second), generate


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # Read, keep near, data.

    return types.void(array, types.intp), generate


@overload(add_pair, strict=False, inline="always")
def _compiled_add_pair(array: Any, pair: Any, first: Any, second: Any) -> Any:
    return lambda array, pair, first, second: _add_pair(array, pair, first, second)


@overload(prefetch, strict=False, inline="always")
def _compiled_prefetch(array: Any, index: Any) -> Any:
    return lambda array, index: _prefetch(array, index)
