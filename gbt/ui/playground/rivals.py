"""The forest and the SVM beside the Playground's booster."""

import time

import plotly.graph_objects as go
import streamlit as st

from gbt.data.split import Split
from gbt.experiments.plane import Plane
from gbt.experiments.playground.rivals import Rival, fit_rivals
from gbt.figures.curves import loss_name, loss_text
from gbt.figures.surfaces import prediction_surfaces
from gbt.ui.pictures import panel_chart
from gbt.ui.runtime import jobs
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import visitor

#: Loading Plotly keeps a new tab busy for a second, so the player gets to load first.
HEAD_START_SECONDS = 1.0
POINTS_SHOWN = 300


def show_rivals(split: Split, plane: Plane) -> None:
    """Call it last on a page. Only new data or a new split starts new work."""
    st.subheader("Other models on the same split")
    job = jobs.start(fit_rivals, split, plane, is_short=True)
    if visitor().is_first_run:
        time.sleep(HEAD_START_SECONDS)
    for rivals in job.follow():
        caption = _caption(rivals, split)
        with st.container(width=720):
            panel_chart(remember(_surfaces, split, plane, rivals), caption, "rivals")


def _surfaces(split: Split, plane: Plane, rivals: tuple[Rival, ...]) -> go.Figure:
    def score(rival: Rival) -> str:
        # The player's loss chart is in MSE too, so the numbers can be compared.
        if rival.accuracy is None:
            return f"MSE {loss_text(rival.loss)}"
        return f"accuracy {rival.accuracy:.1%}"

    panels = {f"{rival.title}\ntest {score(rival)}": rival.surface for rival in rivals}
    return prediction_surfaces(plane, panels, split.dataset, points=split.test_sample(POINTS_SHOWN))


def _caption(rivals: tuple[Rival, ...], split: Split) -> str:
    dataset, n_train = split.dataset, len(split.train_rows)
    best_first = sorted(rivals, key=lambda rival: rival.loss)
    ranking = ", ".join(f"{rival.title} {loss_text(rival.loss)}" for rival in best_first)
    samples = "".join(
        f" {rival.title} learned from {rival.n_rows:,} of the {n_train:,} training points."
        for rival in rivals
        if rival.n_rows < n_train
    )
    short = " (MSE)" if dataset.is_regression else ""
    return f"Test {loss_name(dataset)}{short}, best first: {ranking}.{samples}"
