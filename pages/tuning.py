"""Studies of the booster's settings, on the current data. Only the one in view is computed."""

from dataclasses import replace

import streamlit as st

from gbt.ui.runtime.visitor import choose, chosen
from gbt.ui.studies.study import keep_only
from gbt.ui.studies.views import STUDIES, STUDY, apply_style
from gbt.ui.widgets import control

# The two searches share a button, and each leads to the other.
hidden = "best" if chosen(STUDY) == "search" else "search"
titles = {name: title for name, title in STUDY.titles.items() if name != hidden}
apply_style()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Tuning", anchor=False, width="content")
    name = control(replace(STUDY, titles=titles), buttons=True, label_visibility="collapsed")
    if name in ("best", "search"):
        st.button(
            "Try a random search" if name == "best" else "Back to the usual search",
            help="The usual search is Compare's. A random one draws rates, depths and tree counts.",
            type="tertiary",
            icon=":material/swap_horiz:",
            on_click=choose,
            args=(STUDY, hidden),
        )
keep_only(name)
STUDIES[name].run()
