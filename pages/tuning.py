"""Six studies of the booster's settings, on the current data. Only the one in view is computed."""

import streamlit as st

from gbt import limits
from gbt.experiments.studies.parts import sampled
from gbt.experiments.studies.search import SUSY_SETTINGS
from gbt.ui import studies
from gbt.ui.cache import remember
from gbt.ui.controls import (
    FINER_OPTIONS,
    MAIN_OPTIONS,
    booster_controls,
    current_data,
    current_settings,
    data_controls,
)
from gbt.ui.options import Choice, Number
from gbt.ui.studying import stop_studies
from gbt.ui.visitor import choose, chosen
from gbt.ui.widgets import control

STUDIES = {
    "curves": ("Loss curves", studies.show_curves),
    "map": ("Loss map", studies.show_map),
    "search": ("Random search", studies.show_search),
    "stopping": ("Early stopping", studies.show_stopping),
    "algorithms": ("Exact or histogram", studies.show_algorithms),
    "variance": ("Bias and variance", studies.show_variance),
}
STUDY = Choice(
    "study",
    "Study",
    "Each study answers one question about the settings, on the sidebar's data.",
    "curves",
    {name: title for name, (title, _) in STUDIES.items()},
)
FEW_ROWS = 100
ROW_STOPS = sorted({min(rows, limits.MAX_POINTS) for rows in (5000, 20_000, 50_000, 100_000)})
ROWS = Number(
    "tuning_rows",
    "Rows used",
    "Studies fit many models, so a larger table is sampled down to this many rows.",
    min(20_000, limits.MAX_POINTS),
    [1000, *ROW_STOPS],
)


def use_susy_settings() -> None:
    for option in (*MAIN_OPTIONS, *FINER_OPTIONS):
        choose(option, getattr(SUSY_SETTINGS, option.name))
    for option in studies.SUSY_OPTIONS:
        choose(option, option.default)
    if chosen(STUDY) not in ("stopping", "algorithms"):
        choose(STUDY, "search")


with st.sidebar:
    data_controls()
    rows_place = st.container()
    booster_controls()
    st.button(
        "SUSY experiment",
        help="Sets up that experiment's search, early stopping and timing, on the current data.",
        icon=":material/science:",
        on_click=use_susy_settings,
    )

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Tuning", anchor=False, width="content")
    name = control(STUDY, buttons=True)
if st.session_state.get("study_in_view") != name:
    stop_studies()
    st.session_state.study_in_view = name

dataset, settings = current_data(), current_settings()
if len(dataset) > min(ROWS.default, chosen(ROWS)):
    with rows_place:
        rows = control(ROWS)
    if rows < len(dataset):
        st.caption(f"This uses a random {rows:,} of the {len(dataset):,} rows.")
        with st.spinner("Sampling rows"):
            dataset = remember(sampled, dataset, rows, settings.seed)
if len(dataset) < FEW_ROWS:
    st.caption(f"With only {len(dataset)} rows, these differences are mostly chance.")

_, show = STUDIES[name]
show(dataset, settings)
