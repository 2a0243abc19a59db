"""Choosing a table, what to predict in it and from which columns.

These choices hold the visitor's own words, so they live in the draft and never in the link.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbt import limits
from gbt.data.catalogue import BUNDLED, bundled_csv, host_files
from gbt.data.errors import DataError
from gbt.data.prepared import Prepared
from gbt.data.reading import content_of
from gbt.data.recipe import PrepareOptions, ReadOptions, Recipe
from gbt.ui.data.upload import Draft, propose


def menu(
    name: str,
    label: str,
    purpose: str,
    titles: Mapping[Any, str],
    value: Any,
    change: Callable[[Any], None],
) -> None:
    """A menu that shows `value` and reports a new one to `change`."""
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


def empty_sources() -> None:
    """So that neither goes on showing an earlier table. Only a new key empties an uploader."""
    st.session_state.tables_picked = st.session_state.get("tables_picked", 0) + 1
    st.session_state.table_ready_made = None


def _take_file() -> None:
    if file := st.session_state[_uploader_key()]:
        _start(file.name, file.getvalue)
        st.session_state.table_ready_made = None


def _take_ready_made() -> None:
    name, files = st.session_state.table_ready_made, host_files()
    empty_sources()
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


def _prepare_with(draft: Draft, **changes: Any) -> None:
    recipe = replace(draft.recipe, preparing=replace(draft.recipe.preparing, **changes))
    propose(replace(draft, recipe=recipe, error=None))


def _use(draft: Draft, changes: dict[str, bool], target: str | None) -> None:
    """Only the visitor's own changes are kept, so that the rest follows a new target."""
    earlier = draft.recipe.preparing.columns
    _prepare_with(
        draft, columns=(earlier if isinstance(earlier, dict) else {}) | changes, target=target
    )


def _change_target(draft: Draft, name: str) -> None:
    split_by = draft.recipe.preparing.split_by
    split_by = None if split_by == name else split_by
    _prepare_with(draft, target=name, task=None, positive_class=None, split_by=split_by)


def leave_out_button(draft: Draft, prepared: Prepared) -> None:
    st.button(
        "Leave it out" if len(prepared.giveaways) == 1 else "Leave them out",
        help="Keep whatever gives the target away from the models.",
        on_click=_use,
        args=(draft, dict.fromkeys(prepared.giveaways, False), prepared.options.target),
    )


def target_controls(draft: Draft, prepared: Prepared | None) -> None:
    """`prepared` is None when the choices so far gave an error."""
    assert draft.reading
    table, now = draft.reading.table, prepared.options if prepared else draft.recipe.preparing
    # Text is always classes, so only a column of numbers has a choice of task.
    has_task = now.target in table and table[now.target].dtype.kind in "if"
    has_positive = prepared is not None and now.positive_class is not None
    places = iter(st.columns(1 + has_task + has_positive))
    with next(places):
        menu(
            "target",
            "Target to predict",
            "The column that the models predict from the others.",
            {name: name for name in table},
            now.target,
            partial(_change_target, draft),
        )
    if has_task:
        with next(places):
            menu(
                "task",
                "Task",
                "Classification predicts one of a few labels; regression predicts an amount.",
                {"classification": "Classification", "regression": "Regression"},
                now.task,
                lambda task: _prepare_with(
                    draft, target=now.target, task=task, positive_class=None
                ),
            )
    if prepared and has_positive:
        with next(places):
            menu(
                "positive",
                "Positive class",
                "The class whose probability is drawn and whose precision and recall are scored.",
                {name: name for name in sorted(prepared.dataset.classes)},
                now.positive_class,
                lambda name: _prepare_with(draft, target=now.target, positive_class=name),
            )
    left_out, held_out = st.columns([3, 2])
    with left_out:
        _left_out_control(draft, prepared, now.target)
    with held_out:
        _split_control(draft, now)


def _left_out_control(draft: Draft, prepared: Prepared | None, target: str | None) -> None:
    assert draft.reading
    others = [name for name in draft.reading.table if name != target]
    changes = draft.recipe.preparing.columns
    by_hand = [n for n in others if isinstance(changes, dict) and changes.get(n) is False]
    st.session_state.table_left_out = before = list(prepared.left_out) if prepared else by_hand

    def change() -> None:
        after = st.session_state.table_left_out
        _use(draft, {name: name in before for name in {*before} ^ {*after}}, target)

    st.multiselect(
        "Columns left out",
        others,
        key="table_left_out",
        placeholder="None",
        help="Add a column here to keep it from the models, or remove one to use it after all.",
        on_change=change,
    )


def _split_control(draft: Draft, now: PrepareOptions) -> None:
    assert draft.reading
    titles: dict[Any, str] = {False: "Random rows"}
    for name, dtype in draft.reading.table.dtypes.items():
        if name != now.target:
            titles[name] = f"The latest by {name}" if dtype.kind == "M" else f"Groups of {name}"
    menu(
        "split",
        "Hold out",
        "What the models are tested on: whole groups if one customer, say, has several rows, and "
        "the latest rows if they are to predict the future.",
        titles,
        now.split_by or False,
        lambda name: _prepare_with(draft, target=now.target, split_by=name),
    )
