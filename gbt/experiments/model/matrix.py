"""A table's split as the numbers that trees read. It outlasts every refit."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from gbt.booster.inputs import Categories, Sample, as_numbers, as_weights, find_categories
from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.model.profiles import Profile

#: (cells, fewest rows, most rows) of the training part, for its gains and its columns' profiles.
MEASURED = (2_000_000, 2000, 30_000)
#: What a model has to do with rows that are not divided into two parts.
type Standing = Literal["training", "held out", "unknown"]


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
    #: If it is given, both parts of the split hold the same rows.
    standing: Standing | None

    @classmethod
    def of(
        cls,
        split: Split,
        categories: Categories | None = None,
        classes: tuple[int, ...] | None = None,
        standing: Standing | None = None,
    ) -> Self:
        """A model that is fitted already brings its own categories and classes."""
        dataset, train, (cells, fewest, most) = split.dataset, split.train, MEASURED
        categories = categories or find_categories(train.features)
        size = min(max(cells // len(categories), fewest), most)
        if classes is None:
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
        return cls(split, train, classes, categories, measured, held_out, profiles, standing)

    @property
    def dataset(self) -> Dataset:
        return self.split.dataset

    @property
    def names(self) -> list[str]:
        return list(self.dataset.features)

    @property
    def probes(self) -> np.ndarray:
        return np.array([profile.probes for profile in self.profiles])

    def standing_of(self, row: int) -> Standing | Literal["not used"]:
        if self.standing or row in self.split.test_rows:
            return self.standing or "held out"
        return "training" if row in self.split.train_rows else "not used"

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        return as_numbers(self.dataset.features.iloc[rows], self.categories)

    # Like a data set's, these two decide where results made from it are cached.
    @property
    def digest(self) -> Hashable:
        # Two models of the same cells may number their categories differently.
        return self.split.digest, self.standing, tuple(p.axis.categories for p in self.profiles)

    @property
    def private(self) -> bool:
        return self.split.private
