"""Six studies of the booster's settings, on the current data. Only the one in view is computed."""

from dataclasses import replace

import streamlit as st

from gbt.experiments.settings import Settings
from gbt.experiments.studies.search import MOST_TREES, SUSY_SETTINGS
from gbt.ui.controls import (
    DATA,
    FINER_OPTIONS,
    MAIN_OPTIONS,
    booster_controls,
    current_data,
    current_settings,
    data_controls,
)
from gbt.ui.options import Choice
from gbt.ui.runtime import jobs
from gbt.ui.runtime.visitor import choose, chosen
from gbt.ui.studies.size import cut_to_size
from gbt.ui.studies.views import STUDIES, SUSY_OPTIONS, apply_style
from gbt.ui.widgets import control

STUDY = Choice(
    "study",
    "Study",
    "Each study answers one question about the settings, on the sidebar's data.",
    "curves",
    {name: study.title for name, study in STUDIES.items()},
)
SUSY_STUDIES = ("search", "stopping", "algorithms")


def use_susy_settings() -> None:
    for option in (*MAIN_OPTIONS, *FINER_OPTIONS):
        choose(option, getattr(SUSY_SETTINGS, option.name))
    for option in SUSY_OPTIONS:
        choose(option, option.default)


apply_style()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Tuning", anchor=False, width="content")
    name = control(STUDY, buttons=True, label_visibility="collapsed")
study = STUDIES[name]
if st.session_state.get("study_in_view") != name:
    jobs.stop(*st.session_state.get("study_jobs", ()))
    st.session_state.study_in_view, st.session_state.study_jobs = name, set()

with st.sidebar:
    data_controls()
    if study.is_search:
        with st.expander("More booster settings"):
            for option in FINER_OPTIONS:
                control(option, buttons=True)
    else:
        booster_controls()
    size_controls = st.container()
if name in SUSY_STUDIES and chosen(DATA) == "uploaded":
    st.sidebar.button(
        "SUSY experiment",
        help="Sets the booster, search and early stopping as for the SUSY particle physics "
        "table, and keeps the current data.",
        icon=":material/science:",
        on_click=use_susy_settings,
    )

settings = current_settings()
if study.is_search:
    # Whatever these three were on other pages, it is the same search.
    settings = replace(settings, rate=Settings.rate, depth=Settings.depth, trees=MOST_TREES)
with st.container(gap="xxsmall"):
    st.markdown(f"**{study.question}**")
    split, settings = cut_to_size(current_data(), settings, study.budget, size_controls)
study.show(split, settings)
