"""Choosing a table, and correcting how it is read and what is predicted.

These choices hold the visitor's own words, so they live in the draft and never in the link.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbt import limits
from gbt.data.catalogue import BUNDLED, bundled_csv, host_files
from gbt.data.cells.habits import AmbiguityError
from gbt.data.errors import DataError
from gbt.data.formats.separators import SEPARATORS
from gbt.data.formats.workbooks import sheet_names
from gbt.data.preparing import Prepared
from gbt.data.reading import content_of
from gbt.data.recipe import PrepareOptions, ReadOptions, Recipe
from gbt.ui.upload import Draft, propose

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
        {".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    ),
    "day_first": (
        "Date order",
        "Settles whether 01/02/2024 is in February or in January.",
        {True: "Day/month/year", False: "Month/day/year"},
    ),
}
AUTOMATIC = "automatic"


def _menu(
    name: str,
    label: str,
    purpose: str,
    titles: Mapping[Any, str],
    value: Any,
    change: Callable[[Any], None],
) -> None:
    key = f"table_{name}"
    st.session_state[key] = value
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        help=purpose,
        on_change=lambda: change(st.session_state[key]),
    )


def _start(name: str, content: Callable[[], bytes], bundled: bool = False) -> None:
    recipe = Recipe(name, ReadOptions(), PrepareOptions(), bundled)
    try:
        propose(Draft(content(), recipe))
    except DataError as error:
        propose(Draft(b"", recipe, error=error))


def _uploader_key() -> str:
    return f"table_file_{st.session_state.get('tables_picked', 0)}"


def _take_file() -> None:
    if file := st.session_state[_uploader_key()]:
        _start(file.name, file.getvalue)
        st.session_state.table_ready_made = None


def _take_ready_made() -> None:
    name, files = st.session_state.table_ready_made, host_files()
    # Only a new key empties the uploader, which would go on showing the earlier file.
    st.session_state.tables_picked = st.session_state.get("tables_picked", 0) + 1
    if name in BUNDLED:
        _start(name, partial(bundled_csv, name), bundled=True)
    elif name in files:
        _start(name, partial(content_of, files[name]))


def source_controls() -> None:
    own, ready_made = st.columns([3, 2])
    own.file_uploader(
        "Upload a table",
        key=_uploader_key(),
        on_change=_take_file,
        max_upload_size=limits.MAX_UPLOAD_MB,
        help="CSV, TSV or other text (also gzipped), xlsx, Parquet or Feather; only you see it.",
    )
    ready_made.selectbox(
        "Or pick one",
        [*host_files(), *BUNDLED],
        index=None,
        format_func=lambda name: BUNDLED.get(name, name),
        placeholder="Ready-made tables",
        key="table_ready_made",
        on_change=_take_ready_made,
        help="The tables that come with scikit-learn, and any that the host has added.",
    )


def _reread(draft: Draft, option: str, value: Any) -> None:
    options = replace(draft.recipe.reading, **{option: None if value == AUTOMATIC else value})
    keeps_columns = option in ("decimal", "day_first")
    choices = draft.recipe.preparing if keeps_columns else PrepareOptions()
    propose(Draft(draft.content, replace(draft.recipe, reading=options, preparing=choices)))


def reading_controls(draft: Draft) -> None:
    found, menus = draft.reading.found if draft.reading else ReadOptions(), dict(READING)
    if draft.reading and not found.separator:
        del menus["separator"], menus["encoding"]
        if not found.sheet:
            del menus["header"], menus["skip_rows"]
    if sheets := draft.reading.sheets if draft.reading else sheet_names(draft.content):
        menus = {"sheet": ("Sheet", "The sheet to read.", {s: s for s in sheets}), **menus}
    for option, (label, purpose, titles) in menus.items():
        given, guess = getattr(draft.recipe.reading, option), getattr(found, option)
        is_guessed = given is None and guess is not None
        automatic = f"Automatic: {titles.get(guess, guess)}" if is_guessed else "Automatic"
        value, change = AUTOMATIC if given is None else given, partial(_reread, draft, option)
        _menu(option, label, purpose, {AUTOMATIC: automatic, **titles}, value, change)


def answer_buttons(draft: Draft) -> None:
    """The two readings of an ambiguous value, to be settled in one click."""
    if isinstance(draft.error, AmbiguityError):
        option = draft.error.option
        _, purpose, titles = READING[option]
        for value, title in titles.items():
            st.button(title, help=purpose, on_click=_reread, args=(draft, option, value))


def _prepare_with(draft: Draft, **changes: Any) -> None:
    recipe = replace(draft.recipe, preparing=replace(draft.recipe.preparing, **changes))
    propose(replace(draft, recipe=recipe, error=None))


def leave_out(draft: Draft, names: list[str], target: str | None) -> None:
    assert draft.reading
    used = tuple(name for name in draft.reading.table if name not in names)
    _prepare_with(draft, columns=used, target=target)


def target_controls(draft: Draft, prepared: Prepared | None) -> None:
    """`prepared` is None when the choices so far gave an error."""
    assert draft.reading
    names, now = list(draft.reading.table), prepared.options if prepared else draft.recipe.preparing
    _menu(
        "target",
        "Target",
        "The column to predict from the others.",
        {name: name for name in names},
        now.target,
        lambda name: _prepare_with(draft, target=name, task=None, positive_class=None),
    )
    _menu(
        "task",
        "Task",
        "Classification predicts one of a few labels; regression predicts an amount.",
        {"classification": "Classification", "regression": "Regression"},
        now.task,
        lambda task: _prepare_with(draft, task=task, positive_class=None),
    )
    if prepared and now.positive_class is not None:
        _menu(
            "positive",
            "Positive class",
            "The class whose probability is drawn and whose precision and recall are scored.",
            {name: name for name in sorted(prepared.dataset.classes)},
            now.positive_class,
            lambda name: _prepare_with(draft, positive_class=name),
        )
    others = [name for name in names if name != now.target]
    used = others if now.columns is None else now.columns
    st.session_state.table_left_out = [name for name in others if name not in used]
    st.multiselect(
        "Columns left out",
        others,
        key="table_left_out",
        placeholder="None",
        help="Add a column here to keep it from the models, or remove one to use it after all.",
        on_change=lambda: leave_out(draft, st.session_state.table_left_out, now.target),
    )
