"""The one way for a page to start, follow, cancel and keep slow work.

The work is a generator. It yields `Progress`, and results that each replace the one before.
"""

import threading
from collections.abc import Hashable, Iterator
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from gbt.ui.runtime.cache import call_key, is_private
from gbt.ui.runtime.visitor import visitor
from gbt.ui.runtime.workers import LONG_JOBS, SHORT_JOBS, Steps, Worker
from gbt.ui.widgets import literal


class Ticket:
    """A claim on a worker, which is stopped when the last visitor lets go of the ticket."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker

    def __del__(self) -> None:
        self.worker.cancelled.set()


#: Work on public data, for as long as someone holds it: equal requests share one worker.
_shared: WeakValueDictionary[Hashable, Ticket] = WeakValueDictionary()
_lock = threading.Lock()


class Job[Result]:
    """One visitor's view of some work. It holds still while the page draws it."""

    def __init__(self, steps: Steps[Result], key: Hashable, ticket: Ticket) -> None:
        self.steps, self.key, self._worker = steps, key, ticket.worker
        self._ticket: Ticket | None = ticket
        self.result: Result | None = None
        self.error: str | None = None
        self.is_running, self.is_cancelled = True, False

    @property
    def is_over(self) -> bool:
        """Whether it finished or was cancelled, so that its result is worth keeping."""
        return not self.is_running and not self.error

    def refresh(self) -> None:
        if self._ticket:
            self.is_running = not self._worker.finished.is_set()
            self.result, self.error = self._worker.result, self._worker.error

    def cancel(self) -> None:
        self.refresh()
        self._ticket, self.is_cancelled, self.is_running = None, self.is_running, False

    def forget(self) -> None:
        """The page's next run starts the work afresh."""
        self.cancel()
        visitor().work.jobs.pop(self.key, None)

    def follow(self, can_cancel: bool = False) -> Iterator[Result]:
        """Yield the result so far and each new one, under a progress bar. Call it last on a page.

        A change to any control ends the waiting but not the work.
        """
        status, name, shown = st.empty(), self.steps.__name__, None
        if self.is_running:
            row = status.container(horizontal=True, vertical_alignment="center")
            if can_cancel:
                words = "Stops the work, and keeps what is finished."
                row.button("Cancel", f"cancel_{name}", words, self.cancel)
            bar, said = row.empty(), None
        while self.is_running:
            if (report := self._report()) != said:
                bar.progress(*(said := report))
            if self.result is not None and self.result is not shown:
                yield (shown := self.result)
            self._worker.finished.wait(0.15)
            visitor()  # Here Streamlit ends a run that is out of date.
            self.refresh()
        status.empty()
        if self.error:
            box = status.container()
            box.error(literal(self.error))
            box.button("Try again", f"retry_{name}", "Starts the same work afresh.", self.forget)
        elif self.is_cancelled:
            row = status.container(horizontal=True, vertical_alignment="center")
            row.button("Start again", f"start_{name}", "Runs it from its beginning.", self.forget)
            row.markdown("Cancelled.")
        if self.result is not None and self.result is not shown:
            yield self.result

    def watch(self, can_cancel: bool = False) -> None:
        """For a page that has drawn `result` already: run it again when there is more to see."""
        drawn, was_running = self.result, self.is_running
        if any(result is not drawn for result in self.follow(can_cancel)) or was_running:
            st.rerun()

    def _report(self) -> tuple[float, str]:
        if progress := self._worker.progress:
            return progress.share, literal(progress.doing or f"{progress.share:.0%} done")
        place = self._worker.place
        return 0.0, literal(f"Waiting: number {place} in the queue" if place else "Starting")


def drop_unfinished(jobs: dict[Hashable, Job[Any]], steps: Steps[Any] | None = None) -> None:
    for job in list(jobs.values()):
        job.refresh()
        if not job.is_over and steps in (None, job.steps):
            jobs.pop(job.key, job).cancel()


def start[Result](
    steps: Steps[Result],
    *arguments: Hashable,
    is_short: bool = False,
    can_wait: bool = False,
    keep: int = 1,
) -> Job[Result]:
    """The job for `steps(*arguments)`, begun unless the visitor has it already.

    Any other job of these `steps` stops. The last `keep` jobs keep their results. One that
    `can_wait` only adds to what the visitor has, and lets others go first for a while.
    """
    jobs, key = visitor().work.jobs, call_key(steps, *arguments)
    job = jobs.pop(key, None)
    stop(steps)
    if job is None:
        with _lock:
            shared = {} if is_private(arguments) else _shared
            ticket = shared.get(key)
            if ticket is None or ticket.worker.error:
                queue = SHORT_JOBS if is_short else LONG_JOBS
                ticket = shared[key] = Ticket(Worker(steps, arguments, queue, can_wait))
        job = Job(steps, key, ticket)
    jobs[key] = job
    for old in [other for other in jobs.values() if other.steps is steps][:-keep]:
        del jobs[old.key]
    job.refresh()
    return job


def stop(*kinds: Steps[Any]) -> None:
    """Free the workers of jobs that are no longer in view. Finished ones keep their results."""
    for steps in kinds:
        drop_unfinished(visitor().work.jobs, steps)
