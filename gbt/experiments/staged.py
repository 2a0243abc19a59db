"""What the loss at each stage is measured on, and the floor that it is measured against."""

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.folds import hold_out
from gbt.data.split import split


def usable_split(dataset: Dataset, test_share: float, seed: int) -> tuple[Dataset, Dataset]:
    if dataset.groups:
        parts = hold_out(dataset, dataset.groups.numbers, test_share, seed)
        train, test = map(dataset.with_rows, parts)
    else:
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
