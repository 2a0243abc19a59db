"""Surfaces over a plane: one square panel, a row of them or a grid, all on one colour scale.

`panels` maps each panel's title to a model's output on `plane.grid(size)`. A title is plain text,
with at most one line break; `per_row` is all of them by default.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from gbt.data.dataset import Dataset
from gbt.data.phrases import amount
from gbt.experiments.plane import Axis, Plane
from gbt.figures.dots import dots_image
from gbt.figures.theme import (
    DIVERGING,
    SURFACE_OPACITY,
    class_colours,
    diverging,
    plain,
    translucent,
)

Colours = Sequence[tuple[float, str]]
#: For amounts that start at zero, such as disagreement.
SEQUENTIAL = ((0.0, translucent("#8e6fd8", 0)), (1.0, translucent("#8e6fd8", 0.9)))
FRAME_COLOUR = "rgba(128,128,128,0.5)"
#: In the whole figure: more would hide the surfaces.
MOST_POINTS = 1800
#: Between two panels, as a share of a panel's side.
COLUMN_GAP = 0.07
#: From where to where, across an aside's panel, its scale is drawn.
STRIP = (1.04, 1.09)
#: In pixels: a line of a title, a letter of a tick's label, and an axis's title with its gaps.
LINE, LETTER, AXIS_TITLE = 18, 7, 32
#: Keys sit under the panels, where they take no width from them on a phone.
BELOW = {"orientation": "h", "x": 0.5, "xanchor": "center"}
BELOW |= {"yref": "container", "y": 0, "yanchor": "bottom"}


class Aside(NamedTuple):
    """One more panel, the last, of amounts from zero to `top` on a scale of its own."""

    title: str
    values: np.ndarray
    top: float


def prediction_surfaces(
    plane: Plane,
    panels: Mapping[str, np.ndarray],
    dataset: Dataset,
    *,
    points: Dataset | None = None,
    per_row: int | None = None,
    aside: Aside | None = None,
) -> go.Figure:
    """Class probabilities (a column per class) or, for regression `dataset`, predicted values."""
    if dataset.is_regression:
        low, high = np.percentile(dataset.target, [2, 98])
        label, limits = f"Predicted {dataset.target_name}", (low, high)
        return value_surfaces(
            plane, panels, label, limits, points=points, per_row=per_row, aside=aside
        )
    if len(dataset.classes) > 2:
        return _class_surfaces(plane, panels, dataset, points, per_row, aside)
    percentages = {title: np.rint(100 * p[:, 1]).astype(np.uint8) for title, p in panels.items()}
    label = f"Probability of class {dataset.classes[1]}"
    colours = diverging(*class_colours(dataset))
    layout: dict[str, Any] = {"points": points, "per_row": per_row, "aside": aside}
    drawn = value_surfaces(plane, percentages, label, (0, 100), colours=colours, **layout)
    drawn.update_traces(hovertemplate="%{z}%<extra></extra>", selector={"coloraxis": "coloraxis"})
    return drawn.update_coloraxes(colorbar={"ticksuffix": "%", "tickvals": [0, 50, 100]})


def value_surfaces(
    plane: Plane,
    panels: Mapping[str, np.ndarray],
    label: str,
    limits: tuple[float, float] | None = None,
    *,
    colours: Colours = DIVERGING,
    points: Dataset | None = None,
    per_row: int | None = None,
    aside: Aside | None = None,
) -> go.Figure:
    """One number per cell, on a scale over `limits`, or else centred on zero."""
    reach = max(float(np.abs(values).max()) for values in panels.values()) or 1.0
    low, high = limits or (-reach, reach)
    layers = {
        title: [heatmap(values) | {"hovertemplate": "%{z:.3~g}<extra></extra>"}]
        for title, values in panels.items()
    }
    scale = colour_scale(colours, label, low, high)
    return panel_grid(plane, layers, per_row, points, aside, coloraxis=scale)


def colour_scale(colours: Colours, label: str, low: float, high: float) -> dict[str, Any]:
    bar = {
        "title": {"text": plain(label), "side": "bottom"},
        "thickness": 9,
        "len": 0.7,
        "nticks": 5,
    }
    bar |= BELOW | {"ypad": 8, "outlinewidth": 0}
    return {"colorscale": colours, "cmin": low, "cmax": high, "colorbar": bar}


def _class_surfaces(
    plane: Plane,
    panels: Mapping[str, np.ndarray],
    dataset: Dataset,
    points: Dataset | None,
    per_row: int | None,
    aside: Aside | None,
) -> go.Figure:
    """The likeliest class's colour, fading to nothing where all classes are equally likely."""
    count, shades, solid = len(dataset.classes), 50, class_colours(dataset)
    colours = [
        ((k + end) / count, translucent(solid[k], end * SURFACE_OPACITY))
        for k in range(count)
        for end in (0, 1)
    ]
    layers = {}
    for title, probability in panels.items():
        lead = (count * probability.max(axis=1) - 1) / (count - 1)
        # Each class has its own stretch of the scale; a shade keeps clear of both its ends.
        shade = probability.argmax(axis=1) * shades + np.rint(1 + lead * (shades - 2))
        layers[title] = [heatmap(shade.astype(np.uint16)) | {"hoverinfo": "skip"}]
    key = {"type": "scatter", "x": [np.nan], "y": [np.nan], "mode": "markers", "showlegend": True}
    layers[next(iter(layers))] += [
        key | {"name": f"Class {plain(name)}", "marker": {"color": solid[k], "size": 10}}
        for k, name in enumerate(dataset.classes)
    ]
    scale = {"colorscale": colours, "cmin": 0, "cmax": count * shades, "showscale": False}
    return panel_grid(plane, layers, per_row, points, aside, coloraxis=scale)


