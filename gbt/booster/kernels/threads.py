"""Threads that grow each tree together, each on its own share of the rows or of the features.

They wait for each other inside compiled code, on Python's own portable locks.
"""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import types

from gbt.booster.kernels.compiler import kernel

type Each = Callable[[Callable[..., Any], Iterable[Any]], list[Any]]

#: Most waits are shorter than falling asleep and waking up, so try this often first.
TRIES_BEFORE_SLEEPING = 2000
NAPS_BEFORE_DOUBT, NAPS_BETWEEN_TRIES = 3, 32
#: Threads meet at two places in turn, so that none can arrive twice before another has noticed.
SUMMED, SEARCHED = 0, 1

_acquire = types.ExternalFunction("PyThread_acquire_lock", types.intc(types.intp, types.intc))
_release = types.ExternalFunction("PyThread_release_lock", types.void(types.intp))
_new_lock = ctypes.PYFUNCTYPE(ctypes.c_ssize_t)(("PyThread_allocate_lock", ctypes.pythonapi))
_hold_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)
_free_lock = ctypes.PYFUNCTYPE(None, ctypes.c_ssize_t)(("PyThread_free_lock", ctypes.pythonapi))


@contextmanager
def threads(size: int) -> Iterator[Each]:
    """Gives `each(function, items)`, which is `map` on `size` threads."""
    if size == 1:
        yield lambda function, items: list(map(function, items))
        return
    with ThreadPoolExecutor(size) as pool:
        yield lambda function, items: list(pool.map(function, items))


@contextmanager
def meeting_places(size: int) -> Iterator[np.ndarray]:
    """(place, round, member): held locks, which are let go to tell a member "we are here"."""
    n_rounds = (size - 1).bit_length()
    locks = [_new_lock() for _ in range(2 * n_rounds * size)]
    for lock in locks:
        _hold_lock(lock, 1)
    try:
        yield np.array(locks, np.intp).reshape(2, n_rounds, size)
    finally:
        for lock in locks:
            _free_lock(lock)


@kernel
def _wait_for(lock: int, naps: np.ndarray) -> None:
    # Naps in a row suggest a busy machine, where trying would keep the other thread off this
    # very core. Then try only now and then, to notice when that has passed.
    is_hopeful = naps[0] < NAPS_BEFORE_DOUBT or naps[0] % NAPS_BETWEEN_TRIES == 0
    for tries in range(TRIES_BEFORE_SLEEPING if is_hopeful else 1):
        if _acquire(lock, 0):
            naps[0] = 0 if tries else naps[0]
            return
    naps[0] += 1
    _acquire(lock, 1)


@kernel
def meet(locks: np.ndarray, member: int, naps: np.ndarray) -> None:
    """Return once every member of the team has got here.

    In each round a member tells one other, twice as far along as in the last. So the news of
    every arrival reaches all of 16 members in 4 rounds (Hensgen, Finkel and Manber, 1988).
    """
    for round_ in range(len(locks)):
        _release(locks[round_, (member + (1 << round_)) % locks.shape[1]])
        _wait_for(locks[round_, member], naps)
