"""A forest and an SVM for the Playground: lightly tuned, so that each takes a moment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.folds import make_folds, record_groups, subsample
from gbt.experiments.galleries import grid_for
from gbt.experiments.plane import Plane
from gbt.experiments.staged import usable_split
from gbt.models.fitted import Encoded, Fitted, quiet_fitting
from gbt.models.metrics import ACCURACY, row_losses
from gbt.models.registry import MODELS, Grid, grid
from gbt.models.search import Search, best_trial

GRID_SIZE = 70
POINTS_SHOWN = 300
#: The most rows that each rival learns from.
MOST_ROWS = {"forest": 7000, "svm": 1500}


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
    digest: str


def fit_rivals(
    dataset: Dataset, test_share: float, seed: int, plane: Plane | None = None
) -> Iterator[Rivals]:
    """A job of one step, on the split that the booster uses. `plane` names coded categories."""
    train, test = usable_split(dataset, test_share, seed)
    plane, rivals = plane or Plane.of(dataset), []
    cells = pd.DataFrame(grid_for(plane, GRID_SIZE), columns=dataset.features.columns)
    for name, most_rows in MOST_ROWS.items():
        sample = train.with_rows(subsample(train, np.arange(len(train)), most_rows, seed))
        with quiet_fitting():
            fitted = _tune_and_fit(name, sample, seed)
            predicted = fitted.predict(test.features)
            surface = fitted.predict(cells).astype(np.float32)
        loss = float(row_losses(test.target, predicted).mean())
        accuracy = None if dataset.is_regression else ACCURACY(test.target, predicted)
        rivals.append(Rival(MODELS[name].title, len(sample), loss, accuracy, surface))
    points = test.with_rows(subsample(test, np.arange(len(test)), POINTS_SHOWN, seed))
    yield Rivals(rivals, plane, len(train), points, f"{dataset.digest} {test_share} {seed} {plane}")


def _small_grid(name: str, train: Dataset) -> Grid:
    if name == "forest":
        return grid((10,), final_trees=40, min_samples_leaf=(2, 8, 30), max_features=[1])
    usual = MODELS[name].quick(train).candidates[0]
    return Grid([usual | {"C": C, "gamma": gamma} for C, gamma in ((3, 3), (1, 30), (10, 100))])


def _tune_and_fit(name: str, train: Dataset, seed: int) -> Fitted:
    rows, candidates = np.arange(len(train)), _small_grid(name, train)
    folds = make_folds(train, record_groups(train), rows, 3, seed) or [(rows, rows)]
    enough = folds[:1] if len(train) >= 1000 else folds
    trials = chain.from_iterable(Search(MODELS[name], candidates, train, enough, seed).run())
    best = best_trial(list(trials), len(train.classes))
    fitted = Encoded.of(MODELS[name], train).fit(candidates.final(best.parameters), seed)
    return replace(fitted, calibration=best.calibration)
