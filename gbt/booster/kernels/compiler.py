"""How the hot loops are compiled."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

# Kernels allocate nothing, so they can do without reference counting (_nrt), which would
# otherwise cost more than the work in a small node.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))

#: Given a plain 0 or 1, a kernel is compiled once more for just that value, which can take seconds.
ZERO: Any = np.int64(0)
ONE: Any = np.int64(1)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a kernel into its callers: it sees their constants, and no argument is copied."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def fused[Function: Callable[..., Any]](function: Function) -> Function:
    """An inlined kernel in which a × b + c may be one instruction, and so round differently."""
    options = {**_OPTIONS, "fastmath": {"contract"}}
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **options)(function)


def formula[Function: Callable[..., Any]](function: Function) -> Function:
    """Leave a function as it is for Python, and compile it into the kernels that call it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def entry_point[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk with all the kernels it calls."""
    # numba notices changes to the function's own file only, so name the cache after them all.
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES).hexdigest()[:12]
    with contextlib.suppress(RuntimeError):  # Raised where no folder is writable.
        return numba.njit(cache=True, no_cpython_wrapper=False, **_OPTIONS)(function)
    return numba.njit(no_cpython_wrapper=False, **_OPTIONS)(function)
