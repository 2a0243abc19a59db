"""Fits the booster for a page, once, with a progress bar while that takes long."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt.experiments.playground.run import Run, fit_run, playable
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.settings import Settings
from gbt.ui.player.payload import Part, run_part
from gbt.ui.runtime.cache import remember

QUIET_SECONDS = 0.15


def fitted(scatter: Scatter, settings: Settings, status: DeltaGenerator) -> Run:
    """`status` is an `st.empty()` for the progress bar."""
    with _cleared_after(status):
        return remember(_fit, scatter, playable(scatter, settings), "")


def recorded(scatter: Scatter, settings: Settings, status: DeltaGenerator, loss: str = "") -> Part:
    """Only what the player takes of a run, which fills far less of the cache."""
    with _cleared_after(status):
        return remember(_record, scatter, playable(scatter, settings), loss)


@contextmanager
def _cleared_after(status: DeltaGenerator) -> Iterator[None]:
    with status:
        yield
    status.empty()


def _record(scatter: Scatter, settings: Settings, loss: str) -> Part:
    return run_part(_fit(scatter, settings, loss))


def _fit(scatter: Scatter, settings: Settings, loss: str) -> Run:
    next_report = time.monotonic() + QUIET_SECONDS

    def report(done: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            # If a control has changed meanwhile, Streamlit ends this run here, and the fit with it.
            st.progress(done / settings.trees, f"Fitting stage {done:,} of {settings.trees:,}")
            next_report = time.monotonic() + QUIET_SECONDS

    return fit_run(scatter, settings, report, **({"loss": loss} if loss else {}))
