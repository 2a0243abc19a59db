"""A few instructions, to the processor and to the compiler, that numba has no words for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

PAIR_BYTES = 16
_PAIR, _WORD = ir.VectorType(ir.IntType(64), 2), cgutils.int32_t


def _compiled_as(emit: Any, result: Any) -> Any:
    """Kernels run `emit(builder, data, index, ...)`; the Python runs under NUMBA_DISABLE_JIT."""

    def typed(_: Any, array: Any, index: Any, pair: Any = None) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            data = context.make_array(array)(context, builder, values[0]).data
            return emit(builder, data, *values[1:])

        return result(array, types.intp, types.none if pair is None else pair), generate

    return lambda in_python: in_python if config.DISABLE_JIT else intrinsic(typed)


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), _PAIR.as_pointer())


def _vector(builder: Any, pair: Any) -> Any:
    vector = _PAIR(None)
    for lane, value in enumerate(cgutils.unpack_tuple(builder, pair)):
        vector = builder.insert_element(vector, value, _WORD(lane))
    return vector


def _pair_at(builder: Any, data: Any, index: Any, _: Any) -> Any:
    pair = builder.load(_address(builder, data, index), align=1)
    return cgutils.pack_array(builder, [builder.extract_element(pair, _WORD(i)) for i in (0, 1)])


def _put_pair(builder: Any, data: Any, index: Any, pair: Any) -> None:
    builder.store(_vector(builder, pair), _address(builder, data, index), align=1)


def _add_pair(builder: Any, data: Any, index: Any, pair: Any) -> None:
    address, added = (
        builder.gep(builder.bitcast(data, _PAIR.as_pointer()), [index]),
        _vector(builder, pair),
    )
    builder.store(builder.add(builder.load(address, align=8), added), address, align=8)


def _prefetch(builder: Any, data: Any, index: Any, _: Any) -> None:
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _WORD, _WORD, _WORD])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _WORD(0), _WORD(3), _WORD(1)])  # Read, keep near, data.


@_compiled_as(_pair_at, types.UniTuple(types.int64, 2))
def pair_at(array: np.ndarray, index: Any) -> tuple[Any, Any]:
    """Load the 16 bytes from `array[index]` on, as two integers."""
    first, second = np.frombuffer(array[index:], np.int64, 2)
    return first, second


@_compiled_as(_put_pair, types.void)
def put_pair(array: np.ndarray, index: Any, pair: tuple[Any, Any]) -> None:
    """Store them again."""
    np.frombuffer(array[index:], np.int64, 2)[:] = pair


@_compiled_as(_add_pair, types.void)
def add_pair(array: np.ndarray, index: Any, pair: tuple[Any, Any]) -> None:
    """Add to both integers of the `index`th pair at once."""
    array.reshape(-1, 2)[index] += pair


@_compiled_as(_prefetch, types.void)
def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, which will be needed soon."""


def _keep_apart(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> None:
        builder.function.attributes.discard("alwaysinline")  # Inherited from an inlined caller.
        builder.function.attributes.add("noinline")

    return types.void(), generate


#: Called in a kernel, keeps it out of its callers' code, so that its loop has all the registers.
keep_apart: Any = (lambda: None) if config.DISABLE_JIT else intrinsic(_keep_apart)
