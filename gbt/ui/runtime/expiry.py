"""How long the server holds the work of a tab that is not connected."""

import time

import streamlit as st

from gbt import limits
from gbt.ui.runtime.cache import size_in_bytes
from gbt.ui.runtime.jobs import drop_unfinished
from gbt.ui.runtime.work import WORKS, Work

#: A tab that said it was closing may only be reloading, which takes less than this.
RELOAD_SECONDS = 10
SLEEP_SECONDS = 24 * 3600


def _size(work: Work) -> int:
    results = [job.result for job in work.jobs.values()]
    tables = [each.table for each in (work.draft, work.upload) if each]
    second = work.second_file and work.second_file.read
    files = sum(map(len, work.parts.values()))
    return files + size_in_bytes([results, tables, second, work.own_data])


def expire(now: float | None = None) -> None:
    """The browser still has the input of whatever is dropped here."""
    now, held = now or time.monotonic(), 0
    # After this a closed tab's work goes, and a sleeping one's counts towards KEPT_WORK_MB.
    recent_seconds = st.get_option("server.disconnectedSessionTTL")
    for work in sorted(WORKS.copy().values(), key=lambda work: -work.left_at):
        away = 0 if work.n_connections else now - work.left_at
        if away > (RELOAD_SECONDS if work.is_closed else limits.RECONNECT_SECONDS):
            drop_unfinished(work.jobs)
        if away > recent_seconds:
            work.cache, work.n_bytes = None, work.n_bytes or _size(work)
            has_room = held + work.n_bytes <= limits.KEPT_WORK_MB << 20
            if work.is_closed or away > SLEEP_SECONDS or not has_room:
                drop_unfinished(work.jobs)  # Now, not whenever the garbage is collected.
                WORKS.pop(work.secret, None)
            else:
                held += work.n_bytes
