"""Results kept for reuse, bounded in bytes: shared by everyone, or private to one visitor."""

import pickle
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from gbt import limits
from gbt.ui.runtime.visitor import visitor

Result = TypeVar("Result")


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


def remember(function: Callable[..., Result], *arguments: Hashable) -> Result:
    """`function(*arguments)`, computed once. Callers share the result and must not change it."""
    if not is_private(arguments):
        return _shared(function, *arguments)
    work = visitor().work
    cache = work.cache = work.cache or _new_cache(limits.VISITOR_CACHE_MB)
    return cache(function, *arguments)
