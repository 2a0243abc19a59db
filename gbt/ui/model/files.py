"""A model from a file: bringing it, and saying which of the table's rows it was trained on."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.phrases import quoted
from gbt.ensembles.exchange import TreeModel, load_model
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.imported import Laid, Marked, Trained, lay_over, possible_marks
from gbt.experiments.model.run import TableRun, run_of
from gbt.ui.data.upload import Upload
from gbt.ui.options import Choice, Switch
from gbt.ui.runtime import jobs
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import choose, chosen, visitor
from gbt.ui.widgets import control, literal

IMPORTED = Switch(
    "imported", "Show the file's model", "Or else a booster that is fitted here.", False
)
ANSWERS: dict[Any, str] = {"unknown": "Not known", "all": "All of them", "none": "None of them"}


@dataclass(eq=False)
class ModelFile:
    name: str
    content: bytes = field(repr=False)
    #: None until it has been read.
    model: TreeModel | None = None
    # Like a data set's, these two decide where results made from it are cached.
    private = True

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def shown_file() -> ModelFile | None:
    file = visitor().work.model_file
    return file if file and file.model and chosen(IMPORTED) else None


def _read(file: ModelFile) -> Iterator[TreeModel]:
    """A job, so that a file which crashes its loader ends only that worker."""
    try:
        yield load_model(file.content)
    except ImportError as absent:
        raise DataError(str(absent)) from None


def _take_upload() -> None:
    if isinstance(file := st.session_state.model_upload, UploadedFile):
        st.session_state.model_draft = ModelFile(file.name, file.getvalue())
    else:
        st.session_state.pop("model_draft", None)


def settle_file() -> None:
    """Read a new file, or one that the browser has brought back. A failure keeps the last one."""
    work, draft = visitor().work, st.session_state.get("model_draft")
    with st.container():
        if (file := draft or work.model_file) and file.model is None:
            job = jobs.start(_read, file, is_short=True)
            file.model = next(iter(list(job.follow())), None)
            if file.model and draft:
                work.model_file = st.session_state.pop("model_draft")
                choose(IMPORTED, True)
                visitor().next_view["stage"] = ""
                st.rerun()
        elif chosen(IMPORTED) and not file:
            st.info("This link is of a model from a file, which no link carries. Open it again.")


def upload_control() -> None:
    file = visitor().work.model_file
    with st.expander("Open a model file", expanded="model_draft" in st.session_state):
        st.file_uploader(
            "Model file",
            key="model_upload",
            on_change=_take_upload,
            max_upload_size=limits.MAX_MODEL_MB,
            help="XGBoost's JSON or UBJSON, LightGBM's text, or a .gbt file. Only you see it.",
        )
    if file:
        control(Switch(IMPORTED.name, literal(f"Show {quoted(file.name)}"), IMPORTED.help, False))


def _answers(file: ModelFile, table: Upload) -> tuple[Choice, dict[str, Trained]]:
    """The question about training rows, which belongs to one file and one table."""
    marks = remember(_marks, file, table)
    answers: dict[str, Trained] = {name: name for name in ANSWERS} | {
        repr(tuple(m)): m for m in marks
    }
    titles = {
        name: f"Those where {answer.column} is {answer.value}"
        if isinstance(answer, Marked)
        else ANSWERS[answer]
        for name, answer in answers.items()
    }
    label, name = "Which rows was it trained on?", f"trained_{file.digest}_{table.digest}"
    purpose = "A model's file does not say. Only rows that it has never seen can test it."
    return Choice(name, label, purpose, "unknown", titles, is_private=True), answers


def _marks(file: ModelFile, table: Upload) -> list[Marked]:
    assert file.model
    try:
        return possible_marks(file.model, table.table.frame, table.prepared)
    except DataError:  # The page says why, where there is room.
        return []


def training_rows_control(file: ModelFile, table: Upload) -> None:
    control(_answers(file, table)[0])


def imported_exhibit(file: ModelFile, table: Upload) -> Exhibit:
    question, answers = _answers(file, table)
    trained = answers[chosen(question)]
    (matrix, _, notes), run = remember(_laid, file, table, trained)
    frame, origin = table.table.frame, (file.digest, trained)
    return Exhibit.of_table(matrix, run, frame, table.prepared, origin=origin, notes=tuple(notes))


def _laid(file: ModelFile, table: Upload, trained: Trained) -> tuple[Laid, TableRun]:
    assert file.model
    try:
        laid = lay_over(file.model, table.table.frame, table.prepared, trained)
    except DataError as misfit:
        pair = f"{quoted(file.name)} does not fit {quoted(table.draft.title)}"
        raise DataError(f"{pair}. {misfit} You can bring its own table on Your data.") from None
    return laid, run_of(laid.matrix, laid.ensemble)
