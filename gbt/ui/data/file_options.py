"""Correcting how a file is read, for the first table and for a second."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbt.data.errors import AmbiguityError, DataError
from gbt.data.files.separators import SEPARATORS
from gbt.data.schema import ReadOptions
from gbt.ui.widgets import literal, menu

Change = Callable[[ReadOptions], None]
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


def _reread(given: ReadOptions, change: Change, option: str, value: Any) -> None:
    change(replace(given, **{option: None if value == AUTOMATIC else value}))


def menus(
    given: ReadOptions,
    found: ReadOptions | None,
    sheets: tuple[str, ...],
    error: DataError | None,
    change: Change,
) -> None:
    """Those that apply to this kind of file, each with what was `found` if it could be read."""
    offered = dict(READING)
    if found and not found.separator:
        del offered["separator"]
        if not found.encoding:
            del offered["encoding"]
        if not found.sheet:
            del offered["header"], offered["skip_rows"]
    if sheets:
        offered = {"sheet": ("Sheet", "The sheet to read.", {s: s for s in sheets}), **offered}
    is_stuck = found is None and not isinstance(error, AmbiguityError)
    with st.expander("How the file is read", expanded=is_stuck), st.container(horizontal=True):
        for option, (label, purpose, titles) in offered.items():
            value, guess = getattr(given, option), getattr(found, option, None)
            is_guessed = value is None and guess is not None
            automatic = f"Automatic: {titles.get(guess, guess)}" if is_guessed else "Automatic"
            titles, value = {AUTOMATIC: automatic, **titles}, AUTOMATIC if value is None else value
            menu(option, label, purpose, titles, value, partial(_reread, given, change, option))


def problem(error: DataError, opening: str, given: ReadOptions, change: Change) -> None:
    """A value that can be read in two ways is a question, with its answers."""
    if not isinstance(error, AmbiguityError):
        st.error(literal(f"{opening}{error}"), icon=":material/error:")
        return
    question = f"{error.doubt}. Which way does this file write it?"
    st.warning(literal(question), icon=":material/help:")
    _, purpose, titles = READING[error.option]
    with st.container(horizontal=True):
        for value, title in titles.items():
            answer = partial(_reread, given, change, error.option, value)
            st.button(title, help=purpose, type="primary", on_click=answer)
