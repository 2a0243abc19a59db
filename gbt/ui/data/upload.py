"""The table that a visitor has brought, kept across pages with the choices made about it.

A `Draft` is a file with the choices on the page, and may fail. The last draft that worked is
the `Upload`, which every page uses, so that a failure loses nothing.
"""

import hashlib
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import streamlit as st

from gbt.data.catalogue import BUNDLED, bundled_csv, host_files
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.files.sizes import NO_MEMORY
from gbt.data.phrases import listed, quoted
from gbt.data.preparing import Prepared, prepare_table
from gbt.data.reading import content_of, read_cells, table_of
from gbt.data.schema import Schema
from gbt.data.table import Table
from gbt.projects.project import is_project
from gbt.ui.data.summary import Summary, summaries
from gbt.ui.project.file import ProjectFile
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.memory import FOR_TABLES, FOR_WORK, ServerFullError
from gbt.ui.runtime.turns import Need, heavy
from gbt.ui.runtime.visitor import visitor
from gbt.ui.runtime.work import Work, is_crowded
from gbt.ui.runtime.workers import apart

LARGE_BYTES = 500_000


@dataclass(frozen=True, eq=False)
class Draft:
    content: bytes = field(repr=False)
    file_name: str
    #: Whether `file_name` is a key of BUNDLED, and so no file at all.
    is_bundled: bool = False
    #: The visitor's own choices, so that all the rest is guessed anew after each change.
    said: Schema = field(default_factory=Schema)
    #: The last reading that worked, with the types that were asked of it.
    table: Table | None = None
    read_with: object = None
    summaries: dict[str, Summary] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    error: DataError | None = None
    guessed_target: str | None = None
    #: An earlier table's columns and choices, which hold for a file with the very same columns.
    earlier: tuple[list[str], Schema] | None = None
    #: The project that it came in, or that was waiting for it. While one waits, `content` is empty.
    project: ProjectFile | None = None

    @property
    def title(self) -> str:
        return BUNDLED[self.file_name] if self.is_bundled else self.file_name

    @property
    def is_waiting(self) -> bool:
        """For a table, on behalf of a project that has none."""
        return self.project is not None and self.project.project.table is None and not self.content

    @property
    def schema(self) -> Schema:
        """The table's, with the visitor's choices laid over it."""
        assert self.table
        found = self.table.schema
        columns = {
            name: replace(column.cells, **self.said[name].keywords())
            for name, column in found.columns.items()
        }
        return replace(self.said, reading=found.reading, columns=columns)


@dataclass(frozen=True, eq=False)
class Upload:
    draft: Draft
    table: Table
    prepared: Prepared

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @cached_property
    def digest(self) -> str:
        """For caches. Unlike the data set's, it tells of the columns that are left out too."""
        digest = hashlib.sha256(self.draft.content)
        digest.update(repr(self.prepared.schema).encode())
        return digest.hexdigest()


_held: WeakValueDictionary[tuple[str, str], Upload] = WeakValueDictionary()


def current_upload() -> Upload | None:
    """What lies behind the data called "uploaded"."""
    return visitor().work.upload


def current_draft() -> Draft | None:
    return visitor().work.draft


def propose(draft: Draft) -> None:
    """For callbacks, which cannot show progress: `settle` does the work."""
    visitor().work.draft = draft


def say(draft: Draft, said: Schema) -> None:
    table = draft.table if said.reading == draft.said.reading else None
    propose(replace(draft, said=said, table=table, error=None))


def _opened(draft: Draft) -> Draft:
    """If the file is a project, a draft of its table."""
    if draft.table or not is_project(draft.content):
        return draft
    file = ProjectFile(draft.file_name, draft.content)
    name, content = file.project.table or (file.name, b"")
    return Draft(content, name, said=file.said, project=file)


def _check_columns(file: ProjectFile, names: Collection[str]) -> None:
    needed = [str(file.project.schema.target), *file.project.schema.used]
    if absent := [name for name in needed if name not in names]:
        raise DataError(f"It lacks columns that {quoted(file.name)} needs: {listed(absent)}.")


def _read(draft: Draft) -> Draft:
    said = draft.said
    if draft.table and draft.read_with == said.cell_types:
        return draft
    cells = read_cells(draft.content, said.reading)
    if draft.project and not draft.project.is_taken_up:
        _check_columns(draft.project, cells.frame.columns)
    elif draft.earlier and draft.earlier[0] == list(cells.frame):
        said = replace(draft.earlier[1], reading=said.reading)
    if said.target and said.target not in cells.frame:  # It was read with other names.
        said = replace(said, task=None, positive_class=None)
    said = replace(said, columns={n: c for n, c in said.columns.items() if n in cells.frame})
    table = table_of(cells, said)
    return replace(
        draft,
        said=said,
        table=table,
        read_with=said.cell_types,
        summaries=summaries(table.frame),
        sheets=cells.sheets,
        earlier=None,
    )


