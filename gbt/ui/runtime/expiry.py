"""How long the server holds the work of a tab that is not connected."""

import time

import streamlit as st

from gbt import limits
from gbt.ui.runtime import memory
from gbt.ui.runtime.jobs import drop_unfinished
from gbt.ui.runtime.work import WORKS, Shelf, Work

#: A tab that said it was closing may only be reloading, which takes less than this.
RELOAD_SECONDS = 10
SLEEP_SECONDS = 24 * 3600


def _away(work: Work, now: float) -> float:
    return 0 if work.n_connections else now - work.left_at


def _is_asleep(work: Work, now: float) -> bool:
    """Until then Streamlit holds its session, and the session its work."""
    return _away(work, now) > st.get_option("server.disconnectedSessionTTL")


def _drop(work: Work) -> None:
    drop_unfinished(work.jobs)  # Now, not whenever the garbage is collected.
    WORKS.pop(work.secret, None)


def expire(now: float | None = None) -> None:
    now = now or time.monotonic()
    for work in WORKS.copy().values():
        if _away(work, now) > (RELOAD_SECONDS if work.is_closed else limits.RECONNECT_SECONDS):
            drop_unfinished(work.jobs)
        if _is_asleep(work, now):
            work.shelf = Shelf()
            if work.is_closed or _away(work, now) > SLEEP_SECONDS:
                _drop(work)


def let_go(_: int, now: float | None = None) -> int:
    """Drops the longest sleeper whose browser can hand its input back, and gives its size."""
    now = now or time.monotonic()
    works = WORKS.copy().values()
    sleepers = [work for work in works if work.parts and work.has_copy and _is_asleep(work, now)]
    if (work := min(sleepers, key=lambda work: work.left_at, default=None)) is None:
        return 0
    _drop(work)
    return sum(map(len, work.parts.values()))


memory.SPARE.append(let_go)
