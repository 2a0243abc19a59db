"""Choosing a table: an upload, one of the host's, or one of scikit-learn's."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from gbt import limits
from gbt.data.catalogue import BUNDLED, bundled_csv, host_files
from gbt.data.errors import DataError
from gbt.data.files.refusals import FORMATS
from gbt.data.reading import content_of
from gbt.ui.data.upload import Draft, Upload, current_upload, propose


def _start(name: str, content: Callable[[], bytes], is_bundled: bool = False) -> None:
    upload = current_upload()
    earlier = (list(upload.table.frame), upload.draft.said) if upload else None
    try:
        propose(Draft(content(), name, is_bundled, earlier=earlier))
    except DataError as error:
        propose(Draft(b"", name, error=error))


def _uploader_key() -> str:
    return f"table_file_{st.session_state.get('tables_picked', 0)}"


def _empty_sources() -> None:
    """So that neither goes on showing an earlier table. Only a new key empties an uploader."""
    st.session_state.tables_picked = st.session_state.get("tables_picked", 0) + 1
    st.session_state.table_ready_made = None


def _take_file() -> None:
    if isinstance(file := st.session_state[_uploader_key()], UploadedFile):
        _start(file.name, file.getvalue)
        st.session_state.table_ready_made = None


def _take_ready_made() -> None:
    name, files = st.session_state.table_ready_made, host_files()
    _empty_sources()
    if name in BUNDLED:
        _start(name, partial(bundled_csv, name), is_bundled=True)
    elif name in files:
        _start(name, partial(content_of, files[name]))


def source_controls() -> None:
    own, ready_made = st.columns([3, 2])
    own.file_uploader(
        "Upload a table",
        key=_uploader_key(),
        on_change=_take_file,
        max_upload_size=limits.MAX_UPLOAD_MB,
        help=f"{FORMATS}, also in a zip or gzip file. Only you see it.",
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


def go_back(upload: Upload) -> None:
    _empty_sources()
    propose(upload.draft)
