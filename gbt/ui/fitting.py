"""Fits the booster for a page, once, with a progress bar while that takes long."""

import time
from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt.experiments.playing import Run, fit_run, playable
from gbt.experiments.scene import Scene
from gbt.experiments.settings import Settings
from gbt.ui.cache import Result, remember
from gbt.ui.player.payload import Part, run_part

QUIET_SECONDS = 0.15


def fitted(scene: Scene, settings: Settings, status: DeltaGenerator) -> Run:
    """`status` is an `st.empty()` for the progress bar."""
    return _once(_fit, scene, settings, "", status)


def recorded(scene: Scene, settings: Settings, status: DeltaGenerator, loss: str = "") -> Part:
    """Only what the player takes of a run, which fills far less of the cache."""
    return _once(_record, scene, settings, loss, status)


def _once(
    work: Callable[..., Result], scene: Scene, settings: Settings, loss: str, status: DeltaGenerator
) -> Result:
    with status:
        result = remember(work, scene, playable(scene, settings), loss)
    status.empty()
    return result


def _record(scene: Scene, settings: Settings, loss: str) -> Part:
    return run_part(_fit(scene, settings, loss))


def _fit(scene: Scene, settings: Settings, loss: str) -> Run:
    next_report = time.monotonic() + QUIET_SECONDS

    def report(done: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            # If a control has changed meanwhile, Streamlit ends this run here, and the fit with it.
            st.progress(done / settings.trees, f"Fitting stage {done:,} of {settings.trees:,}")
            next_report = time.monotonic() + QUIET_SECONDS

    return fit_run(scene, settings, report, **({"loss": loss} if loss else {}))
