"""Slow work, queued in bounded pools and run in low-priority processes that can be killed.

A process for each job is the only way to stop libsvm, and it gives all its memory back.
"""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from gbt import limits
from gbt.data.errors import DataError
from gbt.experiments.progress import Progress

type Steps[Result] = Callable[..., Iterable[Progress | Result]]
POLL_SECONDS = 0.1

# A fork server has imported everything already, so a job starts in milliseconds.
_can_fork = "forkserver" in multiprocessing.get_all_start_methods()
_processes: Any = multiprocessing.get_context("forkserver" if _can_fork else "spawn")
_processes.set_forkserver_preload(["gbt.ui.runtime.preload"])


def start_fork_server() -> None:
    """Do the workers' imports now, so that the first job does not wait for them."""
    process = _processes.Process(daemon=True)
    process.start()
    process.join()


class Pool:
    def __init__(self, size: int) -> None:
        self.threads = ThreadPoolExecutor(size, "job")
        self.waiting: list[Worker] = []


#: Two queues, so that a picture's short job never waits behind someone's long search.
SHORT_JOBS = Pool(1)
LONG_JOBS = Pool(limits.WORKERS)


class Worker:
    """Runs `steps(*arguments)` when its turn comes, and holds the latest of what that yields."""

    def __init__(self, steps: Steps[Any], arguments: tuple[Hashable, ...], pool: Pool) -> None:
        self.progress: Progress | None = None
        self.result: Any = None
        self.error: str | None = None
        self.finished = threading.Event()
        self.cancelled = threading.Event()
        self._waiting = pool.waiting
        pool.waiting.append(self)
        pool.threads.submit(self._take_turn, steps, arguments)

    @property
    def place(self) -> int:
        """Its place in the queue, from 1; 0 once it has started."""
        waiting = [other for other in self._waiting.copy() if not other.cancelled.is_set()]
        return waiting.index(self) + 1 if self in waiting else 0

    def _take_turn(self, steps: Steps[Any], arguments: tuple[Hashable, ...]) -> None:
        self._waiting.remove(self)
        try:
            if not self.cancelled.is_set():
                self._run(steps, arguments)
        finally:
            self.finished.set()

    def _run(self, steps: Steps[Any], arguments: tuple[Hashable, ...]) -> None:
        receiver, sender = _processes.Pipe(duplex=False)
        process = _processes.Process(target=_work, args=(sender, steps, arguments), daemon=True)
        try:
            process.start()
            sender.close()
            self._listen(receiver)
        except EOFError, OSError:
            logging.exception("A worker ended before its job did")
            self.error = "The work was stopped, perhaps for lack of memory. Please try again."
        finally:
            if process.pid:
                process.kill()
                process.join()
            receiver.close()

    def _listen(self, receiver: Connection) -> None:
        deadline = time.monotonic() + limits.JOB_SECONDS
        while not self.cancelled.is_set():
            if time.monotonic() > deadline:
                self.error = f"This ran past the limit of {limits.JOB_SECONDS} s. Ask for less."
                return
            if receiver.poll(POLL_SECONDS):
                is_update, content = receiver.recv()
                if not is_update:
                    self.error = content
                    return
                if isinstance(content, Progress):
                    self.progress = content
                else:
                    self.result = content


def _work(sender: Connection, steps: Steps[Any], arguments: tuple) -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    error = None
    try:
        for update in steps(*arguments):
            sender.send((True, update))
    except DataError as refusal:
        error = str(refusal)
    except Exception:
        logging.exception("A job failed")
        error = "Something went wrong; the server's log has the details."
    sender.send((False, error))