def heatmap(values: np.ndarray) -> dict[str, Any]:
    """Equal neighbouring rows and columns are sent once, which makes a tree a handful of cells."""
    size = math.isqrt(len(values))
    cells = values.reshape(size, size)
    rows = np.flatnonzero(np.r_[True, (cells[1:] != cells[:-1]).any(axis=1)])
    columns = np.flatnonzero(np.r_[True, (cells[:, 1:] != cells[:, :-1]).any(axis=0)])
    if len(rows) * len(columns) > len(values) / 10:
        rows = columns = np.arange(size)  # Plotly paints even cells far faster than uneven ones.
    cells = cells[np.ix_(rows, columns)]
    return {
        "type": "heatmap",
        "x": (np.r_[columns, size] / size).astype(np.float32),
        "y": (np.r_[rows, size] / size).astype(np.float32),
        "z": cells.astype(np.float32) if cells.dtype.kind == "f" else cells,
        "coloraxis": "coloraxis",
    }


def panel_grid(
    plane: Plane,
    layers: Mapping[str, list[dict[str, Any]]],
    per_row: int | None,
    points: Dataset | None = None,
    aside: Aside | None = None,
    **layout: Any,
) -> go.Figure:
    """Each title's traces, which are in the plane's positions, in a square panel of their own.

    The panels lie side by side on one pair of axes, since each further pair is slow to draw.
    """
    n_dotted = len(layers)
    if aside:
        layers = {**layers, aside.title: _aside_layer(aside)}
    n_columns = min(per_row or len(layers), len(layers))
    n_rows = math.ceil(len(layers) / n_columns)
    title_height = LINE * max(len(title.splitlines()) for title in layers) + 4
    lefts = np.arange(n_columns) * (1 + COLUMN_GAP)
    least_side = 300 / max(n_columns, 3)  # Of a panel in pixels, as on a phone.
    bottoms = np.arange(n_rows)[::-1] * (1 + title_height / least_side)
    corners = [(x, y) for y in bottoms.tolist() for x in lefts.tolist()][: len(layers)]

    traces, titles = [], []
    for (x, y), (title, layer) in zip(corners, layers.items(), strict=True):
        traces += [t | {"x": np.add(t["x"], x), "y": np.add(t["y"], y)} for t in layer]
        text = "<br>".join(map(plain, title.splitlines()))
        place = {"x": x + 0.5, "y": y + 1, "yanchor": "bottom", "showarrow": False}
        titles.append(place | {"text": text})
    if points is not None and plane.y.name:
        dots = dots_image(plane, points, MOST_POINTS // n_dotted)
        image = {"source": dots, "xref": "x", "yref": "y", "sizex": 1, "sizey": 1}
        layout["images"] = [image | {"x": x, "y": y + 1} for x, y in corners[:n_dotted]]

    across, up = _axis(plane.x, lefts), _axis(plane.y, bottoms)
    right_margin, width = 4, lefts.max() + 1
    if aside:
        x, y = corners[-1]
        label = {"x": x + STRIP[1], "xanchor": "left", "showarrow": False, "font": {"size": 11}}
        ends = {"bottom": (y, "0"), "top": (y + 1, amount(aside.top, 2))}
        titles += [label | {"y": at, "yanchor": end, "text": n} for end, (at, n) in ends.items()]
        if x == lefts.max():
            right_margin, width = LETTER * (len(ends["top"][1]) + 1), x + STRIP[1]
            across["range"] = (-0.01, width + 0.01)
    layout |= {
        "template": "none",
        "height": 380 if n_rows == 1 else 130 + 150 * n_rows,
        "xaxis": across,
        "yaxis": up | {"scaleanchor": "x"},
        # Wide enough from the start, or Plotly would widen them and draw everything again.
        "margin": {
            "l": AXIS_TITLE + LETTER * max(map(len, up["ticktext"])),
            "r": right_margin,
            "t": title_height,
            "b": AXIS_TITLE + LINE,
            "pad": 0,
        },
        "annotations": titles,
        "legend": BELOW | {"itemclick": False, "itemdoubleclick": False},
        "dragmode": False,
        "meta": {
            "columns": n_columns,
            "aspect": (bottoms.max() + 1) / width,
            "title_height": title_height,
            # With less width than this, Plotly slants the names of categories.
            "label_width": n_columns * LETTER * sum(len(name) + 2 for name in plane.x.categories),
        },
    }
    return go.Figure([*traces, _frames(corners)], layout)


def _aside_layer(aside: Aside) -> list[dict[str, Any]]:
    """Its scale is a strip that is drawn with it, and so stays beside it at any size."""
    scale = {"colorscale": SEQUENTIAL, "zmin": 0, "zmax": aside.top, "showscale": False}
    scale |= {"coloraxis": None, "hovertemplate": "%{z:.3~g}<extra></extra>"}
    levels = np.linspace(0, aside.top, 40, dtype=np.float32)[:, None]
    strip = {"type": "heatmap", "x": STRIP, "y": np.linspace(0, 1, len(levels) + 1), "z": levels}
    return [heatmap(aside.values) | scale, strip | scale]


def _frames(corners: list[tuple[float, float]]) -> dict[str, Any]:
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (np.nan, np.nan)])
    x, y = np.vstack([square + corner for corner in corners]).T
    line = {"color": FRAME_COLOUR, "width": 1}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}


def _axis(axis: Axis, starts: np.ndarray) -> dict[str, Any]:
    """The same ticks for each of the panels that begin at `starts`."""
    positions, labels = axis.ticks()
    if not axis.categories:
        # Panels are small and close together: at most two ticks, away from the corners.
        inner = [i for i, position in enumerate(positions) if 0.1 < position < 0.9] or [0]
        kept = sorted({inner[0], inner[-1]})
        positions, labels = [positions[i] for i in kept], [labels[i] for i in kept]
    labels = [plain(label if len(label) < 15 else label[:13] + "…") for label in labels]
    return {
        "title": {"text": plain(axis.title), "standoff": 4},
        "range": (-0.01, starts.max() + 1.01),
        "constrain": "domain",
        "fixedrange": True,
        "tickvals": np.add.outer(starts, positions).ravel().tolist(),
        "ticktext": labels * len(starts),
        "showticklabels": bool(axis.name),
        "ticks": "",
        "ticklabelstandoff": 3,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
    }
