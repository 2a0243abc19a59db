"""A model's file that is brought to Your data, before its table or after it."""

import io
from contextlib import suppress

import streamlit as st

from gbt.data.errors import DataError
from gbt.data.files.refusals import model_kind
from gbt.data.phrases import counted, listed, quoted
from gbt.ensembles.exchange.archive import Archive
from gbt.projects.project import PROJECT, is_project
from gbt.ui.data.upload import Upload
from gbt.ui.model.files import ModelFile, settle_file, shown_file
from gbt.ui.widgets import literal

ICON = ":material/account_tree:"


def is_model(content: bytes) -> bool:
    if is_project(content):
        with suppress(DataError):  # Opening it as a project says what is damaged.
            return PROJECT not in Archive(io.BytesIO(content))
    return model_kind(content) is not None


def propose_model(name: str, content: bytes) -> None:
    st.session_state.model_draft = ModelFile(name, content)


def settle_model(upload: Upload | None) -> None:
    """Read a new file as the Model page would, and say what is to be done with it."""
    if "model_draft" in st.session_state:
        settle_file()
        del st.session_state.model_draft  # It failed, and would follow the visitor to Model.
    file, project = shown_file(), upload.draft.project if upload else None
    if not (file and file.model) or (project and project.digest == file.digest):
        return
    model = file.model
    words = f"{quoted(file.name)} holds {counted(model.n_stages, 'stage')} from "
    words += f"{model.source.library}."
    if upload:
        st.caption(f"{ICON} {literal(words)} **Watch it learn** opens it with this table.")
    else:
        columns = listed(model.names) if model.names else counted(len(model.categories), "column")
        words += f" To replay them, upload its table, with the target. It uses {columns}."
        st.info(literal(words), icon=ICON)
