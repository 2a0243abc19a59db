"""Two processor instructions that numba has no words for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

_PAIR = ir.VectorType(ir.IntType(64), 2)


def _compiled_as(instruction: Any) -> Any:
    """The Python version is what runs under NUMBA_DISABLE_JIT."""
    return lambda in_python: in_python if config.DISABLE_JIT else intrinsic(instruction)


def _add_pair(_: Any, array: Any, index: Any, pair: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        data, added = context.make_array(array)(context, builder, values[0]).data, _PAIR(None)
        address = builder.gep(builder.bitcast(data, _PAIR.as_pointer()), [values[1]])
        for lane, value in enumerate(cgutils.unpack_tuple(builder, values[2])):
            added = builder.insert_element(added, value, cgutils.int32_t(lane))
        builder.store(builder.add(builder.load(address, align=8), added), address, align=8)

    return types.void(array, types.intp, pair), generate


@_compiled_as(_add_pair)
def add_pair(array: np.ndarray, index: Any, pair: tuple[Any, Any]) -> None:
    """Add to two adjacent integers at once."""
    array.reshape(-1, 2)[index] += pair


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # Read, keep near, data.

    return types.void(array, types.intp), generate


@_compiled_as(_prefetch)
def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, which will be needed soon."""
