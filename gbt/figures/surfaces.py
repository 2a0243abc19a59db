"""Surfaces over a plane: one square panel, a row of them or a grid, all on one colour scale.

`panels` maps each panel's title to a model's output on `plane.grid(size)`. A title is plain text,
with at most one line break; `per_row` is all of them by default.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gbt.data.dataset import Dataset
from gbt.experiments.plane import Axis, Plane
from gbt.figures.theme import DIVERGING, SURFACE_OPACITY, class_colour, plain, translucent

Colours = Sequence[tuple[float, str]]
#: For amounts that start at zero, such as disagreement.
SEQUENTIAL = ((0.0, translucent("#8e6fd8", 0)), (1.0, translucent("#8e6fd8", 0.9)))
FRAME_COLOUR = "rgba(128,128,128,0.5)"
#: In the whole figure, because a browser draws each point separately.
MOST_POINTS = 1800
#: Keys sit under the panels, where they take no width from them on a phone.
BELOW = {"orientation": "h", "x": 0.5, "xanchor": "center"}
BELOW |= {"yref": "container", "y": 0, "yanchor": "bottom"}


def prediction_surfaces(
    plane: Plane,
    panels: Mapping[str, np.ndarray],
    dataset: Dataset,
    *,
    points: Dataset | None = None,
    per_row: int | None = None,
) -> go.Figure:
    """Class probabilities (a column per class) or, for regression `dataset`, predicted values."""
    if dataset.is_regression:
        low, high = np.percentile(dataset.target, [2, 98])
        label, limits = f"Predicted {dataset.target_name}", (low, high)
        return value_surfaces(plane, panels, label, limits, points=points, per_row=per_row)
    if len(dataset.classes) > 2:
        return _class_surfaces(plane, panels, dataset.classes, points, per_row)
    percentages = {title: np.rint(100 * p[:, 1]).astype(np.uint8) for title, p in panels.items()}
    label = f"Probability of class {dataset.classes[1]}"
    drawn = value_surfaces(plane, percentages, label, (0, 100), points=points, per_row=per_row)
    drawn.update_traces(hovertemplate="%{z}%<extra></extra>", selector={"type": "heatmap"})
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
) -> go.Figure:
    """One number per cell, on a scale over `limits`, or else centred on zero."""
    reach = max(float(np.abs(values).max()) for values in panels.values()) or 1.0
    low, high = limits or (-reach, reach)
    marks = _points(plane, points, MOST_POINTS // len(panels))
    layers = {
        title: [heatmap(values) | {"hovertemplate": "%{z:.3~g}<extra></extra>"}, *marks]
        for title, values in panels.items()
    }
    return panel_grid(plane, layers, per_row, coloraxis=colour_scale(colours, label, low, high))


def colour_scale(colours: Colours, label: str, low: float, high: float) -> dict[str, Any]:
    bar = {
        "title": {"text": plain(label), "side": "bottom"},
        "thickness": 9,
        "len": 0.7,
        "nticks": 5,
    }
    bar |= BELOW | {"ypad": 2, "outlinewidth": 0}
    return {"colorscale": colours, "cmin": low, "cmax": high, "colorbar": bar}


def _class_surfaces(
    plane: Plane,
    panels: Mapping[str, np.ndarray],
    classes: Sequence[str],
    points: Dataset | None,
    per_row: int | None,
) -> go.Figure:
    """The likeliest class's colour, fading to nothing where all classes are equally likely."""
    count, shades = len(classes), 50
    colours = [
        ((k + end) / count, translucent(class_colour(k), end * SURFACE_OPACITY))
        for k in range(count)
        for end in (0, 1)
    ]
    marks, layers = _points(plane, points, MOST_POINTS // len(panels)), {}
    for title, probability in panels.items():
        lead = (count * probability.max(axis=1) - 1) / (count - 1)
        # Each class has its own stretch of the scale; a shade keeps clear of both its ends.
        shade = probability.argmax(axis=1) * shades + np.rint(1 + lead * (shades - 2))
        layers[title] = [heatmap(shade.astype(np.uint16)) | {"hoverinfo": "skip"}, *marks]
    key = {"type": "scatter", "x": [None], "y": [None], "mode": "markers", "showlegend": True}
    layers[next(iter(layers))] += [
        key | {"name": f"Class {plain(name)}", "marker": {"color": class_colour(k), "size": 10}}
        for k, name in enumerate(classes)
    ]
    scale = {"colorscale": colours, "cmin": 0, "cmax": count * shades, "showscale": False}
    return panel_grid(plane, layers, per_row, coloraxis=scale)


def heatmap(values: np.ndarray) -> dict[str, Any]:
    """Equal neighbouring rows and columns are sent once, which makes a tree a handful of cells."""
    size = math.isqrt(len(values))
    cells = values.reshape(size, size)
    rows = np.flatnonzero(np.r_[True, (cells[1:] != cells[:-1]).any(axis=1)])
    columns = np.flatnonzero(np.r_[True, (cells[:, 1:] != cells[:, :-1]).any(axis=0)])
    cells = cells[np.ix_(rows, columns)]
    return {
        "type": "heatmap",
        "x": (np.r_[columns, size] / size).astype(np.float32),
        "y": (np.r_[rows, size] / size).astype(np.float32),
        "z": cells.astype(np.float32) if cells.dtype.kind == "f" else cells,
        "coloraxis": "coloraxis",
    }


def _points(plane: Plane, dataset: Dataset | None, most: int) -> list[dict[str, Any]]:
    """A fixed sample of the rows, with later classes on top."""
    if dataset is None or not plane.y.name:
        return []
    rng = np.random.default_rng(0)
    sample = dataset.with_rows(rng.choice(len(dataset), min(most, len(dataset)), replace=False))
    positions = plane.positions(sample.features).astype(np.float32)
    for axis, along in zip((plane.x, plane.y), positions.T, strict=True):
        if axis.categories:  # Spread within their category's band, or they would hide each other.
            along += rng.uniform(-0.3, 0.3, len(along)) / len(axis.categories)
    size = 3.5 if most < 400 else 4.5
    rim = {"width": 0.5, "color": "rgba(255,255,255,0.7)"}
    groups = {"#8a8f98": positions} if dataset.is_regression else {}
    for k in range(len(dataset.classes)):
        known = groups.get(class_colour(k), positions[:0])
        groups[class_colour(k)] = np.vstack([known, positions[sample.target == k]])
    dots = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "showlegend": False}
    return [
        dots
        | {"x": at[:, 0], "y": at[:, 1], "marker": {"color": colour, "size": size, "line": rim}}
        for colour, at in groups.items()
    ]


