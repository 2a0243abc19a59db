"""One budget for the memory of the server and its workers, measured rather than added up.

Work that would pass it waits for other work to end, and is refused if that leaves no room either.
Only what can be had again is ever dropped.
"""

import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil
import pyarrow as pa
from cachetools.func import ttl_cache

from gbt import limits
from gbt.data.errors import DataError

BUDGET = limits.MEMORY_MB << 20
#: The shares of the budget up to which each is let in. Tables stop first, so that those who have
#: one can still work on it, and then slow work, so that everyone else can go on playing.
FOR_TABLES, FOR_WORK, FOR_PICTURES = 0.78, 0.88, 0.93
#: Estimates are generous, and must not keep the largest table out of an empty server.
LARGEST_NEED = 0.25

#: Each is asked in turn to let go of some bytes that can be had again, and says how many it did.
SPARE: list[Callable[[int], int]] = []

_SERVER = psutil.Process()
_lock = threading.RLock()
_reserved = 0


class ServerFullError(DataError):
    def __init__(self) -> None:
        super().__init__(
            "The server has no memory to spare for this just now. Your work is safe: try again "
            "in a few minutes, or with less data or fewer trees."
        )


@ttl_cache(ttl=0.5)
def _used_by_workers() -> int:
    total = 0
    for worker in _SERVER.children(recursive=True):
        with suppress(psutil.Error):
            # Forked workers share most of their pages, and pss counts those once.
            total += getattr(sizes := worker.memory_full_info(), "pss", sizes.rss)
    return total


def used() -> int:
    return _SERVER.memory_info().rss + _used_by_workers()


def give_back() -> None:
    """Allocators hold on to what has been freed until they are told."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).malloc_trim(0)


def has_room(n_bytes: int, share: float) -> bool:
    """Whether that many more bytes fit in this share of the budget, if need be after clearing."""

    def lack() -> int:
        return used() + n_bytes - int(share * BUDGET)

    if lack() <= 0:
        return True
    with _lock:
        give_back()
        for let_go in SPARE:
            # A little more than is lacking, so that this is seldom needed.
            while lack() > 0 and let_go(lack() + BUDGET // 50):
                give_back()
        return lack() <= 0


def check_room(n_bytes: int) -> None:
    """For something quick, which has no need to queue."""
    if not has_room(n_bytes, FOR_PICTURES):
        raise ServerFullError


def reserve(n_bytes: int, share: float) -> Callable[[], None] | None:
    """What releases the bytes again; or None, if they must wait for others to be released."""
    global _reserved
    n_bytes = min(n_bytes, int(LARGEST_NEED * BUDGET))

    def release() -> None:
        global _reserved
        with _lock:
            _reserved -= n_bytes
        _used_by_workers.cache_clear()

    with _lock:
        if has_room(_reserved + n_bytes, share):
            _reserved += n_bytes
            return release
        if not _reserved:
            raise ServerFullError
        return None
