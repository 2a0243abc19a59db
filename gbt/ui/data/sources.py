"""Choosing a table: an upload, one of the host's, or one of scikit-learn's."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from gbt import limits
from gbt.data.catalogue import ready_made
from gbt.data.errors import DataError
from gbt.data.files.refusals import FORMATS
from gbt.data.schema import Schema
from gbt.ui.controls import DATA
from gbt.ui.data.model_file import is_model, propose_model
from gbt.ui.data.upload import (
    Draft,
    Upload,
    current_draft,
    current_upload,
    propose,
    ready_draft,
    ready_table,
)
from gbt.ui.runtime.memory import ServerFullError
from gbt.ui.runtime.visitor import choose, chosen, visitor


def _start(name: str, draft: Callable[[], Draft]) -> None:
    upload, last = current_upload(), current_draft()
    earlier = (list(upload.table.frame), upload.draft.said) if upload else None
    try:
        new = replace(draft(), earlier=earlier)
    except DataError as error:
        new = Draft(b"", name, error=error)
    # A project without a table waits until one has been read, however many fail first.
    file = last.project if last else None
    if file and not file.is_taken_up and not file.project.table and new.content:
        new = replace(new, said=file.said, project=file)
    propose(new)


def _uploader_key() -> str:
    return f"table_file_{st.session_state.get('tables_picked', 0)}"


def _empty_sources() -> None:
    """So that neither goes on showing an earlier table. Only a new key empties an uploader."""
    file, run = st.session_state.pop(_uploader_key(), None), get_script_run_ctx()
    if isinstance(file, UploadedFile) and run:  # Streamlit would hold it until the tab closes.
        run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)  # type: ignore[attr-defined]
    st.session_state.tables_picked = st.session_state.get("tables_picked", 0) + 1
    st.session_state.table_ready_made = None


def _take_file() -> None:
    if isinstance(file := st.session_state[_uploader_key()], UploadedFile):
        if is_model(content := file.getvalue()):
            propose_model(file.name, content)
            _empty_sources()
        else:
            _start(file.name, lambda: Draft(content, file.name))
            st.session_state.table_ready_made = None


def _take_ready_made() -> None:
    name = st.session_state.table_ready_made
    _empty_sources()
    if name in ready_made():
        _start(name, lambda: ready_draft(name))


def open_linked_table() -> None:
    """The ready-made table that the other pages show, unless that would replace another."""
    if visitor().work.draft is None and (name := chosen(DATA)) in ready_made():
        _start(name, lambda: ready_draft(name))


def use_upload(upload: Upload) -> None:
    """A ready-made table keeps its name in links for as long as the visitor has changed nothing."""
    draft, name = upload.draft, "uploaded"
    if draft.said == Schema() and not draft.project and draft.file_name in ready_made():
        with suppress(DataError):  # The visitor's own file may only share the name.
            is_same = ready_table(draft.file_name).draft.content == draft.content
            name = draft.file_name if is_same else name
    choose(DATA, name)


def source_controls() -> None:
    draft, file = current_draft(), st.session_state.get(_uploader_key())
    if draft and isinstance(draft.error, ServerFullError) and not draft.content and file:
        _empty_sources()
    (own, offered), titles = st.columns([3, 2]), ready_made()
    own.file_uploader(
        "Upload a table, a model or a project",
        key=_uploader_key(),
        on_change=_take_file,
        max_upload_size=limits.MAX_UPLOAD_MB,
        help=f"{FORMATS}, also in a zip or gzip file; a model from XGBoost, LightGBM or "
        "CatBoost; or a .gbt project. Only you see it.",
    )
    offered.selectbox(
        "Or pick one",
        list(titles),
        index=None,
        format_func=titles.__getitem__,
        placeholder="Ready-made tables",
        key="table_ready_made",
        on_change=_take_ready_made,
        help="A made-up table, those that come with scikit-learn, and any that the host has added.",
    )


def go_back(upload: Upload) -> None:
    _empty_sources()
    propose(upload.draft)
