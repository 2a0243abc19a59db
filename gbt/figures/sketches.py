"""Small pictures that need no plotting library: thumbnails of data, and a model's surface."""

from collections.abc import Sequence

import numpy as np
from plotly.colors import hex_to_rgb

from gbt.data.curves import CURVES, EXTENT, generate_curve
from gbt.data.dataset import Dataset
from gbt.data.generators import GENERATORS, Region, generate
from gbt.figures.theme import CLASS_COLOURS, SURFACE_OPACITY, class_colours

#: A thumbnail's places are whole numbers up to this, which keeps its text short.
SIDE = 96
MOST_DOTS = 300
LATTICE = 24


def square_grid(side: int) -> np.ndarray:
    """The centres of even cells of the unit square, row by row from the top."""
    along = (np.arange(side) + 0.5) / side
    return np.dstack(np.meshgrid(along, 1 - along)).reshape(-1, 2)


def points_sketch(dataset: Dataset) -> str:
    """An SVG of classes on the unit square."""
    rows = np.linspace(0, len(dataset) - 1, min(len(dataset), MOST_DOTS)).astype(int)
    return _dots(dataset.features.to_numpy()[rows], dataset.target[rows], class_colours(dataset))


def generator_sketch(name: str) -> str:
    if not isinstance(generator := GENERATORS[name], Region):
        return points_sketch(generate(name, MOST_DOTS, noise=0.5))
    # Points that are spread evenly show their pattern best in rows.
    places = square_grid(LATTICE)
    labels = np.random.default_rng(0).random(len(places)) < generator.probability(places, 0.5)[:, 1]
    return _dots(places, labels, CLASS_COLOURS[:2])


def curve_sketch(name: str) -> str:
    if len(CURVES[name].columns) == 2:
        places = square_grid(LATTICE)
        heights = CURVES[name].function(*(places + EXTENT[0]).T)
        is_clear = np.abs(heights) > 0.1 * np.abs(heights).max()
        return _dots(places[is_clear], heights[is_clear] > 0, CLASS_COLOURS[:2])
    curve = generate_curve(name, MOST_DOTS, noise=0.3)
    up = 0.15 + 0.7 * (curve.target - curve.target.min()) / np.ptp(curve.target)
    places = np.column_stack([curve.features.to_numpy() - EXTENT[0], up])
    return _dots(places, np.zeros(len(places)), CLASS_COLOURS[:1])


def _dots(places: np.ndarray, labels: np.ndarray, colours: Sequence[str]) -> str:
    """A line of no length with round ends is the shortest way to write a dot."""
    spots = np.rint(SIDE * np.column_stack([places[:, 0], 1 - places[:, 1]])).astype(int)
    paths = ""
    for label, colour in enumerate(colours):
        steps = "".join(f"M{x},{y}h0" for x, y in spots[labels == label])
        paths += f"<path stroke='{colour}' d='{steps}'/>"
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {SIDE} {SIDE}' "
        f"stroke-width='3.8' stroke-linecap='round'>{paths}</svg>"
    )


def surface_sketch(probabilities: np.ndarray, dataset: Dataset, zoom: int = 3) -> np.ndarray:
    """An RGBA image of two classes' `probabilities` over a `square_grid`, under the points."""
    side = round(len(probabilities) ** 0.5)
    colours = np.array([hex_to_rgb(colour) for colour in class_colours(dataset)])
    opacity = 255 * SURFACE_OPACITY * (2 * probabilities.max(axis=1) - 1)
    cells = np.column_stack([colours[probabilities.argmax(axis=1)], opacity])
    image = cells.reshape(side, side, 4).repeat(zoom, axis=0).repeat(zoom, axis=1)
    across, up = (dataset.features.to_numpy() * (len(image) - zoom)).astype(int).T
    for down, right in np.ndindex(zoom, zoom):
        image[-1 - up - down, across + right] = np.insert(0.85 * colours, 3, 255, 1)[dataset.target]
    return image.astype(np.uint8)
