"""A visitor's comparison as it comes in, kept so that no other control or page can lose it."""

from dataclasses import dataclass
from operator import attrgetter

import streamlit as st
from cachetools import LRUCache

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.comparison.steps import compare_and_explain
from gbt.ui.runtime import jobs

PURPOSE = "comparison"
KEPT = 6


@dataclass
class Progress:
    #: What the page shows: the last update in which a model, or the explanation, was new.
    found: Comparison | None = None
    is_cancelled: bool = False

    @property
    def is_over(self) -> bool:
        return self.is_cancelled or bool(self.found and self.found.explanation)


def begin(dataset: Dataset, request: Request) -> Progress:
    """Start this comparison, unless it is running, finished or cancelled. Any other one stops."""
    kept = st.session_state.setdefault("comparisons", LRUCache(KEPT))
    progress = kept.setdefault((dataset.digest, request), Progress())
    work = (PURPOSE, compare_and_explain, dataset, request)
    if not jobs.is_started(*work) and not progress.is_over:
        progress.found = None
        jobs.start(*work)
    return progress


def follow(progress: Progress) -> None:
    """Show the progress bar and Cancel, and run the page again whenever there is more to see."""
    if progress.is_cancelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            words = "Run this comparison from its beginning."
            st.button("Start again", help=words, on_click=_set_cancelled, args=(progress, False))
            st.markdown("Cancelled.")
    if progress.is_over:
        return
    was_running = jobs.is_running(PURPOSE)
    with st.container(horizontal=True, vertical_alignment="center"):
        if was_running:
            words = "Stop the work, and keep the models that are finished."
            st.button("Cancel", help=words, on_click=_set_cancelled, args=(progress, True))
        with st.container():
            for update in jobs.follow(PURPOSE, attrgetter("progress")):
                if _steps(update) != _steps(progress.found):
                    progress.found = update
                    st.rerun()
    if was_running:
        st.rerun()


def _steps(found: Comparison | None) -> int:
    """A step for each model, and one for the explanation."""
    return len(found.outcomes) + bool(found.explanation) if found else 0


def _set_cancelled(progress: Progress, is_cancelled: bool) -> None:
    progress.is_cancelled = is_cancelled
    jobs.cancel(PURPOSE)