def _whole_numbers_as(frame: pd.DataFrame, cast: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    """But not those with gaps, such as long ids, which numpy's types cannot hold."""
    columns = {
        name: cast(x) if isinstance(x.dtype, np.dtype) and x.dtype.kind == "i" else x
        for name, x in frame.items()
    }
    return pd.DataFrame(columns, copy=False)


def _prepare(draft: Draft) -> Prepared:
    assert draft.table
    frame = _whole_numbers_as(draft.table.frame, lambda column: column.astype("int64"))
    return prepare_table(replace(draft.table, frame=frame, schema=draft.schema), draft.title)


def _as_saved(draft: Draft, prepared: Prepared) -> tuple[Draft, Prepared]:
    saved = draft.project.project if draft.project and not draft.project.is_taken_up else None
    if saved and saved.table and draft.said == saved.said and prepared.schema != saved.schema:
        # The release that saved it guessed otherwise, and its guesses stand.
        draft = _read(replace(draft, said=saved.schema, table=None))
        prepared = _prepare(draft)
    return draft, prepared


def _taken(draft: Draft) -> Upload | Draft:
    """If there is no table to be had, the draft says why."""
    try:
        if (draft := _opened(draft)).is_waiting:
            return draft
        draft = _read(draft)
        draft, prepared = _as_saved(draft, _prepare(draft))
    except DataError as error:
        # A new error, because the old one's traceback would keep the parsed cells alive.
        return replace(draft, error=type(error)(*error.args))
    except MemoryError:
        logging.getLogger(__name__).exception("Out of memory while reading a table")
        return replace(draft, error=DataError(NO_MEMORY))
    if not draft.said.target and not draft.project:
        draft = replace(draft, guessed_target=prepared.schema.target)
    assert draft.table
    # A digit takes two bytes in a file, and would take eight here.
    frame = _whole_numbers_as(draft.table.frame, partial(pd.to_numeric, downcast="integer"))
    table = replace(draft.table, frame=frame)
    return Upload(replace(draft, table=table), table, prepared)


def _taken_apart(draft: Draft) -> Upload | Draft:
    """In a worker, because reading a large file here would hold up everyone else's Python."""

    def with_own_content(found: Draft) -> Draft:
        return replace(found, content=draft.content) if found.content == draft.content else found

    try:
        found = apart(_taken, draft)
    except ServerFullError:
        raise
    except DataError as error:
        return replace(draft, error=DataError(*error.args))
    if isinstance(found, Draft):
        return with_own_content(found)
    return replace(found, draft=with_own_content(found.draft))


def _held_once(upload: Upload) -> Upload:
    """With the cells of another tab's equal table, if there is one: a class brings the same file.

    Each has read its own, so neither can tell.
    """
    if twin := _held.get(key := (upload.digest, upload.draft.title)):
        table = replace(upload.table, frame=twin.table.frame)
        prepared = replace(upload.prepared, dataset=twin.dataset)
        upload = Upload(replace(upload.draft, table=table), table, prepared)
    _held[key] = upload
    return upload


def take(work: Work, draft: Draft) -> None:
    """Read and prepare `draft`. If that fails, it gets the error and the earlier table stays."""
    is_apart = len(draft.content) > LARGE_BYTES and is_crowded()
    found = (_taken_apart if is_apart else _taken)(draft)
    if isinstance(found, Draft):
        work.draft = found
        return
    if work.upload and work.upload.draft.content is not found.draft.content:
        work.second_file = None  # Compare's, which went with the last table.
    work.upload = upload = _held_once(found)
    work.draft, work.own_data["uploaded"] = upload.draft, upload.dataset


def settle() -> None:
    """Take the draft, if it is new."""
    work = visitor().work
    if work.draft is None or work.draft.error or (work.upload and work.upload.draft is work.draft):
        return
    draft, held = work.draft, work.upload and work.upload.draft.content
    is_new = draft.table is None and draft.content is not held
    need = Need.of_file(draft.content, FOR_TABLES if is_new else FOR_WORK)
    try:
        with st.spinner("Reading the table…", show_time=True), heavy(need):
            take(work, draft)
    except ServerFullError:
        kept = replace(draft, content=b"") if is_new else draft
        work.draft = replace(kept, error=ServerFullError())
        st.rerun()  # So that the uploader lets go of the file too.


def ready_draft(name: str) -> Draft:
    """`name` is a key of `ready_made()`."""
    is_bundled = name in BUNDLED
    content = bundled_csv(name) if is_bundled else content_of(host_files()[name])
    return Draft(content, name, is_bundled)


def ready_table(name: str) -> Upload:
    """With every guess accepted. It is the same for everyone, so its results are shared."""
    version = 0 if name in BUNDLED else host_files()[name].stat().st_mtime_ns
    return remember(_ready_table, name, version)


def _ready_table(name: str, version: int) -> Upload:
    work, draft = Work(), ready_draft(name)
    with heavy(Need.of_file(draft.content)):
        take(work, draft)
    if work.upload is None:
        why = (work.draft and work.draft.error) or "It holds no table. Open it on Your data."
        raise DataError(f"{quoted(name)}: {why}")
    prepared = work.upload.prepared
    public = replace(prepared, dataset=replace(prepared.dataset, private=False))
    return replace(work.upload, prepared=public)
