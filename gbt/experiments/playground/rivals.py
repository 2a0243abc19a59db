"""A forest and an SVM for the Playground: lightly tuned, so that each takes a moment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gbt.data.split import Split
from gbt.experiments.galleries import grid_for
from gbt.experiments.plane import Plane
from gbt.models.fitted import Encoded, parallel_map
from gbt.models.metrics import ACCURACY, row_losses
from gbt.models.registry import MODELS, Grid, Model
from gbt.models.search import best_trial, cross_validate

GRID_SIZE = 70


@dataclass(frozen=True, eq=False)
class Rival:
    title: str
    n_rows: int
    #: On the test part: log-loss and accuracy, or mean squared error alone.
    loss: float
    accuracy: float | None
    #: Its predictions on `plane.grid(GRID_SIZE)`.
    surface: np.ndarray


def fit_rivals(split: Split, plane: Plane) -> Iterator[tuple[Rival, ...]]:
    """A job of one step, on the split that the booster uses. `plane` names coded categories."""
    with parallel_map():
        rivals = [
            _rival(m, m.light(split.dataset), split, plane) for m in MODELS.values() if m.light
        ]
    yield tuple(rivals)


def _rival(model: Model, grid: Grid, split: Split, plane: Plane) -> Rival:
    dataset, test = split.dataset, split.test
    rows = split.sample(split.train_rows, model.max_light_rows)
    folds = split.folds(rows, 3) or [(rows, rows)]  # A drawing may have only two points.
    enough = folds[:1] if len(rows) >= 1000 else folds
    *_, trials = cross_validate(model, grid.candidates, dataset, enough, split.seed)
    best = best_trial(trials, len(dataset.classes))
    fitted = Encoded.of(model, dataset.with_rows(rows)).fit(
        best.parameters | grid.final, split.seed
    )
    fitted = replace(fitted, calibration=best.calibration)
    predicted = fitted.predict(test.features)
    loss = float(row_losses(test.target, predicted).mean())
    accuracy = None if dataset.is_regression else ACCURACY(test.target, predicted)
    cells = pd.DataFrame(grid_for(plane, GRID_SIZE), columns=dataset.features.columns)
    return Rival(model.title, len(rows), loss, accuracy, fitted.predict(cells).astype(np.float32))
