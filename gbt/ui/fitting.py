"""The one cached fit behind the player, the galleries, the lessons and the challenges."""

import time

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt.experiments.playing import Run, fit_run, playable
from gbt.experiments.scene import Scene
from gbt.experiments.settings import Settings
from gbt.ui.cache import remember

QUIET_SECONDS = 0.15


def fitted(scene: Scene, settings: Settings, status: DeltaGenerator, loss: str = "") -> Run:
    """`status` is an `st.empty()`, for a progress bar while the fit takes long."""
    with status:
        run = remember(_fit, scene, playable(scene, settings), loss)
    status.empty()
    return run


def _fit(scene: Scene, settings: Settings, loss: str) -> Run:
    next_report = time.monotonic() + QUIET_SECONDS

    def report(done: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            # If a control has changed meanwhile, Streamlit ends this run here, and the fit with it.
            st.progress(done / settings.trees, f"Fitting stage {done:,} of {settings.trees:,}")
            next_report = time.monotonic() + QUIET_SECONDS

    return fit_run(scene, settings, report, **({"loss": loss} if loss else {}))


def cut_short(run: Run, settings: Settings) -> list[str]:
    """A note, if the run has fewer stages than `settings` ask for."""
    if run.settings.trees == settings.trees:
        return []
    return [
        f"Only the first {run.settings.trees:,} of {settings.trees:,} stages are fitted, to stay "
        "quick. Shallower trees or fewer points allow more."
    ]
