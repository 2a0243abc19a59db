"""The presenter view, for a link with `present=rate,depth`: large, and with only those controls."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from gbt.ui.runtime.visitor import PRESENT, visitor
from gbt.ui.widgets import DRAWN, control

#: These cannot be used without their controls.
WORK_PAGES = ("data", "compare")
_STYLE = Path(__file__).with_suffix(".css").read_text()


@contextmanager
def presenting(page: str) -> Iterator[None]:
    """Around a page. Of the controls that it draws, those named are repeated under its picture."""
    names = visitor().choices.get(PRESENT)
    if names is None:
        yield
        return
    drawn = st.session_state[DRAWN] = {}
    if page not in WORK_PAGES:
        st.html(f"<style>{_STYLE}</style>")
    yield
    named = [drawn[name] for name in dict.fromkeys(names.split(",")) if name in drawn]
    if named and page not in WORK_PAGES:
        with st.container(horizontal=True, vertical_alignment="center", key="lectern"):
            for option, among in named:
                control(option, among=among, place="lectern", help=None)
