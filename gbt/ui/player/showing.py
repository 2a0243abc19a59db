"""From a scene and settings to the player on the page, with progress while a fit takes long."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt.data.dataset import Dataset
from gbt.experiments.playing import playable, record
from gbt.experiments.scene import Scene, truth_grid, unsplit_scene
from gbt.experiments.settings import Settings
from gbt.ui import controls
from gbt.ui.cache import remember
from gbt.ui.player import payload
from gbt.ui.player.component import mount
from gbt.ui.player.payload import Part

QUIET_SECONDS = 0.15


class Overlay(NamedTuple):
    """Another model of the same scene: a line on a curve, a difference view on a surface."""

    name: str
    title: str
    model: Part


def fitted(scene: Scene, settings: Settings, status: DeltaGenerator, loss: str = "") -> Part:
    """The booster as the player takes it. `status` is an `st.empty()` for the progress bar."""
    with status:
        model = remember(_fit, scene, playable(scene, settings), loss)
    status.empty()
    return model


def _fit(scene: Scene, settings: Settings, loss: str) -> Part:
    next_report = time.monotonic() + QUIET_SECONDS

    def report(done: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            # If a control has changed meanwhile, Streamlit ends this run here, and the fit with it.
            st.progress(done / settings.trees, f"Fitting stage {done:,} of {settings.trees:,}")
            next_report = time.monotonic() + QUIET_SECONDS

    extra = {"loss": loss} if loss else {}
    return payload.recording_part(record(scene, settings, report, **extra), scene)


def play(
    scene: Scene,
    settings: Settings,
    model: Part,
    *,
    overlays: Sequence[Overlay] = (),
    labels: dict[str, str] | None = None,
    notes: Sequence[str] = (),
    can_draw: bool = False,
) -> None:
    """`labels` adds to the settings by which a pinned run is told from the current one."""
    stages = playable(scene, settings).trees
    if stages < settings.trees:
        limit = (
            f"Only the first {stages:,} of {settings.trees:,} stages are fitted, to stay quick. "
            "Shallower trees or fewer points allow more."
        )
        notes = [limit, *notes]
    options = (*controls.MAIN_OPTIONS, *controls.FINER_OPTIONS, *controls.SPLIT_OPTIONS)
    described = {option.label: getattr(settings, option.name) for option in options}
    message = {
        "model": model,
        "overlays": [overlay._asdict() for overlay in overlays],
        "settings": {"Data": scene.train.name, **described, **(labels or {})},
        "notes": notes,
        "canDraw": can_draw,
    }
    mount(payload.pack(remember(_scene_part, scene) | message))


def show_unfitted(drawing: Dataset, problem: str) -> None:
    """A drawing that cannot be learned from yet, so that the visitor can go on drawing."""
    message = {"model": None, "overlays": [], "notes": [problem], "canDraw": True}
    mount(payload.pack(_scene_part(unsplit_scene(drawing)) | message))


def _scene_part(scene: Scene) -> Part:
    # Without its rows, a data set stands for its truth, which all sizes and seeds share.
    truth = remember(truth_grid, scene.train.with_rows(np.arange(0)))
    return payload.scene_part(scene) | {"truth": payload.truth_part(truth)}
