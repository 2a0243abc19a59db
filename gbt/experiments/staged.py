"""One booster fitted to one split, with its loss after every stage."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.splitting import split
from gbt.experiments.settings import Settings


@dataclass(frozen=True)
class Run:
    settings: Settings
    train: Dataset
    test: Dataset
    model: BoostingClassifier | BoostingRegressor
    #: Both curves start at stage 0, before the first tree.
    train_loss: np.ndarray
    test_loss: np.ndarray
    #: What the truth itself scores on the test rows, where the truth is known.
    floor: float | None

    @property
    def best_stage(self) -> int:
        return int(np.argmin(self.test_loss))


def usable_split(dataset: Dataset, test_share: float, seed: int) -> tuple[Dataset, Dataset]:
    train, test = split(dataset, test_share, seed)
    if not dataset.is_regression and len(np.unique(train.target)) < 2:
        raise DataError("All points have the same class. Add points of another class.")
    if len(test) == 0:
        raise DataError("There are too few points to keep any for testing. Add more points.")
    return train, test


def loss_floor(dataset: Dataset) -> float | None:
    """The log-loss of the true probabilities, or the mean squared error of the true function."""
    if dataset.truth is None:
        return None
    truth = dataset.truth(dataset.features.to_numpy())
    if dataset.is_regression:
        return float(np.mean((dataset.target - truth) ** 2))
    return float(-np.log(truth[np.arange(len(dataset)), dataset.target]).mean())


def fit_run(dataset: Dataset, settings: Settings, **extra: Any) -> Run:
    train, test = usable_split(dataset, settings.test, settings.seed)
    model = settings.booster(dataset, **extra).fit(train.features, train.target)
    train_loss = model.staged_loss(train.features, train.target)
    test_loss = model.staged_loss(test.features, test.target)
    return Run(settings, train, test, model, train_loss, test_loss, loss_floor(test))
