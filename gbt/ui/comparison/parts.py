"""The tables and charts that every view is made of."""

import pandas as pd
import streamlit as st

from gbt.figures.comparison.chart import USUAL_HEIGHT, Chart
from gbt.ui.pictures import panel_chart
from gbt.ui.widgets import chart

#: A score with its interval, in Markdown.
MARKED = "**{score}** :small[({low} to {high})]"


def show_table(frame: pd.DataFrame, key: str) -> None:
    st.container(key=key).table(frame, border="horizontal", hide_index=True)


def show_chart(shown: Chart) -> None:
    st.markdown(f"**{shown.title}**")
    # A chart with many bars or classes needs its own height; the others follow the window.
    show = chart if shown.figure.layout.height > USUAL_HEIGHT else panel_chart
    show(shown.figure, shown.caption, shown.key)
