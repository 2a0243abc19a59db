"""Correcting how a file is read, and the ways out when it cannot be used."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbt.data.cells.habits import AmbiguityError
from gbt.data.files.separators import SEPARATORS
from gbt.data.files.workbooks import sheet_names
from gbt.data.phrases import quoted
from gbt.data.recipe import ReadOptions
from gbt.ui.data.choices import empty_sources, menu
from gbt.ui.data.upload import Draft, Upload, propose
from gbt.ui.widgets import literal

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "big5": "Chinese (traditional)",
    "cp949": "Korean",
}
#: For each keyword of `read_table`: its label, its help and its alternatives.
READING: dict[str, tuple[str, str, Mapping[Any, str]]] = {
    "separator": ("Separator", "What stands between the cells of a row.", SEPARATORS),
    "encoding": ("Encoding", "Change this if accented letters look wrong.", ENCODINGS),
    "header": (
        "First row",
        "Whether the first row names the columns or is already data.",
        {True: "Names", False: "Data"},
    ),
    "skip_rows": (
        "Lines to skip",
        "How many lines of titles stand above the table.",
        {count: str(count) for count in range(51)},
    ),
    "decimal": (
        "Decimal mark",
        "Settles whether 1.234 is a little over one or over a thousand.",
        {".": "Point (1,234.5)", ",": "Comma (1.234,5)"},
    ),
    "day_first": (
        "Date order",
        "Settles whether 01/02/2024 is in February or in January.",
        {True: "Day/month/year", False: "Month/day/year"},
    ),
}
AUTOMATIC = "automatic"


def _reread(draft: Draft, option: str, value: Any) -> None:
    options = replace(draft.recipe.reading, **{option: None if value == AUTOMATIC else value})
    choices = draft.recipe.preparing
    if option in ("encoding", "sheet"):  # The classes may have other names then.
        choices = replace(choices, positive_class=None)
    propose(Draft(draft.content, replace(draft.recipe, reading=options, preparing=choices)))


def menus(draft: Draft) -> None:
    """Those that apply to this kind of file, each with what was worked out."""
    found, offered = draft.reading.found if draft.reading else ReadOptions(), dict(READING)
    if draft.reading and not found.separator:
        del offered["separator"], offered["encoding"]
        if not found.sheet:
            del offered["header"], offered["skip_rows"]
    if sheets := draft.reading.sheets if draft.reading else sheet_names(draft.content):
        offered = {"sheet": ("Sheet", "The sheet to read.", {s: s for s in sheets}), **offered}
    is_stuck = draft.reading is None and not isinstance(draft.error, AmbiguityError)
    with st.expander("How the file is read", expanded=is_stuck):
        places = st.columns(len(offered))
        for (option, (label, purpose, titles)), place in zip(offered.items(), places, strict=True):
            given, guess = getattr(draft.recipe.reading, option), getattr(found, option)
            is_guessed = given is None and guess is not None
            automatic = f"Automatic: {titles.get(guess, guess)}" if is_guessed else "Automatic"
            value, change = AUTOMATIC if given is None else given, partial(_reread, draft, option)
            with place:
                menu(option, label, purpose, {AUTOMATIC: automatic, **titles}, value, change)


def _go_back(upload: Upload) -> None:
    empty_sources()
    propose(upload.draft)


def problem(draft: Draft, upload: Upload | None) -> None:
    """The draft's error. A value that can be read in two ways is a question, with its answers."""
    error = draft.error
    if isinstance(error, AmbiguityError):
        st.warning(
            literal(f"{error.doubt}. Which way does this file write it?"), icon=":material/help:"
        )
    else:
        st.error(
            literal(error if draft.reading else f"{quoted(draft.title)}: {error}"),
            icon=":material/error:",
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(error, AmbiguityError):
            _, purpose, titles = READING[error.option]
            for value, title in titles.items():
                answer = partial(_reread, draft, error.option, value)
                st.button(title, help=purpose, type="primary", on_click=answer)
        if upload:
            purpose = "Return to the last table that worked."
            st.button("Go back", help=purpose, on_click=_go_back, args=(upload,))
            st.caption(literal(f"The other pages still use {quoted(upload.draft.title)}."))
