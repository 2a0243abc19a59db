"""A forest and an SVM for the Playground: lightly tuned, so that each takes a moment."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.split import Split, sampled
from gbt.experiments.galleries import grid_for
from gbt.experiments.plane import Plane
from gbt.models.fitted import quiet_fitting
from gbt.models.metrics import ACCURACY, row_losses
from gbt.models.registry import MODELS
from gbt.models.search import Search

GRID_SIZE = 70
POINTS_SHOWN = 300


@dataclass(frozen=True)
class Rival:
    title: str
    n_rows: int
    #: On the test part: log-loss and accuracy, or mean squared error alone.
    loss: float
    accuracy: float | None
    #: Its predictions on `Rivals.plane.grid(GRID_SIZE)`.
    surface: np.ndarray


@dataclass(frozen=True, eq=False)
class Rivals:
    models: list[Rival]
    plane: Plane
    n_train: int
    #: A few of the test rows, to draw.
    points: Dataset
    #: Stands for this result in caches.
    digest: Hashable


def fit_rivals(split: Split, plane: Plane | None = None) -> Iterator[Rivals]:
    """A job of one step, on the split that the booster uses. `plane` names coded categories."""
    dataset, test = split.dataset, split.test
    plane, rivals = plane or Plane.of(dataset), []
    cells = pd.DataFrame(grid_for(plane, GRID_SIZE), columns=dataset.features.columns)
    for model in MODELS.values():
        if model.light is None:
            continue
        rows = split.sample(split.train_rows, model.max_light_rows)
        folds = split.folds(rows, 3) or [(rows, rows)]  # A drawing may have only two points.
        enough = folds[:1] if len(rows) >= 1000 else folds
        with quiet_fitting():
            fitted = Search(model, model.light(dataset), dataset, enough, split.seed).fit_best(rows)
            predicted = fitted.predict(test.features)
            surface = fitted.predict(cells).astype(np.float32)
        loss = float(row_losses(test.target, predicted).mean())
        accuracy = None if dataset.is_regression else ACCURACY(test.target, predicted)
        rivals.append(Rival(model.title, len(rows), loss, accuracy, surface))
    points = sampled(test, POINTS_SHOWN, split.seed)
    yield Rivals(rivals, plane, len(split.train_rows), points, (split.digest, plane))
