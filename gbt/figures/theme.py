"""One look for every chart. Scales fade to transparent, so they suit light and dark alike."""

import html
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from gbt.data.dataset import Dataset
from gbt.data.drawing import paints
from gbt.models.registry import BASELINE, MODELS, OWN

#: Blue and orange first. Nine come from colour-blind-safe palettes (Okabe and Ito; Tol). Each of
#: the rest is the mid-tone furthest, in Oklab, from all before it and from the grey of no class.
CLASS_COLOURS = (
    *("#2b83c6", "#f08a1c", "#009e73", "#cc79a7", "#8e6fd8", "#d9c11e", "#56b4e9", "#a8503a"),
    *("#8c9a3c", "#3c23d7", "#8c0087", "#00f0be", "#3c5f00", "#f0bec8", "#4b5073", "#05cd00"),
    *("#ff1446", "#ff69ff", "#d705a0", "#c3a0ff", "#8728dc", "#9bbea0", "#9b003c", "#415fff"),
    *("#91eb0a", "#9b508c", "#c846eb", "#6e7350", "#87dcf5", "#005ab4", "#008700", "#ff8c91"),
    *("#ff4ba5", "#784600", "#dc5a00", "#00c88c", "#cd0055", "#5f37a0", "#007382", "#5f91ff"),
    *("#00aa1e", "#ff91dc", "#ffb473", "#aa7300", "#c89b82", "#6e6e91", "#91be32", "#b4dc91"),
    *("#af0fbe", "#7d4655"),
)
#: For series that have no colour of their own, which must not be mistaken for classes.
SERIES_COLOURS = ("#8e6fd8", "#009e73", "#cc79a7", "#8a8f98", "#b59b12", "#a8503a", "#3fb6c6")
TRAIN_COLOUR = "#8a8f98"
TEST_COLOUR = "#8e6fd8"
TRUTH_COLOUR = "#009e73"
#: In the order of `MODELS`, after the baseline. None is the truth's green or the baseline's grey.
MODEL_COLOURS = (
    *("#8e6fd8", "#b59b12", "#3fb6c6", "#cc79a7"),
    *("#a8503a", "#2f62d9", "#74b72e", "#f0793c"),
)
#: For models that are not in `MODELS`: the visitor's own booster, and the Playground's rivals.
OTHER_MODEL_COLOURS = {OWN: "#12966b", "bagging": "#5f7fa8", "adaboost": "#e0457b"}
LOSS_COLOURS = {"squared_error": CLASS_COLOURS[1], "absolute_error": "#cc79a7", "huber": "#3fb6c6"}
#: Surfaces stay paler than the points on them.
SURFACE_OPACITY = 0.7


def class_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def class_colours(dataset: Dataset) -> list[str]:
    return [class_colour(paint) for paint in paints(dataset)]


def colour_of_model(name: str) -> str:
    if name == BASELINE:
        return TRAIN_COLOUR
    if name in OTHER_MODEL_COLOURS:
        return OTHER_MODEL_COLOURS[name]
    place = [other for other in MODELS if other != BASELINE].index(name)
    return MODEL_COLOURS[place % len(MODEL_COLOURS)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = hex_to_rgb(colour)
    return f"rgba({red},{green},{blue},{opacity})"


def diverging(below: str, above: str) -> list[tuple[float, str]]:
    """A colour scale that fades to nothing in its middle."""
    stops = ((0.0, below, 1), (0.5, below, 0), (0.5, above, 0), (1.0, above, 1))
    return [(at, translucent(colour, ink * SURFACE_OPACITY)) for at, colour, ink in stops]


#: For probability on 0..1, and for scores on a range centred on zero.
DIVERGING = diverging(*CLASS_COLOURS[:2])


def plain(text: object) -> str:
    """Users' text for a Plotly label, which would otherwise render tags, TeX and templates."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%", "&#37;")


def figure(traces: list[Any], x_title: str = "", y_title: str = "", **layout: Any) -> go.Figure:
    """A figure with labelled axes, its legend on top."""
    base = {
        "template": "none",
        "height": 320,
        # Room for the usual labels, or Plotly would widen the margins and draw everything again.
        "margin": {"l": 72, "r": 20, "t": 30, "b": 56},
        "legend": {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom"},
        "xaxis": {"title": {"text": plain(x_title)}, "automargin": True, "zeroline": False},
        "yaxis": {"title": {"text": plain(y_title)}, "automargin": True, "zeroline": False},
    }
    return go.Figure(traces, base).update_layout(**layout)
