"""Everything the browser needs, as one message: a JSON header, then its arrays as raw bytes."""

import json
import struct
from functools import cache
from typing import Any

import numpy as np

from gbt.booster import Ensemble, Trees
from gbt.data import drawing
from gbt.data.dataset import Dataset
from gbt.experiments.plane import Axis
from gbt.experiments.playground.run import Run
from gbt.experiments.playground.scatter import Scatter
from gbt.figures import theme
from gbt.figures.trends import outlook

Part = dict[str, Any]
_PALETTE = {
    "losses": theme.LOSS_COLOURS,
    "train": theme.TRAIN_COLOUR,
    "test": theme.TEST_COLOUR,
    "truth": theme.TRUTH_COLOUR,
    "opacity": theme.SURFACE_OPACITY,
}


@cache
def _name_of(dtype: np.dtype) -> str:
    return dtype.name  # numpy works this out anew, in Python, every time.


def pack(message: Part) -> bytes:
    """In the header each array is replaced by its type, offset and length."""
    body = bytearray()

    def append(array: np.ndarray) -> Part:
        place = {"dtype": _name_of(array.dtype), "offset": len(body), "length": array.size}
        # Typed arrays must begin at a multiple of their item size.
        body.extend(array.tobytes() + bytes(-array.nbytes % 8))
        return place

    header = json.dumps(message, default=append, allow_nan=False).encode()
    return struct.pack("<I", len(header)) + header + body


def small(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def source_of(dataset: Dataset) -> str:
    if drawing.is_drawing(dataset):
        return "drawn"
    if dataset.truth:
        return "generated"
    return "uploaded" if dataset.private else "ready-made"


def palette_part(dataset: Dataset) -> Part:
    n_colours = max(len(drawing.paints(dataset)), drawing.PAINTS)
    return _PALETTE | {"classes": [theme.class_colour(k) for k in range(n_colours)]}


def scatter_part(scatter: Scatter) -> Part:
    dataset, dots, paints = scatter.train, scatter.dots, drawing.paints(scatter.train)
    axes = scatter.plane.x, scatter.plane.y
    return {
        "name": dataset.name,
        "digest": dataset.digest,
        "source": source_of(dataset),
        "isRegression": dataset.is_regression,
        "isCurve": scatter.is_curve,
        "targetName": dataset.target_name,
        "classes": [{"name": dataset.classes[k], "paint": paints[k]} for k in scatter.classes],
        "axes": [{**vars(axis), "title": axis.title, "ticks": axis.ticks()} for axis in axes],
        "rows": len(scatter.train) + len(scatter.test),
        "floor": scatter.floor,
        "dots": {
            "x": dots.positions[:, 0].astype(np.float32),
            "y": dots.positions[:, 1].astype(np.float32),
            "target": dots.target.astype(np.float64 if dataset.is_regression else np.uint8),
            "isTest": dots.is_test.astype(np.uint8),
        },
        "palette": palette_part(dataset),
        "easel": {"paints": drawing.PAINTS, "mostPoints": drawing.MOST_POINTS},
    }


def truth_part(grid: np.ndarray | None) -> Part | None:
    if grid is None:
        return None
    low, span = float(grid.min()), float(np.ptp(grid)) or 1.0
    levels = np.round((grid - low) / span * 65535).astype(np.uint16)
    return {"shape": grid.shape, "low": low, "step": span / 65535, "levels": levels}


def ranked(lower: np.ndarray, upper: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, ...]:
    """One feature's thresholds in order, with the nodes' bounds and `values` as ranks.

    A value is inside a node exactly when low <= its rank < high. Ranks are small, and unlike
    rounded coordinates they cannot carry a point across a threshold.
    """
    edges = np.unique(np.concatenate([lower, [-np.inf, np.inf]]))
    ranks = edges.searchsorted(lower), edges.searchsorted(upper), edges.searchsorted(values) - 1
    return edges[1:-1], *(rank.astype(np.min_scalar_type(len(edges) - 1)) for rank in ranks)


def places_of(cuts: np.ndarray, axis: Axis) -> np.ndarray:
    """A cut between categories is drawn where two bands meet, never through one."""
    return axis.positions(np.floor(cuts) + 0.5 if axis.categories else cuts)


def trees_part(ensemble: Ensemble, is_exact: bool) -> Part:
    """The trees' shapes and leaves. With `is_exact`, the values keep their double precision."""
    trees, nodes = ensemble.trees, ensemble.trees.nodes
    return {
        "baseline": ensemble.baseline.tolist(),
        "rate": ensemble.tree_weight,
        "output": ensemble.output,
        "isMean": ensemble.is_average,
        # Then each leaf is a prediction by itself, not a step.
        "isAverage": ensemble.is_average and ensemble.output in ("value", "probability"),
        "starts": small(trees.starts),
        "feature": nodes["feature"].astype(np.int16 if trees.n_features > 127 else np.int8),
        "children": small(np.column_stack([nodes["left"], nodes["left"] + 1])),
        "value": nodes["value"].astype(np.float64 if is_exact else np.float32),
        "rows": small(nodes["n_rows"]) if ensemble.cover_unit is None else _shares(trees),
        "hasShares": ensemble.cover_unit is not None,
    }


def _shares(trees: Trees) -> np.ndarray:
    """Of each node's root, where the nodes hold weights and not counts of rows."""
    covers = trees.nodes["n_rows"]
    roots = np.repeat(covers[trees.starts[:-1]], np.diff(trees.starts))
    return (covers / np.maximum(roots, 1)).astype(np.float32)


def model_part(ensemble: Ensemble, scatter: Scatter) -> Part:
    """Every node of every tree as a rectangle, which is all that the player knows of a model."""
    (lower, upper), sides = ensemble.trees.rectangles(), []
    for feature, values in enumerate(scatter.dots.values.T):
        cuts, low, high, dots = ranked(lower[:, feature], upper[:, feature], values)
        places = places_of(cuts, (scatter.plane.x, scatter.plane.y)[feature])
        sides.append({"cuts": cuts, "places": places, "low": low, "high": high, "dots": dots})
    return trees_part(ensemble, scatter.train.is_regression) | {
        "sides": sides,
        "rate": ensemble.rate,
    }


def run_part(run: Run) -> Part:
    loss = {"train": run.train_loss, "test": run.test_loss}
    return {**model_part(run.model.ensemble_, run.scatter), "loss": loss, "outlook": outlook(run)}
