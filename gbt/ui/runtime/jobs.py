"""How a page starts a job, shows its progress and lets go of it."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from gbt.ui.runtime.cache import is_private
from gbt.ui.runtime.workers import LONG_JOBS, Job, Pool, Update
from gbt.ui.widgets import literal

#: Jobs on public data, for as long as someone holds them: equal requests share one job.
_shared: WeakValueDictionary[Hashable, "Ticket"] = WeakValueDictionary()
_lock = threading.Lock()


class Ticket:
    """A claim on a job, which is cancelled when the last visitor lets go of the ticket."""

    def __init__(self, job: Job[Any], pool: Pool) -> None:
        self.job, self.pool = job, pool
        pool.submit(job)

    def __del__(self) -> None:
        self.job.cancelled.set()


def _drop_unfinished(tickets: dict[str, Ticket]) -> None:
    for purpose, ticket in list(tickets.items()):
        if not ticket.job.finished.is_set():
            del tickets[purpose]


# Released when the tab closes. Results stay in the session, in case it was only the network.
@st.cache_resource(scope="session", on_release=_drop_unfinished, show_spinner=False)
def _tickets() -> dict[str, Ticket]:
    """This visitor's tickets, one for each purpose."""
    return st.session_state.setdefault("tickets", {})


def start(
    purpose: str, steps: Callable[..., Iterable[Any]], *arguments: Hashable, pool: Pool = LONG_JOBS
) -> None:
    """Run the generator `steps(*arguments)` unless it already runs; it replaces an older job."""
    if is_started(purpose, steps, *arguments):
        return
    if is_private(arguments):
        _tickets()[purpose] = Ticket(Job(steps, arguments), pool)
        return
    with _lock:
        ticket = _shared.get((steps, arguments))
        if ticket is None or ticket.job.error:
            ticket = _shared[steps, arguments] = Ticket(Job(steps, arguments), pool)
    _tickets()[purpose] = ticket


def is_started(purpose: str, steps: Callable[..., Iterable[Any]], *arguments: Hashable) -> bool:
    """Whether exactly this work runs or has run. Other work for this purpose is superseded."""
    if purpose in _tickets() and _tickets()[purpose].job.work != (steps, arguments):
        cancel(purpose)
    return purpose in _tickets()


def cancel(purpose: str) -> None:
    _tickets().pop(purpose, None)


def is_running(purpose: str) -> bool:
    return purpose in _tickets() and not _tickets()[purpose].job.finished.is_set()


def follow(purpose: str, progress: Callable[[Update], tuple[float, str]]) -> Iterator[Update]:
    """Yield each new update until the job ends, under a progress bar. Call it last on a page.

    `progress` turns an update into the share done and a few words. A change to any control
    ends the waiting but not the job.
    """
    if purpose not in _tickets():
        return
    job, pool = _tickets()[purpose].job, _tickets()[purpose].pool
    status, shown, finished = st.empty(), None, job.finished.is_set()
    said: tuple[float, str] | None = None
    while True:
        latest = job.latest
        if not finished:
            place = pool.place(job)
            waiting = f"Waiting: number {place} in the queue" if place else "Starting"
            share, words = (0.0, waiting) if latest is None else progress(latest)
            if said != (share, words):
                said = share, words
                status.progress(share, literal(words))
            st.session_state.get("tickets")  # Here Streamlit ends a run that is out of date.
        if latest is not None and latest is not shown:
            shown = latest
            yield latest
        if finished:
            break
        finished = job.finished.wait(0.15)
    status.empty()
    if job.error:
        with status.container():
            st.error(literal(job.error))
            again = "Starts the same work afresh."
            st.button(
                "Try again", help=again, key=f"retry_{purpose}", on_click=_retry, args=(purpose,)
            )


def _retry(purpose: str) -> None:
    if failed := _tickets().pop(purpose, None):
        steps, arguments = failed.job.work
        start(purpose, steps, *arguments, pool=failed.pool)
