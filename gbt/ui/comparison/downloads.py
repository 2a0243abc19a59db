"""What there is to take away. Each file is built only when its button is pressed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from gbt.data.errors import DataError
from gbt.data.exporting import safe_csv
from gbt.data.summary import notes_by_weight
from gbt.data.wording import counted
from gbt.experiments.comparison.predictions import (
    held_out_predictions,
    predict_new_rows,
    side_by_side,
)
from gbt.experiments.comparison.results import Comparison
from gbt.figures.comparison.report import html_report
from gbt.ui import background
from gbt.ui.comparison.source import Source
from gbt.ui.comparison.views import pick_model
from gbt.ui.upload import Upload
from gbt.ui.widgets import literal, show_rows

PURPOSE = "new rows"


def downloads(found: Comparison, source: Source) -> None:
    def report() -> str:
        return html_report(found, source.dataset, source.rows(found.test_rows), source.notes)

    def scores() -> bytes:
        settings = pd.Series({o.title: o.settings for o in found.outcomes}, name="settings")
        return safe_csv(found.scores.join(found.intervals).join(settings).reset_index())

    def predictions() -> bytes:
        return safe_csv(held_out_predictions(found, source.rows(found.test_rows)))

    def script() -> str:
        return source.script(found.request)

    _button("Report", "comparison.html", report, "Every chart, in one file that works offline.")
    _button("Scores", "scores.csv", scores, "The scores, their intervals and the settings.")
    _button("Predictions", "predictions.csv", predictions, "Every model's, for each held-out row.")
    _button("Script", "reproduce.py", script, "Python code that gives these scores again.")
    st.subheader("Predict a second file", anchor=False)
    if source.upload:
        _second_file(found, source.upload)
    else:
        st.caption("Once you bring a table on Your data, any model here can label another like it.")


def _button(label: str, file_name: str, build: Callable[[], str | bytes], words: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        icon = ":material/download:"
        st.download_button(label, build, file_name, on_click="ignore", icon=icon, width=170)
        st.caption(words, width="stretch")


def _second_file(found: Comparison, upload: Upload) -> None:
    with st.container(horizontal=True):
        outcome = pick_model(found, "The model that predicts the new rows.")
        words = "A table with the same columns as the first; it need not have the target."
        file = st.file_uploader("New rows", help=words)
    if file is None:
        st.session_state.pop("second_file", None)
        background.cancel(PURPOSE)
        return
    dataset, key = upload.prepared.dataset, (file.file_id, upload.prepared.dataset.digest)
    if st.session_state.get("second_file", (None,))[0] != key:
        try:
            with st.spinner("Reading the file"):
                table, features, notes = upload.features_of(file.getvalue())
        except DataError as error:
            st.error(literal(error))
            return
        new = replace(dataset, features=features, target=np.zeros(len(features)))
        st.session_state.second_file = key, table, new, notes
    _, table, new, notes = st.session_state.second_file
    for note in notes_by_weight(notes):
        st.caption(literal(note))
    background.start(PURPOSE, predict_new_rows, dataset, found.request, outcome, new)
    predicted: pd.DataFrame
    for predicted in background.follow(PURPOSE, lambda _: (1.0, "Predicting")):
        _show_predictions(table, predicted)


def _show_predictions(table: pd.DataFrame, predicted: pd.DataFrame) -> None:
    _button(
        counted(len(table), "new row"),
        "new-predictions.csv",
        lambda: safe_csv(side_by_side(table, predicted)),
        "The second file's rows in their order, with the predictions added.",
    )
    show_rows(side_by_side(predicted.head(100), table.head(100)), height=250)
