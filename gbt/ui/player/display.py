"""Puts a run on the page, in the player."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gbt.data.dataset import Dataset
from gbt.experiments.plane import axes_of
from gbt.experiments.playground.run import cut_short
from gbt.experiments.playground.scatter import Scatter, scatter_of, truth_grid
from gbt.experiments.regression import LOSSES
from gbt.experiments.settings import Settings
from gbt.ui import controls
from gbt.ui.player import payload
from gbt.ui.player.component import mount
from gbt.ui.player.payload import Part
from gbt.ui.runtime.cache import remember


class Overlay(NamedTuple):
    """Another model of the same scatter: a line on a curve, a difference view on a surface."""

    name: str
    title: str
    model: Part


def play(
    scatter: Scatter,
    settings: Settings,
    model: Part,
    *,
    overlays: Sequence[Overlay] = (),
    loss: str = "squared_error",
    notes: Sequence[str] = (),
    can_draw: bool = False,
    follows_last: bool = False,
) -> None:
    """`loss` is what a regression minimised. With `follows_last`, refits go to the last stage."""
    options = (*controls.MAIN_OPTIONS, *controls.FINER_OPTIONS, *controls.SPLIT_OPTIONS)
    described = {option.label: getattr(settings, option.name) for option in options}
    if scatter.train.is_regression:
        described["Loss"] = LOSSES[loss]
    message = {
        "model": model,
        "loss": loss,
        "overlays": [overlay._asdict() for overlay in overlays],
        "settings": {"Data": scatter.train.name, **described},
        "notes": [*cut_short(scatter, settings), *notes],
        "canDraw": can_draw,
        "followsLast": follows_last,
    }
    mount(payload.pack(remember(_scatter_part, scatter) | message))


def show_unfitted(drawing: Dataset, problem: str) -> None:
    """A drawing that cannot be learned from yet, so that the visitor can go on drawing."""
    message = {"model": None, "overlays": [], "notes": [problem], "canDraw": True}
    unsplit = scatter_of(drawing, drawing.with_rows(np.arange(0)), axes_of(drawing))
    mount(payload.pack(_scatter_part(unsplit) | message))


def _scatter_part(scatter: Scatter) -> Part:
    # Without its rows, a data set stands for its truth, which all sizes and seeds share.
    truth = remember(truth_grid, scatter.train.with_rows(np.arange(0)))
    return payload.scatter_part(scatter) | {"truth": payload.truth_part(truth)}
