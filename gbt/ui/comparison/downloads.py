"""What there is to take away. Each file is built only when its button is pressed."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from gbt.data.files.export import safe_csv
from gbt.experiments.comparison.predictions import held_out_predictions
from gbt.experiments.comparison.results import Comparison
from gbt.figures.comparison.report import html_report
from gbt.ui.comparison.second_file import predict_second_file
from gbt.ui.comparison.source import Source
from gbt.ui.comparison.views import threshold_of
from gbt.ui.runtime.visitor import chosen


def downloads(found: Comparison, source: Source) -> None:
    threshold = chosen(threshold_of(source.dataset))

    def report() -> str:
        return html_report(found, source.dataset, source.rows(found.test_rows), source.notes)

    def scores() -> bytes:
        settings = pd.Series({o.title: o.settings for o in found.outcomes}, name="settings")
        return safe_csv(found.scores.join(found.intervals).join(settings).reset_index())

    def predictions() -> bytes:
        return safe_csv(held_out_predictions(found, source.rows(found.test_rows), threshold))

    def script() -> str:
        return source.script(found.request)

    files: dict[str, tuple[str, Callable[[], str | bytes], str]] = {
        "Report": ("comparison.html", report, "Every chart, in one file that works offline."),
        "Scores": ("scores.csv", scores, "The scores, their intervals and the settings."),
        "Predictions": ("predictions.csv", predictions, "Every model's, for each held-out row."),
        "Script": ("reproduce.py", script, "Python code that gives these scores again."),
    }
    for place, (label, (name, build, words)) in zip(st.columns(4), files.items(), strict=True):
        with place.container(gap="xxsmall"):
            st.download_button(label, build, name, on_click="ignore", icon=":material/download:")
            st.caption(words)
    st.subheader("Predict a second file", anchor=False)
    if source.upload:
        predict_second_file(found, source, source.upload.prepared)
    else:
        st.caption("Once you bring a table on Your data, any model here can label another like it.")
