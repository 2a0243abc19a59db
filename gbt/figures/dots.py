"""Rows as dots in one SVG image. As markers, Plotly would style each dot apart, which is slow."""

from urllib.parse import quote

import numpy as np

from gbt.data.dataset import Dataset
from gbt.experiments.plane import Plane
from gbt.figures.theme import TRAIN_COLOUR, class_colours

#: Of a panel, in the image's own units.
SIDE = 1000
NAMESPACE = "http://www.w3.org/2000/svg"


def dots_image(plane: Plane, dataset: Dataset, most: int) -> str:
    """A fixed sample of the rows on one panel, as a data address. Later classes are on top."""
    rng = np.random.default_rng(0)
    sample = dataset.with_rows(rng.choice(len(dataset), min(most, len(dataset)), replace=False))
    positions = plane.positions(sample.features)
    for axis, along in zip((plane.x, plane.y), positions.T, strict=True):
        if axis.categories:  # Spread within their category's band, or they would hide each other.
            along += rng.uniform(-0.3, 0.3, len(along)) / len(axis.categories)
    groups = [(c, positions[sample.target == k]) for k, c in enumerate(class_colours(dataset))]
    width = round(np.clip(330 / np.sqrt(len(sample) or 1), 16, 30))  # Fewer dots, larger dots.
    paths = [_path(positions, "#ffffff90", width + 5)]
    paths += [_path(at, colour, width) for colour, at in groups or [(TRAIN_COLOUR, positions)]]
    svg = f"<svg xmlns='{NAMESPACE}' viewBox='0 0 {SIDE} {SIDE}'>{''.join(paths)}</svg>"
    return "data:image/svg+xml," + quote(svg, safe=" '/:=")


def _path(positions: np.ndarray, colour: str, width: int) -> str:
    """A line of no length, with round ends, is a dot."""
    known = positions[np.isfinite(positions).all(axis=1)]
    moves = "".join(f"M{x * SIDE:.0f} {(1 - y) * SIDE:.0f}h0" for x, y in known.tolist())
    return f"<path d='{moves}' stroke='{colour}' stroke-width='{width}' stroke-linecap='round'/>"
