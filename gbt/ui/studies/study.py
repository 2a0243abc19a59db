"""A study: many fits to the sidebar's data, run as a job and drawn as its results arrive."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from gbt.data.split import Split
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.settings import Settings
from gbt.experiments.studies.budget import Budget
from gbt.experiments.studies.search import MOST_TREES
from gbt.models.metrics import metrics_for
from gbt.ui.controls import booster_controls, current_data, current_settings, data_controls
from gbt.ui.options import Option
from gbt.ui.runtime import jobs
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.workers import Steps
from gbt.ui.studies.size import cut_to_size
from gbt.ui.widgets import control

#: Of one fit, so that a few of them take about a second.
SHORT = Budget(150_000_000)


@dataclass(frozen=True)
class Study:
    title: str
    question: str
    show: Callable[[Split, Settings], None]
    #: Without one, it gets the rows that Compare would.
    budget: Budget | None
    #: For a study that tries rates, depths and tree counts of its own: the settings it still takes.
    options: Sequence[Option[Any]] | None = None

    def run(self) -> None:
        """Its controls go in the sidebar."""
        settings = current_settings()
        with st.sidebar:
            data_controls()
            if self.options is None:
                booster_controls()
            elif self.options:
                with st.expander("More booster settings"):
                    for option in self.options:
                        control(option, buttons=True)
            size_controls = st.container()
        if self.options is not None:
            # Whatever these three were on other pages, it is the same search.
            settings = replace(settings, rate=Settings.rate, depth=Settings.depth, trees=MOST_TREES)
        with st.container(gap="xxsmall"):
            st.markdown(f"**{self.question}**")
            if self.budget:
                split, settings = cut_to_size(current_data(), settings, self.budget, size_controls)
            else:
                split = compares_split(settings)
        self.show(split, settings)


def compares_split(settings: Settings) -> Split:
    """The rows on which Compare and the Model page fit a model, and score it."""
    request = Request(test_size=settings.test, seed=settings.seed)
    return remember(capped_split, current_data(), request)


def keep_only(name: str) -> None:
    """Stops the jobs of any study but the one of this name."""
    if st.session_state.get("study_in_view") != name:
        jobs.stop(*st.session_state.get("study_jobs", ()))
        st.session_state.study_in_view, st.session_state.study_jobs = name, set()


def is_small(split: Split, settings: Settings) -> bool:
    """Whether a few fits are quick enough to skip the queue of long jobs."""
    return SHORT.trees(split.dataset, settings, len(split.dataset)) == settings.trees


def results[Result](
    steps: Steps[Result], *arguments: Hashable, is_short: bool = False
) -> Iterator[tuple[Result, str]]:
    """Each result with a fresh key for its charts. What the caller draws replaces the last."""
    job = jobs.start(steps, *arguments, is_short=is_short)
    st.session_state.study_jobs.add(steps)
    status, place = st.empty(), st.empty()
    with status:
        for number, result in enumerate(job.follow(can_cancel=True)):
            with place.container():
                yield result, f"{steps.__name__}_{number}"


def show_table(table: pd.DataFrame, height: Any = "content") -> None:
    scores = [metric.title for metric in (*metrics_for(2), *metrics_for(0))]
    formats = dict.fromkeys(scores, st.column_config.NumberColumn(format="%.4f"))
    st.dataframe(table, hide_index=True, height=height, column_config=formats)
