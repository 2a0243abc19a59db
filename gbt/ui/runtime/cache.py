"""Results kept for reuse: shared by everyone, or private to one visitor, within one bound."""

import io
import pickle
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

from gbt.ui.runtime import memory
from gbt.ui.runtime.turns import Need, cells_in, has_turn, heavy
from gbt.ui.runtime.visitor import visitor
from gbt.ui.runtime.work import Shelf

CAPACITY = memory.BUDGET // 6

_shared = Shelf()
#: The size of every result on any shelf, the least recently used first.
_sizes: OrderedDict[tuple[weakref.ref[Shelf], Hashable], int] = OrderedDict()
_n_bytes = 0
_lock = threading.Lock()


def size_in_bytes(result: object, arguments: tuple = ()) -> int:
    """Without the arguments and their tables, which are there anyway."""
    given = {id(each) for one in arguments for each in (one, getattr(one, "dataset", one))}
    arrays: list[pickle.PickleBuffer] = []  # Counted where they lie, without a copy.

    class Measure(pickle.Pickler):
        def reducer_override(self, part: object) -> Any:
            return (tuple, ()) if id(part) in given else NotImplemented

    Measure(rest := io.BytesIO(), protocol=5, buffer_callback=arrays.append).dump(result)
    return rest.tell() + sum(memoryview(array).nbytes for array in arrays)


def call_key(function: Callable[..., Any], *arguments: Hashable) -> tuple[Hashable, ...]:
    # A digest stands for its data set, so that keys do not keep tables alive.
    return function, *(getattr(argument, "digest", argument) for argument in arguments)


def is_private(arguments: tuple[Hashable, ...]) -> bool:
    return any(getattr(argument, "private", False) for argument in arguments)


def remember[Result](function: Callable[..., Result], *arguments: Hashable) -> Result:
    """`function(*arguments)`, computed once. Callers share the result and must not change it."""
    return _kept(function, arguments, ())


def remember_at_least[Result](
    function: Callable[..., Result], *arguments: Hashable, count: int
) -> Result:
    """`function(*arguments, count)`, or its result for a greater count if that is at hand."""
    return _kept(function, arguments, (count,))


def _kept(function: Callable[..., Any], arguments: tuple, count: tuple[int, ...]) -> Any:
    shelf = visitor().work.shelf if is_private(arguments) else _shared
    key, done = call_key(function, *arguments), threading.Event()
    while True:
        with _lock:
            if (found := shelf.results.get(key)) and found[0] >= count:
                _sizes.move_to_end((weakref.ref(shelf), key))
                return found[1]
            under_way = shelf.under_way.setdefault(key, done)
        # Whoever is computing it may be waiting for the very turn that this caller has.
        if under_way is done or has_turn():
            break
        under_way.wait()
    try:
        with heavy(Need.of_cells(cells_in(arguments))):
            result = function(*arguments, *count)
        _keep(shelf, key, (count, result), size_in_bytes(result, arguments))
        return result
    finally:
        if under_way is done:
            del shelf.under_way[key]
            done.set()


def _keep(shelf: Shelf, key: Hashable, found: tuple[tuple[int, ...], Any], size: int) -> None:
    global _n_bytes
    if size > CAPACITY:
        return
    with _lock:
        _n_bytes += size - _sizes.pop(place := (weakref.ref(shelf), key), 0)
        shelf.results[key], _sizes[place] = found, size
    let_go(_n_bytes - CAPACITY)


def let_go(n_bytes: int) -> int:
    """Drops the least recently used results, and says how many bytes they had."""
    global _n_bytes
    freed = 0
    with _lock:
        while _sizes and freed < n_bytes:
            (owner, key), size = _sizes.popitem(last=False)
            freed += size
            if shelf := owner():
                del shelf.results[key]
        _n_bytes -= freed
    return freed


memory.SPARE.append(let_go)
