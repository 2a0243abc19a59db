"""Puts a run on the page, in the player."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.drawing import as_points
from gbt.experiments.plane import axes_of
from gbt.experiments.playground.run import cut_short
from gbt.experiments.playground.scatter import Scatter, scatter_of, truth_grid
from gbt.experiments.regression import LOSSES
from gbt.experiments.settings import Settings
from gbt.ui import controls
from gbt.ui.options import Number, Option
from gbt.ui.player import payload
from gbt.ui.player.component import mount
from gbt.ui.player.layouts import Scene, layouts_part
from gbt.ui.player.live import live
from gbt.ui.player.payload import Part
from gbt.ui.player.saving import page_options, plane_page
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.questions import offer
from gbt.ui.runtime.redraw import follow_alone
from gbt.ui.runtime.visitor import chosen, visitor
from gbt.ui.widgets import refusals_shown


class Overlay(NamedTuple):
    """Another model of the same scatter: a line on a curve, a difference view on a surface."""

    name: str
    title: str
    model: Part


def play(
    make: Callable[[], Part], *own_sliders: Number[Any], alone_for: Sequence[Option[Any]] = ()
) -> None:
    """`make` gives the `message` for the visitor's choices. It is called as `live` describes.

    Nothing else on the page may depend on the options in `alone_for`.
    """

    def draw() -> None:
        with refusals_shown():
            mount(live(make, *own_sliders))

    offer("page", lambda question: plane_page(make(), *page_options(question)).encode())
    follow_alone(draw, alone_for)


def message(
    scatter: Scatter,
    settings: Settings,
    model: Part,
    *,
    overlays: Sequence[Overlay] = (),
    loss: str = "squared_error",
    notes: Sequence[str] = (),
    generator_options: Sequence[Option[Any]] = controls.GENERATOR_OPTIONS,
    can_draw: bool = False,
    follows_last: bool = False,
    scene: Scene | None = None,
) -> Part:
    """`loss` is what a regression minimised. With `follows_last`, refits go to the last stage.

    With a `scene`, the player opens on that view and keeps its own, apart from the address.
    """
    described = _described(controls.BOOSTER_OPTIONS, settings)
    of_data = (*(generator_options if scatter.train.truth else ()), *controls.SPLIT_OPTIONS)
    if scatter.train.is_regression:
        described["Loss"] = LOSSES[loss]
    return remember(_scatter_part, scatter) | {
        "model": model,
        "loss": loss,
        "overlays": [overlay._asdict() for overlay in overlays],
        "settings": described,
        "dataSettings": _described(of_data, settings),
        "notes": [*cut_short(scatter, settings), *notes],
        "canDraw": can_draw,
        "drawing": _own_drawing() if can_draw else None,
        "followsLast": follows_last,
        **layouts_part(scatter, settings, loss, scene),
    }


def unfitted_message(drawing: Dataset, problem: str) -> Part:
    """A drawing that cannot be learned from yet, so that the visitor can go on drawing."""
    unsplit = scatter_of(drawing, drawing.with_rows(np.arange(0)), axes_of(drawing))
    rest = {"model": None, "overlays": [], "notes": [problem], "canDraw": True}
    return _scatter_part(unsplit) | rest | {"drawing": _own_drawing()}


def _described(options: Sequence[Option[Any]], settings: Settings) -> Part:
    """A lesson's settings are not the visitor's."""
    return {option.label: getattr(settings, option.name, chosen(option)) for option in options}


def _own_drawing() -> np.ndarray | None:
    """Whatever data is on screen, so that a player which has just opened cannot draw over it."""
    drawing = visitor().work.own_data.get("drawn")
    return None if drawing is None else as_points(drawing).astype(np.float32)


def _scatter_part(scatter: Scatter) -> Part:
    # Without its rows, a data set stands for its truth, which all sizes and seeds share.
    truth = remember(truth_grid, scatter.train.with_rows(np.arange(0)))
    return payload.scatter_part(scatter) | {"truth": payload.truth_part(truth)}
