"""Boosting for a numeric target, step by step: residuals, the tree fitted to them, the sum."""

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.playground.run import playable
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.regression import LOSS_NOTES, LOSSES, check, verdict
from gbt.experiments.settings import Settings
from gbt.ui import player, regression
from gbt.ui.controls import booster_controls, current_settings, phone_controls
from gbt.ui.opening.welcome import wait_for_booster
from gbt.ui.player.fits import recorded
from gbt.ui.player.payload import Part
from gbt.ui.runtime import jobs
from gbt.ui.widgets import control

#: Below this many rows × trees, scikit-learn takes about a second.
SHORT_CHECK = 1_000_000

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Regression", anchor=False, width="content")
with heading.container(horizontal=True, vertical_alignment="center", width="content"):
    st.caption("Try:", width="content")
    regression.preset_buttons()
status = heading.empty()

settings = current_settings()
with st.sidebar:
    data_controls = st.container()
    loss = control(regression.LOSS, buttons=True)
    shows_all_losses = control(regression.ALL_LOSSES)
    is_checked = control(regression.CHECK)
    booster_controls()
with data_controls:
    regression.data_controls(settings)
wait_for_booster(only_to_fit=True)


def work_of(scatter: Scatter, settings: Settings) -> tuple[Dataset, Settings, str]:
    return scatter.train, playable(scatter, settings), loss


work, job = work_of(regression.current_scatter(settings)[0], settings), None
if is_checked:
    job = jobs.start(check, *work, is_short=len(work[0]) * settings.trees < SHORT_CHECK)
else:
    jobs.stop(check)


def picture() -> Part:
    settings = current_settings()
    scatter, notes = regression.current_scatter(settings)
    notes = [*notes, LOSS_NOTES[loss]] if loss in LOSS_NOTES else notes
    model = recorded(scatter, settings, status, loss)
    overlays = [
        player.Overlay(other, title, recorded(scatter, settings, status, other))
        for other, title in LOSSES.items()
        if shows_all_losses and other != loss
    ]
    if job and work_of(scatter, settings) != work:
        notes = [*notes, "scikit-learn will fit the same model when you let go."]
    elif job and job.result:
        theirs = player.model_part(job.result.ensemble, scatter)
        overlays.append(player.Overlay("sklearn", "scikit-learn", theirs))
        notes = [*notes, verdict(job.result, *work)]
    elif job and job.is_running:
        notes = [*notes, "scikit-learn is fitting the same model…"]
    return player.message(
        scatter,
        settings,
        model,
        overlays=overlays,
        loss=loss,
        notes=notes,
        generator_options=regression.CURVE_OPTIONS,
    )


player.play(picture, *regression.CURVE_OPTIONS)
phone_controls()

# Our picture never waits for the check.
if job:
    with status.container():
        job.watch()
