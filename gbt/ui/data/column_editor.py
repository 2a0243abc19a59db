"""The schema as one table that the visitor can edit: a row for each column."""

import re
from dataclasses import replace
from typing import Any, get_args

import pandas as pd
import streamlit as st
from streamlit import column_config as config

from gbt.data.preparing import Prepared
from gbt.data.schema import Column, Schema, Type
from gbt.ui.data.target_choices import with_target
from gbt.ui.data.upload import Draft, current_upload, say

UNUSED_TIME = "time, unused"
ROLES = ("feature", "target", "group", "time", UNUSED_TIME, "unused")
SPELLINGS = {"merged": True, "kept apart": False}
#: Between codes. The comma in -200,0 is not one.
BETWEEN = r";|,(?!\d)"
MOST_ROWS_SHOWN, HEIGHT = 14, 480
FIELDS = {
    "Column": config.TextColumn(pinned=True, disabled=True),
    "Role": config.SelectboxColumn(
        options=ROLES,
        required=True,
        width=115,
        help="Models learn from features. The rows of one group, such as a customer's, are held "
        "out together; with a time, the latest rows are.",
    ),
    "Type": config.SelectboxColumn(
        options=get_args(Type),
        required=True,
        width=95,
        help="A category has no order, as postcodes have none. Text is kept as it was written, "
        "and is not learned from.",
    ),
    "Values": config.TextColumn(disabled=True, width=250),
    "Missing": config.NumberColumn(disabled=True, width=70, help="How many rows have no value."),
    "Missing codes": config.TextColumn(
        width=120, help="Values that mean “not known”, such as: -999; unknown"
    ),
    "Spellings": config.SelectboxColumn(
        options=list(SPELLINGS), width=100, help="Whether labels such as “yes” and “Yes” are one."
    ),
    "Unit": config.TextColumn(width=80, help="A second file in another unit is refused."),
    "Unused because": config.TextColumn(disabled=True),
}


def _role(column: Column) -> str | None:
    return UNUSED_TIME if column.role == "time" and column.used is False else column.role


def _described(draft: Draft, prepared: Prepared | None) -> pd.DataFrame:
    assert draft.table
    schema, reasons = (prepared.schema, prepared.left_out) if prepared else (draft.schema, {})
    if not prepared and (upload := current_upload()) and upload.draft.content is draft.content:
        # After a choice that failed, the other columns keep the roles that they had.
        before, reasons = upload.prepared.schema, upload.prepared.left_out
        roles = {n: replace(c, role=c.role or before[n].role) for n, c in schema.columns.items()}
        schema = replace(schema, columns=roles)
    spellings = {note.column: note.kind for note in draft.table.notes if note.kind in SPELLINGS}
    titles = {is_merged: title for title, is_merged in SPELLINGS.items()}
    rows = [
        (
            *(name, _role(column), column.type),
            *(draft.summaries[name].values, draft.summaries[name].n_missing),
            "; ".join(column.missing or ()),
            spellings.get(name) if column.merge is None else titles[column.merge],
            column.unit or "",
            reasons.get(name, "") if column.role == "unused" else "",
        )
        for name, column in schema.columns.items()
    ]
    return pd.DataFrame(rows, columns=list(FIELDS)).astype({"Role": "str", "Spellings": "str"})


def _changes(field: str, value: Any) -> dict[str, Any]:
    if field == "Missing codes":
        return {"missing": tuple(filter(None, map(str.strip, re.split(BETWEEN, value or ""))))}
    if field == "Spellings":
        return {"merge": SPELLINGS.get(value)}
    return {field.lower(): value or None}


def _with_role(said: Schema, now: Schema, name: str, role: str) -> Schema:
    if role == "target":
        return with_target(said, name)
    if name == now.target:
        said = replace(said, task=None, positive_class=None)
    if role in ("feature", "unused"):
        said = replace(said, random_split=said.random_split or name == now.split_by)
        return said.changed(name, role=role)
    used = False if role == UNUSED_TIME else None
    kind = "group" if role == "group" else "time"
    return replace(said, random_split=False).changed(name, role=kind, used=used)


def _edits(key: str, shown: pd.DataFrame) -> list[tuple[str, str, Any]]:
    """Each (column, field, value) that the visitor entered and `shown` does not have."""
    cells = shown.fillna("")
    return [
        (cells["Column"][int(row)], field, value)
        for row, fields in st.session_state.get(key, {}).get("edited_rows", {}).items()
        for field, value in fields.items()
        if int(row) < len(cells) and (value or "") != cells[field][int(row)]
    ]


def _apply(key: str, shown: pd.DataFrame, draft: Draft, now: Schema) -> None:
    # The target is no longer left to a guess, which another change might sway.
    said = draft.said.changed(now.target, role="target") if now.target else draft.said
    for name, field, value in _edits(key, shown):
        if field == "Role":
            said = _with_role(said, now, name, value)
        else:
            said = said.changed(name, **_changes(field, value))
            said = with_target(said, name) if name == now.target else said
    say(draft, said)


def column_editor(draft: Draft, prepared: Prepared | None) -> None:
    """`prepared` is None when the choices so far gave an error."""
    shown, version = _described(draft, prepared), st.session_state.get("editor_version", 0)
    # The editor lays old edits over new values, and only a new key makes it forget them.
    if _edits(f"columns_{version}", shown):
        st.session_state.editor_version = version = version + 1
    key = f"columns_{version}"
    st.data_editor(
        shown,
        key=key,
        column_config=FIELDS,
        hide_index=True,
        placeholder="",
        height="content" if len(shown) <= MOST_ROWS_SHOWN else HEIGHT,
        on_change=_apply,
        args=(key, shown, draft, prepared.schema if prepared else draft.schema),
    )
