"""A study on the page: it starts by itself, redraws as results arrive, and can be cancelled."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.settings import Settings
from gbt.experiments.studies.budget import Shape, booster_seconds
from gbt.ui.runtime import jobs
from gbt.ui.runtime.workers import LONG_JOBS, SHORT_JOBS, Update

#: Of one fit, so that a few of them take about a second.
SHORT_SECONDS = 0.2


@dataclass
class _Progress:
    work: int
    is_cancelled: bool = False
    latest: Any = None


def _studies() -> dict[str, _Progress]:
    return st.session_state.setdefault("studies", {})


def stop_studies() -> None:
    """Free the workers of studies that are no longer in view. Finished ones keep their results."""
    for purpose in filter(jobs.is_running, _studies()):
        jobs.cancel(purpose)


def study(
    steps: Callable[..., Iterable[Update]],
    dataset: Dataset,
    settings: Settings,
    *arguments: Hashable,
    few_fits: bool = False,
    doing: Callable[[Update], str] | None = None,
) -> Iterator[tuple[Update, str]]:
    """Yield each snapshot with a fresh key for its charts. What the caller draws replaces the last.

    Snapshots have a `share_done`, and `doing` puts one into words. With `few_fits`, small data
    skips the queue of long jobs.
    """
    purpose, arguments = steps.__name__, (dataset, settings, *arguments)
    if purpose not in _studies() or _studies()[purpose].work != hash(arguments):
        _studies()[purpose] = _Progress(hash(arguments))
    progress, status, results = _studies()[purpose], st.empty(), st.empty()

    def toggle() -> None:
        progress.is_cancelled = not progress.is_cancelled
        jobs.cancel(purpose)

    def share_and_words(update: Any) -> tuple[float, str]:
        return update.share_done, doing(update) if doing else f"{update.share_done:.0%} done"

    if progress.is_cancelled:
        with status.container(horizontal=True, vertical_alignment="center"):
            st.button("Start again", f"start_{purpose}", "Runs the study from its start.", toggle)
            st.caption("Cancelled before the end.")
        if progress.latest:
            with results.container():
                yield progress.latest, purpose
        return

    seconds = booster_seconds(Shape.of(dataset, settings, len(dataset)), settings)
    pool = SHORT_JOBS if few_fits and seconds <= SHORT_SECONDS else LONG_JOBS
    jobs.start(purpose, steps, *arguments, pool=pool)
    with status.container(horizontal=True, vertical_alignment="center"):
        cancel = st.empty()
        if jobs.is_running(purpose):
            cancel.button("Cancel", f"cancel_{purpose}", "Stops the work at once.", toggle)
        for number, update in enumerate(jobs.follow(purpose, share_and_words)):
            progress.latest = update
            with results.container():
                yield update, f"{purpose}_{number}"
        cancel.empty()
