"""The forest and the SVM beside the Playground's booster."""

import time

import plotly.graph_objects as go
import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.plane import Plane
from gbt.experiments.playground.rivals import Rival, Rivals, fit_rivals
from gbt.figures.curves import loss_name, loss_text
from gbt.figures.surfaces import prediction_surfaces
from gbt.ui.pictures import panel_chart
from gbt.ui.runtime import jobs
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import visitor

#: Loading Plotly keeps a new tab busy for a second, so the player gets to load first.
HEAD_START_SECONDS = 1.0


def show_rivals(split: Split, plane: Plane) -> None:
    """Call it last on a page. Only new data or a new split starts new work."""
    st.subheader("Other models on the same split")
    job = jobs.start(fit_rivals, split, plane, is_short=True)
    if visitor().is_first_run:
        time.sleep(HEAD_START_SECONDS)
    for rivals in job.follow():
        caption = _caption(rivals, split.dataset)
        with st.container(width=720):
            panel_chart(remember(_surfaces, split.dataset, rivals), caption, "rivals")


def _surfaces(dataset: Dataset, rivals: Rivals) -> go.Figure:
    def score(rival: Rival) -> str:
        # The player's loss chart is in MSE too, so the numbers can be compared.
        if rival.accuracy is None:
            return f"MSE {loss_text(rival.loss)}"
        return f"accuracy {rival.accuracy:.1%}"

    panels = {f"{rival.title}\ntest {score(rival)}": rival.surface for rival in rivals.models}
    return prediction_surfaces(rivals.plane, panels, dataset, points=rivals.points)


def _caption(rivals: Rivals, dataset: Dataset) -> str:
    losses = {rival.title: rival.loss for rival in rivals.models}
    ranking = ", ".join(
        f"{name} {loss_text(losses[name])}" for name in sorted(losses, key=losses.__getitem__)
    )
    samples = "".join(
        f" {rival.title} learned from {rival.n_rows:,} of the {rivals.n_train:,} training points."
        for rival in rivals.models
        if rival.n_rows < rivals.n_train
    )
    short = " (MSE)" if dataset.is_regression else ""
    return f"Test {loss_name(dataset)}{short}, best first: {ranking}.{samples}"