def panel_grid(
    plane: Plane, layers: Mapping[str, list[dict[str, Any]]], per_row: int | None, **layout: Any
) -> go.Figure:
    """Each title's traces, which are in the plane's positions, in a square panel of their own."""
    n_columns = min(per_row or len(layers), len(layers))
    n_rows = math.ceil(len(layers) / n_columns)
    title_height = max(18 * len(title.splitlines()) for title in layers) + 6
    row_gap = title_height / 100 if n_rows > 1 else 0
    traces, titles = [], []
    for index, (title, layer) in enumerate(layers.items()):
        row, column = divmod(index, n_columns)
        number = str(index + 1) if index else ""
        x, y = f"x{number}", f"y{number}"
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in layer]
        is_lowest, is_leftmost = index + n_columns >= len(layers), column == 0
        layout[f"xaxis{number}"] = _axis(plane.x, is_lowest, n_columns != 3 or column == 1) | {
            "anchor": y,
            "domain": _domain(column, n_columns, 0.07),
        }
        layout[f"yaxis{number}"] = _axis(plane.y, is_leftmost, n_rows != 3 or row == 1) | {
            "anchor": x,
            "domain": _domain(n_rows - 1 - row, n_rows, row_gap),
            "scaleanchor": x,
        }
        text = "<br>".join(map(plain, title.splitlines()))
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1}
        titles.append(place | {"text": text, "yanchor": "bottom", "showarrow": False})
    layout |= {
        "template": "none",
        "height": 380 if n_rows == 1 else 130 + 150 * n_rows,
        "margin": {"l": 10, "r": 4, "t": title_height, "b": 10, "pad": 0},
        "annotations": titles,
        "legend": BELOW | {"itemclick": False, "itemdoubleclick": False},
        "dragmode": False,
        "meta": {
            "rows": n_rows,
            "columns": n_columns,
            "tick_height": 70 if plane.x.categories else 0,
        },
    }
    # In one go: updating a figure's layout with this many axes takes several times as long.
    return go.Figure(traces, layout)


def _domain(place: int, count: int, gap: float) -> tuple[float, float]:
    """`gap` is a share of one panel's side."""
    side = 1 / (count + gap * (count - 1))
    return place * side * (1 + gap), min(place * side * (1 + gap) + side, 1)


def _axis(axis: Axis, has_ticks: bool, has_title: bool) -> dict[str, Any]:
    positions, labels = axis.ticks()
    if not axis.categories:
        # Panels are small and close together: at most two ticks, away from the corners.
        inner = [i for i, position in enumerate(positions) if 0.1 < position < 0.9] or [0]
        kept = sorted({inner[0], inner[-1]})
        positions, labels = [positions[i] for i in kept], [labels[i] for i in kept]
    return {
        "title": {"text": plain(axis.title) if has_ticks and has_title else "", "standoff": 4},
        "range": (0, 1),
        "constrain": "domain",
        "fixedrange": True,
        "tickvals": positions,
        "ticktext": [plain(label if len(label) < 15 else label[:13] + "…") for label in labels],
        "showticklabels": has_ticks and bool(axis.name),
        "ticks": "",
        "ticklabelstandoff": 3,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "showline": True,
        "mirror": True,
        "linecolor": FRAME_COLOUR,
    }
