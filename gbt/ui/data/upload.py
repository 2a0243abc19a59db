"""The table that a visitor has brought, kept across pages with the choices made about it.

A `Draft` is a file with the choices on the page, and may fail. The last draft that worked is
the `Upload`, which every page uses, so that a failure loses nothing.
"""

import logging
from dataclasses import dataclass, field, replace

import pandas as pd
import streamlit as st

from gbt.data.catalogue import BUNDLED
from gbt.data.errors import DataError
from gbt.data.prepared import Prepared
from gbt.data.preparing import prepare
from gbt.data.reading import Reading, read
from gbt.data.recipe import PrepareOptions, Recipe
from gbt.data.summary import describe_columns
from gbt.ui.controls import DATA
from gbt.ui.runtime.visitor import choose, visitor


@dataclass(frozen=True, eq=False)
class Draft:
    content: bytes = field(repr=False)
    recipe: Recipe
    reading: Reading | None = None
    #: The summary of each column, kept because a large table is slow to summarise.
    columns: pd.DataFrame | None = None
    error: DataError | None = None

    @property
    def title(self) -> str:
        return BUNDLED[self.recipe.file_name] if self.recipe.bundled else self.recipe.file_name


@dataclass(frozen=True, eq=False)
class Upload:
    draft: Draft
    table: pd.DataFrame
    prepared: Prepared

    @property
    def recipe(self) -> Recipe:
        """With the suggested target and columns spelled out, for a script to repeat."""
        return replace(self.draft.recipe, preparing=self.prepared.options)


def current_upload() -> Upload | None:
    """What lies behind `visitor().own_data["uploaded"]`."""
    return st.session_state.get("upload")


def current_draft() -> Draft | None:
    return st.session_state.get("draft")


def propose(draft: Draft) -> None:
    """For callbacks, which cannot show progress: `settle` does the work."""
    st.session_state.draft = draft


def use_upload() -> None:
    choose(DATA, "uploaded")


def settle() -> None:
    """Read and prepare a new draft and, if that works, make it the data on every page."""
    draft, upload = current_draft(), current_upload()
    if draft is None or draft.error or (upload and upload.draft is draft):
        return
    with st.spinner("Reading the table…", show_time=True):
        try:
            reading = draft.reading or read(draft.content, draft.recipe.reading)
            columns = describe_columns(reading.table) if draft.columns is None else draft.columns
            draft = replace(draft, reading=reading, columns=columns)
            if not draft.recipe.preparing.fits(reading.table):  # It was read with other names.
                draft = replace(draft, recipe=replace(draft.recipe, preparing=PrepareOptions()))
            choices = draft.recipe.preparing.keywords()
            prepared = prepare(reading.table, name=draft.title, **choices)
        except DataError as error:
            # A new error, because the old one's traceback would keep the parsed cells alive.
            propose(replace(draft, error=type(error)(*error.args)))
            return
        except MemoryError:
            logging.getLogger(__name__).exception("Out of memory while reading a table")
            too_big = DataError("The table does not fit in memory: keep fewer rows or columns.")
            propose(replace(draft, error=too_big))
            return
        if upload and upload.draft.content is not draft.content:
            st.session_state.pop("second_file", None)  # Compare's, which went with the last table.
        visitor().own_data["uploaded"] = prepared.dataset
        use_upload()
        propose(draft)
        # Last, so that a run which is interrupted before this is simply done again.
        st.session_state.upload = Upload(draft, reading.table, prepared)
