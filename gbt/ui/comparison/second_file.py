"""Predictions for a second table, which is kept while the visitor looks at other things."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.files.export import safe_csv
from gbt.data.files.layout import Cells
from gbt.data.files.workbooks import sheet_names
from gbt.data.frames import unique_names
from gbt.data.phrases import counted, joined, quoted
from gbt.data.prepared import Prepared
from gbt.data.scales import DOUBT
from gbt.data.summary import notes_by_weight
from gbt.experiments.comparison.predictions import (
    predict_new_rows,
    prediction_columns,
    side_by_side,
)
from gbt.experiments.comparison.results import Comparison
from gbt.ui.comparison.source import Source
from gbt.ui.comparison.views import pick_model
from gbt.ui.data.choices import menu
from gbt.ui.runtime import jobs
from gbt.ui.widgets import literal, show_rows


@dataclass
class SecondFile:
    name: str
    content: bytes
    sheets: tuple[str, ...]
    sheet: str | None = None
    #: What the rest was worked out for: the first table's digest, and the sheet.
    read_for: tuple[str, str | None] | None = None
    #: As it was written, as the models take it, and notes on both.
    read: tuple[Cells, Dataset, tuple[str, ...]] | None = None


def _take_file() -> None:
    st.session_state.pop("second_file", None)
    jobs.stop(predict_new_rows)
    if file := st.session_state.new_rows:
        content = file.getvalue()
        st.session_state.second_file = SecondFile(file.name, content, sheet_names(content))


def _sheet_menu(file: SecondFile) -> None:
    def pick(name: str) -> None:
        file.sheet = name or None

    titles = {"": "The largest", **{sheet: sheet for sheet in file.sheets}}
    menu("second_sheet", "Sheet", "The sheet to predict.", titles, file.sheet or "", pick)


def _read(file: SecondFile, prepared: Prepared) -> tuple[Cells, Dataset, tuple[str, ...]]:
    if file.read is None or file.read_for != (prepared.dataset.digest, file.sheet):
        with st.spinner("Reading the file"):
            cells = prepared.cells_of(file.content, file.sheet)
            features, notes = prepared.features_of(cells)
        new = Dataset(file.name, features, np.zeros(len(features)), private=True)
        file.read_for, file.read = (prepared.dataset.digest, file.sheet), (cells, new, notes)
    return file.read


def predict_second_file(found: Comparison, source: Source, prepared: Prepared) -> None:
    choices, results = st.columns([2, 3], gap="medium")
    with choices:
        words = "A table with the same columns as the first; it need not have the target."
        st.file_uploader("New rows", key="new_rows", on_change=_take_file, help=words)
        file: SecondFile | None = st.session_state.get("second_file")
        if file and len(file.sheets) > 1:
            _sheet_menu(file)
        outcome, threshold = pick_model(found, source)
    if file is None:
        return
    try:
        cells, new, notes = _read(file, prepared)
    except DataError as error:
        results.error(literal(f"{quoted(file.name)}: {error}"))
        return
    for note in notes_by_weight(notes):
        (results.warning if note.startswith(DOUBT) else choices.caption)(literal(note))
    job = jobs.start(predict_new_rows, prepared.dataset, found.request, outcome, new)
    with results:
        for predicted in job.follow():
            columns = prediction_columns(outcome.title, predicted, found.classes, threshold)
            _show_predictions(file.name, cells, columns, prepared)


def _tally(labels: pd.Series, most: int = 4) -> str:
    counts = labels.value_counts()
    shown = [f"{count:,} {quoted(label)}" for label, count in counts.head(most).items()]
    if len(counts) > most:
        shown.append(f"{counts.iloc[most:].sum():,} others")
    return joined(shown)


def _show_predictions(name: str, cells: Cells, predicted: pd.DataFrame, first: Prepared) -> None:
    table = cells.frame.set_axis(unique_names(cells.frame), axis=1)
    # A file with semicolons goes back to a spreadsheet that expects them.
    marks = (";", first.read_as.decimal or ".") if cells.found.separator == ";" else (",", ".")
    words = f"The rows of {quoted(name)} in their order, with the predictions added"
    if first.dataset.classes:
        words += f": {_tally(predicted.iloc[:, 0])}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            counted(len(table), "new row"),
            lambda: safe_csv(side_by_side(table, predicted), *marks),
            "new-predictions.csv",
            on_click="ignore",
            icon=":material/download:",
        )
        st.caption(literal(f"{words}."), width="stretch")
    show_rows(side_by_side(predicted.head(100), table.head(100)), height=250)
