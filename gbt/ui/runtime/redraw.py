"""A choice that changes only the picture redraws only that, which costs far less than a page."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from gbt.ui.options import Option
from gbt.ui.runtime.visitor import publish_link, visitor

KEY = "picture"


def follow_alone(draw: Callable[[], None], options: Iterable[Option[Any]]) -> None:
    """Call `draw` now, and by itself after a change to one of `options`.

    Their widgets stay outside the fragment, because only from there does a change stop a long fit.
    """

    @st.fragment(key=KEY)
    def picture() -> None:
        draw()
        publish_link()

    picture()
    visitor().picture_only = {option.name for option in options}


def redraw_for(option: Option[Any]) -> None:
    """Ends the callback of a widget."""
    if option.name in visitor().picture_only:
        st.rerun(KEY)


def redraw_all() -> None:
    """Ends the callback of a widget inside the picture, which would otherwise run alone."""
    visitor().picture_only = set()  # Or a change that cuts this run short would take its place.
    st.rerun()
