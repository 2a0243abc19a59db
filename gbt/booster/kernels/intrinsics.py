"""Three processor instructions that numba has no words for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

_PAIR, _WORD = ir.VectorType(ir.IntType(64), 2), cgutils.int32_t


def _compiled_as(emit: Any, result: Any) -> Any:
    """Kernels run `emit(builder, data, index, ...)`; the Python runs under NUMBA_DISABLE_JIT."""

    def typed(_: Any, array: Any, index: Any, pair: Any = None) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            data = context.make_array(array)(context, builder, values[0]).data
            return emit(builder, data, *values[1:])

        return result(array, types.intp, types.none if pair is None else pair), generate

    return lambda in_python: in_python if config.DISABLE_JIT else intrinsic(typed)


def _pair_at(builder: Any, data: Any, index: Any, _: Any) -> Any:
    pair = builder.load(builder.gep(builder.bitcast(data, _PAIR.as_pointer()), [index]), align=8)
    return cgutils.pack_array(builder, [builder.extract_element(pair, _WORD(i)) for i in (0, 1)])


def _add_pair(builder: Any, data: Any, index: Any, pair: Any) -> None:
    address, added = builder.gep(builder.bitcast(data, _PAIR.as_pointer()), [index]), _PAIR(None)
    for lane, value in enumerate(cgutils.unpack_tuple(builder, pair)):
        added = builder.insert_element(added, value, _WORD(lane))
    builder.store(builder.add(builder.load(address, align=8), added), address, align=8)


def _prefetch(builder: Any, data: Any, index: Any, _: Any) -> None:
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _WORD, _WORD, _WORD])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _WORD(0), _WORD(3), _WORD(1)])  # Read, keep near, data.


@_compiled_as(_pair_at, types.UniTuple(types.int64, 2))
def pair_at(array: np.ndarray, index: Any) -> tuple[Any, Any]:
    """Load two adjacent integers at once."""
    return tuple(array.reshape(-1, 2)[index])


@_compiled_as(_add_pair, types.void)
def add_pair(array: np.ndarray, index: Any, pair: tuple[Any, Any]) -> None:
    """Add to two adjacent integers at once."""
    array.reshape(-1, 2)[index] += pair


@_compiled_as(_prefetch, types.void)
def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, which will be needed soon."""
