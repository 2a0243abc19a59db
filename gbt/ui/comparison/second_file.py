"""Predictions for a second table, which is kept while the visitor looks at other things."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.files.export import safe_csv
from gbt.data.files.layout import Cells
from gbt.data.files.workbooks import sheet_names
from gbt.data.new_rows import NewRows, cells_like, new_rows
from gbt.data.notes import sentences
from gbt.data.phrases import counted, joined, quoted
from gbt.data.preparing import Prepared
from gbt.data.schema import ReadOptions
from gbt.experiments.comparison.predictions import (
    predict_new_rows,
    prediction_columns,
    side_by_side,
)
from gbt.experiments.comparison.results import Comparison
from gbt.ui.comparison.goal import pick_model
from gbt.ui.comparison.source import Source
from gbt.ui.data import file_options
from gbt.ui.data.summary import doubts, other_notes
from gbt.ui.runtime import jobs
from gbt.ui.runtime.memory import FOR_TABLES
from gbt.ui.runtime.turns import Need, heavy
from gbt.ui.runtime.visitor import visitor
from gbt.ui.widgets import literal, show_rows


@dataclass
class SecondFile:
    name: str
    content: bytes
    sheets: tuple[str, ...]
    options: ReadOptions = field(default_factory=ReadOptions)
    #: The first table that `read` was worked out for.
    first: Prepared | None = None
    #: As it was written, as it was typed, and as the models take it.
    read: tuple[Cells, NewRows, Dataset] | None = None

    def reread(self, options: ReadOptions) -> None:
        self.options, self.read = options, None

    def read_like(self, first: Prepared) -> tuple[Cells, NewRows, Dataset]:
        if self.read is None or self.first is not first:
            with st.spinner("Reading the file"), heavy(Need.of_file(self.content, FOR_TABLES)):
                cells = cells_like(first.schema, self.content, self.options)
                rows = new_rows(first.schema, first.dataset.features, cells, {})
            new = Dataset(self.name, rows.features, np.zeros(len(cells.frame)), private=True)
            self.first, self.read = first, (cells, rows, new)
        return self.read


def _take_file() -> None:
    jobs.stop(predict_new_rows)
    file, work = st.session_state.new_rows, visitor().work
    if isinstance(file, UploadedFile):
        work.second_file = SecondFile(file.name, content := file.getvalue(), sheet_names(content))
    elif file is None:  # Otherwise it is the browser's memory of an earlier connection's file.
        work.second_file = None


def predict_second_file(found: Comparison, source: Source, prepared: Prepared) -> None:
    with st.container(horizontal=True, gap="medium"):
        outcome, goal = pick_model(found, source.dataset)
    threshold = found.threshold(outcome, goal, source.dataset)
    choices, results = st.columns([2, 3], gap="medium")
    with choices:
        words = "A table with the same columns as the first; it need not have the target."
        st.file_uploader("New rows", key="new_rows", on_change=_take_file, help=words)
    if (file := visitor().work.second_file) is None:
        return
    try:
        cells, rows, new = file.read_like(prepared)
    except DataError as error:
        with results:
            file_options.problem(error, f"{quoted(file.name)}: ", file.options, file.reread)
        file_options.menus(file.options, None, file.sheets, error, file.reread)
        return
    file_options.menus(file.options, rows.reading, file.sheets, None, file.reread)
    choices.caption(other_notes(rows.notes))
    for doubt in sentences(doubts(rows.notes)):
        results.warning(literal(doubt))
    # A file with semicolons goes back to a spreadsheet that expects them.
    decimal = rows.reading.decimal or prepared.schema.reading.decimal or "."
    marks = (";", decimal) if rows.reading.separator == ";" else (",", ".")
    job = jobs.start(predict_new_rows, prepared.dataset, found.request, outcome, new)
    with results:
        for predicted in job.follow():
            columns = prediction_columns(outcome.title, predicted, found.classes, threshold)
            _show_predictions(file.name, cells.frame, columns, marks, bool(found.classes))


def _tally(labels: pd.Series, most: int = 4) -> str:
    counts = labels.value_counts()
    shown = [f"{count:,} {quoted(label)}" for label, count in counts.head(most).items()]
    if len(counts) > most:
        shown.append(f"{counts.iloc[most:].sum():,} others")
    return joined(shown)


def _show_predictions(
    name: str,
    table: pd.DataFrame,
    predicted: pd.DataFrame,
    marks: tuple[str, str],
    are_labels: bool,
) -> None:
    @heavy(Need.of_cells(table.size))
    def predictions() -> bytes:
        return safe_csv(side_by_side(table, predicted), *marks)

    words = f"The rows of {quoted(name)} in their order, with the predictions added"
    if are_labels:
        words += f": {_tally(predicted.iloc[:, 0])}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            counted(len(table), "new row"),
            predictions,
            "new-predictions.csv",
            on_click="ignore",
            icon=":material/download:",
        )
        st.caption(literal(f"{words}."), width="stretch")
    show_rows(side_by_side(predicted.head(100), table.head(100)), height=250)
