"""What the server does besides running pages: getting ready, and forgetting those who left."""

import asyncio
import gc
import logging
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import PurePosixPath
from typing import Any

import streamlit as st
from streamlit import net_util, runtime

from gbt.booster import warm_up, warm_up_fitting
from gbt.ui.runtime import memory, workers
from gbt.ui.runtime.expiry import expire
from gbt.ui.runtime.work import WITH_INPUT, WORKS

SWEEP_SECONDS, COLLECT_SECONDS = 5, 60
#: The compiler's two steps: what the player needs, and then all the rest.
_can_fit, _can_do_all = threading.Event(), threading.Event()
_can_fit.set()
_can_do_all.set()


def stay_offline() -> None:
    """Streamlit asks an outside service for this machine's address, and no setting stops it."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def booster_is_ready(patience: float, only_to_fit: bool = False) -> bool:
    """Waits up to `patience` seconds for the compiler."""
    return (_can_fit if only_to_fit else _can_do_all).wait(patience)


def _get_ready() -> None:
    try:
        warm_up_fitting()
        _can_fit.set()
        warm_up()
    finally:
        _can_fit.set()
        _can_do_all.set()
    workers.get_ready()


def under_base(folder: str) -> str:
    """The path of a route of our own."""
    return str(PurePosixPath("/", st.get_option("server.baseUrlPath"), folder))


def expire_sessions(manager: Any) -> set[str]:
    """Streamlit keeps a closed tab's upload past its time for as long as no one else leaves.

    It has no public way to end that, so a test watches these names. Returns the sessions left.
    """
    with manager._storage_lock:
        manager._session_storage._cache.expire()
        return set(manager._session_storage._cache)


async def _sweep() -> None:
    waiting: set[str] = set()
    has_garbage, next_collection = False, 0.0
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            await asyncio.to_thread(expire)
            sessions = expire_sessions(runtime.get_instance()._session_mgr)
        except Exception:
            logging.exception("Closed tabs could not be cleared away")
            continue
        before, waiting = waiting, {*WORKS, *sessions}
        has_garbage |= bool(before - waiting)
        # A session is full of cycles. Collecting them stops everyone, so only private data hurries.
        is_private = any(work.secret not in WORKS for work in WITH_INPUT)
        is_due = (is_private and before - waiting) or time.monotonic() > next_collection
        if has_garbage and is_due:
            gc.collect()
            has_garbage, next_collection = False, time.monotonic() + COLLECT_SECONDS
            await asyncio.to_thread(memory.give_back)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Collections can skip all that was imported. Any later, and a visitor would be frozen in.
    gc.freeze()
    gc.set_threshold(50_000)  # By then most of what a run has made is gone.
    # A quick run gives up Python's lock a hundred times, and must not wait 5 ms for it each time.
    sys.setswitchinterval(0.001)
    _can_fit.clear()
    _can_do_all.clear()
    threading.Thread(target=_get_ready, daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()
