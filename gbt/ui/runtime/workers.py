"""Slow work, queued and then run in low-priority processes that can be killed.

A process for each job is the only way to stop libsvm, and it gives all its memory back.
"""

import importlib
import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from gbt import limits
from gbt.data.errors import DataError
from gbt.experiments.progress import Progress
from gbt.ui.runtime import memory
from gbt.ui.runtime.turns import Need, Queue, cells_in

type Steps[Result] = Callable[..., Iterable[Progress | Result]]
POLL_SECONDS = 0.1
#: A job that can wait queues as if it were this much longer.
YIELDING_SECONDS = 6
PRELOAD = "gbt.ui.runtime.preload"

# A fork server has imported everything already, so a job starts in milliseconds.
_can_fork = "forkserver" in multiprocessing.get_all_start_methods()
_processes: Any = multiprocessing.get_context("forkserver" if _can_fork else "spawn")
_processes.set_forkserver_preload([PRELOAD])
#: Without one, as on Windows, a process takes seconds to start, so one is kept ready.
_ready: list[tuple[Any, Connection]] = []

#: Two queues, so that a picture's short job never waits behind someone's long search.
SHORT_JOBS = Queue(1)
LONG_JOBS = Queue(limits.WORKERS)


def _new_process() -> tuple[Any, Connection]:
    ours, theirs = _processes.Pipe()
    process = _processes.Process(target=_serve, args=(theirs,), daemon=True)
    with theirs:
        process.start()
    return process, ours


@contextmanager
def _process() -> Iterator[Connection]:
    try:
        process, pipe = _ready.pop()
    except IndexError:
        process, pipe = _new_process()
    is_reusable = False
    try:
        yield pipe
        is_reusable = not _can_fork and not _ready
    finally:
        if is_reusable:
            _ready.append((process, pipe))
        else:
            process.kill()
            process.join()
            pipe.close()
        if not _can_fork and not _ready:
            _ready.append(_new_process())


def get_ready() -> None:
    """Do the workers' imports now, so that the first job does not wait for them."""
    with _process():
        pass


class Worker:
    """Runs `steps(*arguments)` when its turn comes, and holds the latest of what that yields."""

    def __init__(
        self,
        steps: Steps[Any],
        arguments: tuple[Hashable, ...],
        queue: Queue,
        can_wait: bool = False,
    ) -> None:
        self.progress: Progress | None = None
        self.result: Any = None
        self.error: str | None = None
        #: Its place in the queue, from 1; 0 once it has started.
        self.place = 0
        self.finished = threading.Event()
        self.cancelled = threading.Event()
        n_cells = cells_in(arguments)
        need = Need(n_cells / 1e5 + YIELDING_SECONDS * can_wait, (60 << 20) + 64 * n_cells)
        work = steps, arguments, queue, need
        threading.Thread(target=self._run, args=work, daemon=True).start()

    def _wait(self, place: int) -> None:
        self.place = place
        if self.cancelled.is_set():
            raise CancelledError

    def _run(
        self, steps: Steps[Any], arguments: tuple[Hashable, ...], queue: Queue, need: Need
    ) -> None:
        try:
            with suppress(CancelledError), queue.turn(need, self._wait):
                for update in _updates(steps, arguments, lambda: self._wait(0)):
                    if isinstance(update, Progress):
                        self.progress = update
                    else:
                        self.result = update
        except DataError as refusal:
            self.error = str(refusal)
        finally:
            self.finished.set()


def apart[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """`function(*arguments)` in a worker, for a caller who has had to queue already."""
    (result,) = _updates(_once, (function, *arguments), lambda: None)
    return result


def _once(function: Callable[..., Any], *arguments: object) -> Iterator[Any]:
    yield function(*arguments)


def _updates(steps: Steps[Any], arguments: tuple, check: Callable[[], None]) -> Iterator[Any]:
    """What the steps yield in a worker. `check` is called often, and may end it by raising."""
    deadline, is_update = time.monotonic() + limits.JOB_SECONDS, True
    check()
    try:
        with _process() as pipe:
            pipe.send((steps, arguments))
            while is_update:
                check()
                memory.check_room(0)
                if time.monotonic() > deadline:
                    limit = f"{limits.JOB_SECONDS} s"
                    raise DataError(f"This ran past the limit of {limit}. Ask for less.")
                if pipe.poll(POLL_SECONDS):
                    is_update, content = pipe.recv()
                    if is_update:
                        yield content
    except EOFError, OSError:
        logging.exception("A worker ended before its job did")
        content = "The work was stopped, perhaps for lack of memory. Please try again."
    if content:
        raise DataError(content)


def _serve(pipe: Connection) -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    importlib.import_module(PRELOAD)
    with suppress(EOFError):  # The server has gone.
        while True:
            pipe.send((False, _error_of(pipe, *pipe.recv())))


def _error_of(pipe: Connection, steps: Steps[Any], arguments: tuple) -> str | None:
    try:
        for update in steps(*arguments):
            pipe.send((True, update))
    except DataError as refusal:
        return str(refusal)
    except Exception:
        logging.exception("A job failed")
        return "Something went wrong; the server's log has the details."
    return None
