"""Fits the booster for a page, once, with a progress bar while that takes long."""

import time
from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt.experiments.playground.run import Run, fit_run, playable
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.settings import Settings
from gbt.ui.player.payload import Part, run_part
from gbt.ui.runtime.cache import Result, remember

QUIET_SECONDS = 0.15


def fitted(scatter: Scatter, settings: Settings, status: DeltaGenerator) -> Run:
    """`status` is an `st.empty()` for the progress bar."""
    return _once(_fit, scatter, settings, "", status)


def recorded(scatter: Scatter, settings: Settings, status: DeltaGenerator, loss: str = "") -> Part:
    """Only what the player takes of a run, which fills far less of the cache."""
    return _once(_record, scatter, settings, loss, status)


def _once(
    work: Callable[..., Result],
    scatter: Scatter,
    settings: Settings,
    loss: str,
    status: DeltaGenerator,
) -> Result:
    with status:
        result = remember(work, scatter, playable(scatter, settings), loss)
    status.empty()
    return result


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
