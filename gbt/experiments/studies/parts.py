"""The rows that a study works on: folds of a training part, and a test part that only scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.folds import Fold, hold_out, make_folds, record_groups, too_few
from gbt.experiments.comparison.plan import N_FOLDS
from gbt.experiments.settings import Settings
from gbt.experiments.staged import usable_split


@dataclass(frozen=True)
class Parts:
    train: Dataset
    test: Dataset
    #: Rows of `train`.
    folds: list[Fold]

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        """The Playground's split, unless that could put a record's copy in the test part."""
        groups = record_groups(dataset)
        if not dataset.groups and groups.max() + 1 == len(dataset):
            train, test = usable_split(dataset, settings.test, settings.seed)
            groups = np.arange(len(train))
        else:
            train_rows, test_rows = hold_out(dataset, groups, settings.test, settings.seed)
            train, test = dataset.with_rows(train_rows), dataset.with_rows(test_rows)
            groups = groups[train_rows]
        folds = make_folds(train, groups, np.arange(len(train)), N_FOLDS, settings.seed)
        if len(folds) < N_FOLDS:
            raise too_few(dataset, f"There are too few different rows for {N_FOLDS} folds.")
        if not dataset.is_regression and min(np.ptp(train.target), np.ptp(test.target)) == 0:
            raise too_few(dataset, "Tuning needs two classes with several rows each.")
        return cls(train, test, folds)
