"""A table's split as the numbers that trees read. It outlasts every refit."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gbt.booster.inputs import Categories, Sample, as_numbers, as_weights, find_categories
from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.model.profiles import Profile

#: (cells, fewest rows, most rows) of the training part, for its gains and its columns' profiles.
MEASURED = (2_000_000, 2000, 30_000)


@dataclass(frozen=True, eq=False)
class Matrix:
    split: Split
    train: Dataset
    #: The positions in `Dataset.classes` of the classes that have training rows.
    classes: tuple[int, ...]
    categories: Categories
    #: Some or all of the training rows, and the held-out ones.
    measured: Sample
    held_out: Sample
    profiles: tuple[Profile, ...]

    @classmethod
    def of(cls, split: Split) -> Self:
        dataset, train, (cells, fewest, most) = split.dataset, split.train, MEASURED
        categories = find_categories(train.features)
        size = min(max(cells // len(categories), fewest), most)
        classes = () if dataset.is_regression else tuple(np.unique(train.target).tolist())

        def sample(rows: np.ndarray) -> Sample:
            part = dataset.with_rows(rows)
            target = np.searchsorted(classes, part.target) if classes else part.target
            X = as_numbers(part.features, categories)
            return Sample(X, target, as_weights(None, len(rows)))

        measured, held_out = sample(split.sample(split.train_rows, size)), sample(split.test_rows)
        profiles = tuple(
            Profile.of(name, column, known, name in dataset.dates)
            for name, column, known in zip(dataset.features, measured.X.T, categories, strict=True)
        )
        return cls(split, train, classes, categories, measured, held_out, profiles)

    @property
    def dataset(self) -> Dataset:
        return self.split.dataset

    @property
    def names(self) -> list[str]:
        return list(self.dataset.features)

    @property
    def probes(self) -> np.ndarray:
        return np.array([profile.probes for profile in self.profiles])

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        return as_numbers(self.dataset.features.iloc[rows], self.categories)

    # Like a data set's, these two decide where results made from it are cached.
    @property
    def digest(self) -> Hashable:
        return self.split.digest

    @property
    def private(self) -> bool:
        return self.split.private
