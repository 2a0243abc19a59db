"""What a page says of work that is not there."""

import streamlit as st

from gbt.ui.controls import DATA, OWN_DATA
from gbt.ui.lessons.course import LESSON
from gbt.ui.lessons.studies import LESSON_STUDIES
from gbt.ui.links import page_file
from gbt.ui.model.choices import data_name
from gbt.ui.regression import CURVE
from gbt.ui.runtime.visitor import choose, chosen, visitor
from gbt.ui.widgets import literal

#: By what the tab reported.
LOSSES = {
    "closed": "the tab had been closed, and work is not handed on to whoever opens it again",
    "unsaved": "the server no longer had it, and this browser had not been able to keep a copy",
    "unreadable": "the server no longer had it, and could not read this browser's copy",
}
NEVER_HERE = "it stays in the tab where it was made, until it is forgotten, and no link carries it"


def missing_data(page: str) -> str | None:
    """The key in OWN_DATA of data that this page is to show, but that the visitor lacks."""
    wanted = chosen(DATA)
    if page == "regression":
        curve = visitor().choices.get(CURVE.name, wanted)
        wanted = curve if curve == "uploaded" else ""
    if page == "model":
        wanted = data_name()
    shows_no_data = page == "data" or (page == "learn" and chosen(LESSON) not in LESSON_STUDIES)
    is_shown = not shows_no_data and wanted in OWN_DATA
    return wanted if is_shown and wanted not in visitor().work.own_data else None


def _use_generated_data() -> None:
    choose(DATA, DATA.default)
    choose(CURVE, CURVE.default)


def show_missing(name: str) -> None:
    """In place of the page, so that no other data is taken for the visitor's own."""
    state = visitor()
    if state.tab_report is None:
        st.caption("Looking for your work…")
        return
    error = state.work.draft.error if name == "uploaded" and state.work.draft else None
    why = f"{LOSSES.get(state.tab_report, NEVER_HERE)}."
    st.title(f"{OWN_DATA[name]} is not here", anchor=False)
    st.markdown(literal(error) if error else why[0].upper() + why[1:])
    with st.container(horizontal=True, vertical_alignment="center"):
        if name == "uploaded" and st.button(
            "Bring a table", help="Open Your data.", type="primary"
        ):
            st.switch_page(page_file("data"))
        st.button("Use generated data", help="Show this page.", on_click=_use_generated_data)


def show_losses() -> None:
    """On a page that can go on without the work. Nothing below it moves to another place."""
    state, slot = visitor(), st.empty()
    if state.tab_report == "full":
        slot.caption("This browser cannot keep a copy of your work, so a restart would lose it.")
    elif state.tab_report in LOSSES and not state.work.parts:
        slot.caption(f"Your earlier work could not be brought back: {LOSSES[state.tab_report]}.")
