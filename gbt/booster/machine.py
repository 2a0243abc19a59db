"""Three processor instructions that numba has no words for. Each is given in Python first."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

_PAIR = ir.VectorType(ir.IntType(64), 2)
_LANES = cgutils.int32_t(0), cgutils.int32_t(1)


def pair_at(array: np.ndarray, index: Any) -> tuple[Any, Any]:
    """Load two adjacent integers at once."""
    return tuple(array.reshape(-1, 2)[index])


def add_pair(array: np.ndarray, index: Any, pair: tuple[Any, Any]) -> None:
    """Add to two adjacent integers at once."""
    array.reshape(-1, 2)[index] += pair


def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, which will be needed soon."""


def _address_of_pair(context: Any, builder: Any, array: Any, values: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _PAIR.as_pointer()), [values[1]])


@intrinsic
def _pair_at(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pair = builder.load(_address_of_pair(context, builder, array, values), align=8)
        return cgutils.pack_array(builder, [builder.extract_element(pair, i) for i in _LANES])

    return types.UniTuple(types.int64, 2)(array, types.intp), generate


@intrinsic
def _add_pair(_: Any, array: Any, index: Any, pair: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address, added = _address_of_pair(context, builder, array, values), _PAIR(ir.Undefined)
        for lane, value in zip(_LANES, cgutils.unpack_tuple(builder, values[2]), strict=True):
            added = builder.insert_element(added, value, lane)
        builder.store(builder.add(builder.load(address, align=8), added), address, align=8)

    return types.void(array, types.intp, pair), generate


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


@overload(pair_at, strict=False, inline="always")
def _compiled_pair_at(array: Any, index: Any) -> Any:
    return lambda array, index: _pair_at(array, index)


@overload(add_pair, strict=False, inline="always")
def _compiled_add_pair(array: Any, index: Any, pair: Any) -> Any:
    return lambda array, index, pair: _add_pair(array, index, pair)


@overload(prefetch, strict=False, inline="always")
def _compiled_prefetch(array: Any, index: Any) -> Any:
    return lambda array, index: _prefetch(array, index)
