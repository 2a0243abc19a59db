"""Results kept for reuse, bounded in bytes: shared by everyone, or private to one visitor."""

import pickle
import threading
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import LRUCache, cached

from gbt import limits
from gbt.ui.runtime.visitor import visitor


def size_in_bytes(result: object) -> int:
    arrays: list[pickle.PickleBuffer] = []  # Counted where they lie, without a copy.
    rest = pickle.dumps(result, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(memoryview(array).nbytes for array in arrays)


def call_key(function: Callable[..., Any], *arguments: Hashable) -> tuple[Hashable, ...]:
    # A digest stands for its data set, so that keys do not keep tables alive.
    return function, *(getattr(argument, "digest", argument) for argument in arguments)


def _new_cache(megabytes: int) -> Callable[..., Any]:
    # The condition makes callers wait for a result that another thread is already computing.
    @cached(LRUCache(megabytes << 20, size_in_bytes), call_key, condition=threading.Condition())
    def call(function: Callable[..., Any], *arguments: Hashable) -> Any:
        return function(*arguments)

    return call


_shared = _new_cache(limits.SHARED_CACHE_MB)


def is_private(arguments: tuple[Hashable, ...]) -> bool:
    return any(getattr(argument, "private", False) for argument in arguments)


def _cache_for(arguments: tuple[Hashable, ...]) -> Any:
    if not is_private(arguments):
        return _shared
    work = visitor().work
    work.cache = work.cache or _new_cache(limits.VISITOR_CACHE_MB)
    return work.cache


def remember[Result](function: Callable[..., Result], *arguments: Hashable) -> Result:
    """`function(*arguments)`, computed once. Callers share the result and must not change it."""
    return _cache_for(arguments)(function, *arguments)


def remember_at_least[Result](
    function: Callable[..., Result], *arguments: Hashable, count: int
) -> Result:
    """`function(*arguments, count)`, or its result for a greater count if that is at hand."""
    call, start = _cache_for(arguments), call_key(function, *arguments)
    with call.cache_lock:
        at_hand = [key[-1] for key in call.cache if key[0] is function and key[:-1] == start]
    return call(function, *arguments, max([count, *at_hand]))
