"""The unseen component that ties a connection to its tab's work."""

import logging
import time
from pathlib import Path

import streamlit as st

from gbt.ui.keeper.parts import pack, unpack
from gbt.ui.runtime.memory import ServerFullError
from gbt.ui.runtime.turns import Need, heavy
from gbt.ui.runtime.visitor import visitor
from gbt.ui.runtime.work import WITH_INPUT, WORKS, Work

_SCRIPT = Path(__file__).with_name("keeper.js").read_text("utf-8")


def _disconnect(secret: str) -> None:
    if work := WORKS.get(secret):
        work.n_connections, work.left_at = max(work.n_connections - 1, 0), time.monotonic()


@st.cache_resource(scope="session", on_release=_disconnect, show_spinner=False)
def _connect(secret: str) -> str:
    work = WORKS[secret]
    work.n_connections, work.is_closed = work.n_connections + 1, False
    return secret


@st.fragment(run_every=24 * 3600)
def _run_again_on_reconnecting() -> None:
    """Without a timed fragment, a tab that has reconnected only looks alive."""


def keep_work(is_needed: bool) -> None:
    """Call it before the page. With `is_needed`, a tab that has no earlier work says so."""
    state = visitor()
    work = state.work = WORKS.setdefault(state.work.secret, state.work)
    _connect(work.secret)
    with st.container(key="keeper"):
        if work.is_packed:
            _unpack(work)
        work.parts = pack(work)
        if work.parts:
            WITH_INPUT.add(work)
        asks, parts = is_needed and state.tab_report is None, list(work.parts)
        data = {"secret": work.secret, "parts": parts, "asks": asks, "forgets": state.forgets}
        component = st.components.v2.component("keeper", js=_SCRIPT, isolate_styles=False)
        tab = component(key="tab", data=data, on_report_change=lambda: None).report or {}
        _run_again_on_reconnecting()
    if tab.get("secret") == work.secret:
        state.tab_report = state.tab_report if state.tab_report == "unreadable" else tab["state"]
        work.has_copy = tab["state"] != "full"
    elif earlier := WORKS.get(str(tab.get("secret"))):
        del WORKS[work.secret]
        state.work = earlier
        st.rerun()


def _unpack(work: Work) -> None:
    need = Need.of_file(max(work.parts.values(), key=len))
    try:
        with st.spinner("Bringing back your work…", show_time=True), heavy(need):
            unpack(work)
    except ServerFullError:
        raise  # It stays packed, for the next try.
    except ValueError, LookupError, TypeError, StopIteration:
        logging.exception("A tab's work could not be unpacked")
        visitor().tab_report = "unreadable"
    work.is_packed = False
