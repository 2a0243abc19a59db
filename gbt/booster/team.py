"""Threads that grow each tree together, each on its own share of the rows.

They wait for each other inside compiled code, on Python's own portable locks.
"""

import ctypes
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from joblib import cpu_count
from numba import types

from gbt.booster.compiling import kernel

#: A thread must have this many table cells to itself to repay the waiting.
CELLS_PER_THREAD = 5000
#: Most waits are shorter than falling asleep and waking up, so try this often first.
TRIES_BEFORE_SLEEPING = 2000
_CORES = cpu_count()

_acquire = types.ExternalFunction("PyThread_acquire_lock", types.intc(types.intp, types.intc))
_release = types.ExternalFunction("PyThread_release_lock", types.void(types.intp))
_new_lock = ctypes.PYFUNCTYPE(ctypes.c_ssize_t)(("PyThread_allocate_lock", ctypes.pythonapi))
_hold_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)
_free_lock = ctypes.PYFUNCTYPE(None, ctypes.c_ssize_t)(("PyThread_free_lock", ctypes.pythonapi))


def team_size(n_jobs: int | None, n_cells: int) -> int:
    # joblib sets this in its workers, so that a parallel search does not oversubscribe the cores.
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    most = n_jobs or (int(allowed) if allowed.isdecimal() else _CORES)
    most += _CORES + 1 if most < 0 else 0  # As in scikit-learn, -1 is all cores.
    return max(1, min(most, _CORES, n_cells // CELLS_PER_THREAD))


@contextmanager
def threads(size: int) -> Iterator[Callable[[Callable[..., Any], Iterable[Any]], list[Any]]]:
    """Gives `each(function, items)`, which is `map` on `size` threads."""
    if size == 1:
        yield lambda function, items: list(map(function, items))
        return
    with ThreadPoolExecutor(size) as pool:
        yield lambda function, items: list(pool.map(function, items))


@contextmanager
def meeting_place(size: int) -> Iterator[np.ndarray]:
    """Two held locks for each thread but the first: one says "I am here", the other "go on"."""
    locks = [_new_lock() for _ in range(2 * (size - 1))]
    for lock in locks:
        _hold_lock(lock, 1)
    try:
        yield np.array(locks, np.intp).reshape(-1, 2)
    finally:
        for lock in locks:
            _free_lock(lock)


@kernel
def _wait_for(lock: int) -> None:
    for _ in range(TRIES_BEFORE_SLEEPING):
        if _acquire(lock, 0):
            return
    _acquire(lock, 1)


@kernel
def meet(locks: np.ndarray, member: int) -> None:
    """Return once every member of the team has got here."""
    if member > 0:
        _release(locks[member - 1, 0])
        _wait_for(locks[member - 1, 1])
        return
    for other in range(len(locks)):
        _wait_for(locks[other, 0])
    for other in range(len(locks)):
        _release(locks[other, 1])
