"""Points painted by hand on the unit square."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError

#: Twice the generated points that the player shows, from which a drawing may start.
MOST_POINTS = 20_000
PAINTS = 8


def drawn(points: Sequence[Sequence[float]]) -> Dataset:
    """Each point is (x1, x2, paint). A class is named after its paint's number."""
    table = np.array(points, dtype=float).reshape(-1, 3)
    if len(table) > MOST_POINTS:
        raise DataError(f"A drawing holds at most {MOST_POINTS:,} points. Erase some.")
    positions, paints = table[:, :2], table[:, 2]
    if not ((positions >= 0) & (positions <= 1)).all() or not np.isin(paints, range(PAINTS)).all():
        raise DataError("A point lies off the square or has an unknown class. Draw it again.")
    used = np.unique(paints).astype(int)
    # With fewer than two classes, a data set would not be a classification problem.
    names = used if len(used) >= 2 else np.union1d(used, [1] if 0 in used else [0, 1])
    return Dataset(
        name="Your drawing",
        features=pd.DataFrame(positions, columns=["x1", "x2"]),
        target=np.searchsorted(names, paints),
        classes=tuple(map(str, names)),
        extent=(0.0, 1.0),
        private=True,
    )


def is_drawing(dataset: Dataset) -> bool:
    return dataset.extent is not None and dataset.truth is None


def paints(dataset: Dataset) -> list[int]:
    """The number of each class's colour: in a drawing the one it was painted in, else its place."""
    return [int(name) if is_drawing(dataset) else k for k, name in enumerate(dataset.classes)]


def as_points(drawing: Dataset) -> np.ndarray:
    """What `drawn` makes this drawing of."""
    return np.column_stack([drawing.features, np.array(drawing.classes, float)[drawing.target]])


def as_table(drawing: Dataset) -> pd.DataFrame:
    labels = np.array(drawing.classes)[drawing.target]
    return drawing.features.assign(**{drawing.target_name: labels})
