"""Heavy work takes turns, so that it leaves the processor and the memory to everyone else."""

import bisect
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import streamlit as st
from joblib import cpu_count
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbt.data.errors import DataError
from gbt.ui.runtime import memory
from gbt.ui.runtime.visitor import is_answering, visitor

HALF_THE_CORES = max(cpu_count() // 2, 1)
#: Shorter work goes first, until the longer has waited this many times its own length.
PATIENCE = 10
#: Whatever is done to a table of this many cells is heavy.
MANY_CELLS = 500_000
POLL_SECONDS, NOTICE_SECONDS = 0.25, 4
TOO_BUSY = "The server is too busy to follow a control while it is held."


class Need(NamedTuple):
    """A rough guess at some work: enough to put it in order, and to keep room for it."""

    seconds: float
    n_bytes: int
    share: float = memory.FOR_WORK

    @classmethod
    def of_cells(cls, n_cells: int) -> Need | None:
        return cls(n_cells / 5e6, 32 * n_cells) if n_cells >= MANY_CELLS else None

    @classmethod
    def of_file(cls, content: bytes, share: float = memory.FOR_WORK) -> Need:
        return cls(len(content) / 4e6, 24 * len(content), share)


def cells_in(arguments: tuple) -> int:
    """Of the largest table that any of them is made from."""
    datasets = (getattr(argument, "dataset", argument) for argument in arguments)
    return max((getattr(dataset, "n_cells", 0) for dataset in datasets), default=0)


class Queue:
    def __init__(self, width: int) -> None:
        self._n_free = width
        self._waiting: list[tuple[float, int]] = []
        self._numbers = itertools.count()
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, need: Need, wait: Callable[[int], None]) -> Iterator[None]:
        """Until its turn, `wait` is often told its place, from 1. It may give up by raising."""
        release = self._enter(need, wait)
        try:
            yield
        finally:
            release()
            with self._changed:
                self._n_free += 1
                self._changed.notify_all()

    def _enter(self, need: Need, wait: Callable[[int], None]) -> Callable[[], None]:
        ticket = time.monotonic() + PATIENCE * need.seconds, next(self._numbers)
        with self._changed:
            bisect.insort(self._waiting, ticket)
        try:
            while True:
                with self._changed:
                    place = self._waiting.index(ticket) + 1
                    is_next = place <= self._n_free
                    if is_next and (release := memory.reserve(need.n_bytes, need.share)):
                        self._n_free -= 1
                        self._waiting.remove(ticket)
                        return release
                wait(place)
                with self._changed:
                    self._changed.wait(POLL_SECONDS)
        except BaseException:
            with self._changed:
                self._waiting.remove(ticket)
                self._changed.notify_all()
            raise


#: For work that is done in the server itself.
_HEAVY = Queue(HALF_THE_CORES)
_has_turn = ContextVar("has_turn", default=False)
has_turn = _has_turn.get


@contextmanager
def heavy(need: Need | None) -> Iterator[None]:
    """Waits for a turn, unless nothing is needed or this is part of work that has one."""
    if need is None or has_turn():
        yield
        return
    next_notice = time.monotonic() + 1

    def wait(place: int) -> None:
        nonlocal next_notice
        if is_answering() and visitor().is_trying:
            raise DataError(TOO_BUSY)
        if get_script_run_ctx(suppress_warning=True):
            visitor()  # Here Streamlit ends a run that is out of date.
            if time.monotonic() > next_notice:
                st.toast(f"Waiting: number {place} in the queue", duration=NOTICE_SECONDS)
                next_notice = time.monotonic() + NOTICE_SECONDS

    with _HEAVY.turn(need, wait):
        before = _has_turn.set(True)
        try:
            yield
        finally:
            _has_turn.reset(before)
