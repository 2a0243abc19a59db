"""One run seen as pictures: its single trees, and their sum at nine stages."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.experiments.plane import Axis, Plane, axes_of
from gbt.experiments.settings import Settings
from gbt.models.fitted import over_all_classes

PANELS = 9
GRID = 100
#: The defaults, with Friedman's own algorithm.
CIRCLE_EXPERIMENT = Settings(algorithm="exact")


def plane_for(dataset: Dataset, columns: Iterable[str]) -> Plane:
    """A single column is drawn as stripes, against an axis that means nothing."""
    return Plane(*(*axes_of(dataset, tuple(columns)), Axis("", 0.0, 1.0))[:2])


def grid_for(plane: Plane, size: int = GRID) -> np.ndarray:
    """The plane's cells as a model of its columns takes them, with categories as codes."""
    cells = plane.grid(size).drop(columns="", errors="ignore")
    return np.column_stack(
        [x.cat.codes if x.dtype == "category" else x for _, x in cells.items()]
    ).astype(float)


def gallery_stages(settings: Settings) -> list[int]:
    """Powers of 1 to 9, from the first stage to the last. The circle experiment has the cubes."""
    if settings == CIRCLE_EXPERIMENT:
        return [place**3 for place in range(1, 11)]
    power = max(math.log(settings.trees, PANELS), 1)
    return [round(place**power) for place in range(1, min(PANELS, settings.trees) + 1)]


def predictions(model: Any, X: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Predicted values, or a probability for each of `dataset`'s classes, even those not seen."""
    names = getattr(model, "feature_names_in_", None)
    rows = X if names is None else pd.DataFrame(X, columns=names)
    if dataset.is_regression:
        return model.predict(rows)
    return over_all_classes(model.predict_proba(rows), model.classes_, len(dataset.classes))
