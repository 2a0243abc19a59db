"""Threads that grow each tree together, each on its own share of the rows or of the features.

They wait for each other inside compiled code, on Python's own portable locks.
"""

import ctypes
import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from joblib import cpu_count
from numba import types

from gbt.booster.kernels.bins import Bins
from gbt.booster.kernels.compiler import kernel
from gbt.booster.kernels.workspace import Rules

#: A thread must have this many table cells to itself to repay the waiting, and this many
#: features if it does not have rows of its own.
CELLS_PER_THREAD = 5000
FEATURES_PER_THREAD = 6
#: Passing one bin to another core takes about as long as sending this many rows down a level.
ROWS_PER_BIN = 3
#: Most waits are shorter than falling asleep and waking up, so try this often first.
TRIES_BEFORE_SLEEPING = 2000
NAPS_BEFORE_DOUBT, NAPS_BETWEEN_TRIES = 3, 32
#: Threads meet at two places in turn, so that none can arrive twice before another has noticed.
SUMMED, SEARCHED = 0, 1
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


def division_of_work(most_threads: int, rules: Rules, bins: Bins) -> tuple[int, int]:
    """How many threads should grow each tree, and in how many parts they should take the rows.

    Threads that divide the rows must exchange their histograms at every split. Those that divide
    only the features need not, but each must send every row down the tree for itself.
    """
    n_searches = max(rules.max_leaves // 2, 1)
    exchanged, repeated = n_searches * bins.counts.sum(), rules.n_rows * math.log2(2 * n_searches)
    if not rules.steps_read_rows and ROWS_PER_BIN * exchanged < repeated:
        return most_threads, most_threads
    return max(1, min(most_threads, len(bins.counts) // FEATURES_PER_THREAD)), 1


@contextmanager
def threads(size: int) -> Iterator[Callable[[Callable[..., Any], Iterable[Any]], list[Any]]]:
    """Gives `each(function, items)`, which is `map` on `size` threads."""
    if size == 1:
        yield lambda function, items: list(map(function, items))
        return
    with ThreadPoolExecutor(size) as pool:
        yield lambda function, items: list(pool.map(function, items))


@contextmanager
def meeting_places(size: int) -> Iterator[np.ndarray]:
    """(place, from, to): held locks, which one thread lets go to tell another "I am here"."""
    locks = [_new_lock() for _ in range(2 * size * size)]
    for lock in locks:
        _hold_lock(lock, 1)
    try:
        yield np.array(locks, np.intp).reshape(2, size, size)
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
    """Return once every member of the team has got here."""
    for other in range(len(locks)):
        if other != member:
            _release(locks[member, other])
    for other in range(len(locks)):
        if other != member:
            _wait_for(locks[other, member], naps)
