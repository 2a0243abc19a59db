"""Which rows train a model and which test it."""

import numpy as np

from gbt.data.dataset import Dataset


def split(dataset: Dataset, test_share: float, seed: int) -> tuple[Dataset, Dataset]:
    """A training and a test part with the same class mix; every class keeps a training row."""
    order = np.random.default_rng(seed).permutation(len(dataset))
    strata = np.zeros(len(dataset)) if dataset.is_regression else dataset.target[order]
    # A row's place within its class, from 0 to 1: the latest rows of each class are the test part.
    place = np.empty(len(dataset))
    for stratum in np.unique(strata):
        rows = order[strata == stratum]
        place[rows] = np.arange(len(rows)) / len(rows)
    n_test = min(max(round(test_share * len(dataset)), 1), int(np.count_nonzero(place)))
    train, test = np.split(np.argsort(place, kind="stable"), [len(dataset) - n_test])
    return dataset.with_rows(np.sort(train)), dataset.with_rows(np.sort(test))
