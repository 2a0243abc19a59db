"""Fits the booster for a page, once, with a progress bar while that takes long."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt.data.errors import DataError
from gbt.experiments.playground.run import Run, fit_run, playable
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.settings import Settings
from gbt.models.recipes import trees_per_stage
from gbt.ui.player.payload import Part, run_part
from gbt.ui.runtime.cache import remember, remember_at_least
from gbt.ui.runtime.turns import Need, heavy
from gbt.ui.runtime.visitor import is_answering, visitor

#: Cells × trees × depth, roughly, and how many times longer the exact algorithm takes over them.
WORK_A_SECOND, EXACT_COST = 800_000_000, 5
#: A shorter fit than the first neither queues nor reports, and none over the second is dragged.
QUIET_SECONDS, HELD_SECONDS = 0.15, 0.5
FIT_BYTES = 50 << 20
Status = DeltaGenerator | None


def fitted(scatter: Scatter, settings: Settings, status: Status = None, loss: str = "") -> Run:
    """`status` is an `st.empty()` for the progress bar. Fewer trees than before need no fit."""
    trees = playable(scatter, settings).trees
    with cleared_after(status):
        run = remember_at_least(_fit, scatter, replace(settings, trees=0), loss, count=trees)
    return run.cut_to(trees)


def recorded(scatter: Scatter, settings: Settings, status: Status = None, loss: str = "") -> Part:
    """What the player takes of a run. It is kept even where the whole run is too large to be."""
    with cleared_after(status):
        return remember(_record, scatter, playable(scatter, settings), loss)


@contextmanager
def cleared_after(status: Status) -> Iterator[None]:
    if status is None or is_answering():
        yield
        return
    with status:
        yield
    status.empty()


def _record(scatter: Scatter, settings: Settings, loss: str) -> Part:
    return run_part(fitted(scatter, settings, loss=loss))


def _fit(scatter: Scatter, settings: Settings, loss: str, trees: int) -> Run:
    settings = replace(settings, trees=trees)
    with watched_fit(scatter.train.n_cells * trees_per_stage(scatter), settings) as monitor:
        return fit_run(scatter, settings, monitor, **({"loss": loss} if loss else {}))


@contextmanager
def watched_fit(cells: int, settings: Settings) -> Iterator[Callable[[int], None] | None]:
    """Around a fit, for which it gives the monitor. `cells` is rows × columns × trees a stage."""
    cost = EXACT_COST if settings.algorithm == "exact" else 1
    seconds = cost * cells * settings.trees * settings.depth / WORK_A_SECOND
    if visitor().is_trying and seconds > HELD_SECONDS:
        # It waits for the page's own run, which shows its progress and can be stopped.
        raise DataError("This fit is too long to follow a control while it is held.")
    if seconds < QUIET_SECONDS:
        yield None
        return
    with heavy(Need(seconds, FIT_BYTES)):
        yield None if is_answering() else _monitor(settings.trees)


def _monitor(trees: int) -> Callable[[int], None]:
    next_report = time.monotonic() + QUIET_SECONDS

    def report(done: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            # If a control has changed meanwhile, Streamlit ends this run here, and the fit with it.
            st.progress(done / trees, f"Fitting stage {done:,} of {trees:,}")
            next_report = time.monotonic() + QUIET_SECONDS

    return report
