"""The one type that every page works on, whether its rows were generated, drawn or uploaded."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from gbt.data.copies import copy_numbers


class Groups(NamedTuple):
    """Rows that every split keeps together."""

    column: str
    #: Each row's group.
    numbers: np.ndarray
    #: If so, the numbers rise with time, and the latest are the ones held out.
    are_periods: bool


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    #: Columns of float64 or category dtype, which may have missing values.
    features: pd.DataFrame
    #: Positions in `classes`, or for regression the numbers to predict.
    target: np.ndarray
    #: Empty for regression. Of two classes, the second is the positive one.
    classes: tuple[str, ...] = ()
    target_name: str = "class"
    #: For generated data: points -> class probabilities (a column each), or the true function.
    truth: Callable[[np.ndarray], np.ndarray] | None = None
    #: The (low, high) that every axis shows, for data made on a known square.
    extent: tuple[float, float] | None = None
    #: One visitor's own data, whose results must stay out of shared caches.
    private: bool = False
    #: The columns that hold a date, as a time in years.
    dates: tuple[str, ...] = ()
    groups: Groups | None = None

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @property
    def n_cells(self) -> int:
        return len(self.target) * self.features.shape[1]

    @cached_property
    def digest(self) -> str:
        """A fingerprint of every cell, by which data sets are compared and cached."""
        description = (self.name, self.classes, self.target_name, list(self.features), self.truth)
        digest = hashlib.sha256(repr(description).encode())
        # Points on a square are plain floats, and are made anew for every picture of a drag.
        cells = self.features if self.extent else pd.util.hash_pandas_object(self.features)
        digest.update(cells.to_numpy().tobytes())
        digest.update(self.target.tobytes())
        if self.groups:
            digest.update(repr((self.groups.column, self.groups.are_periods)).encode())
            digest.update(self.groups.numbers.tobytes())
        return digest.hexdigest()

    @cached_property
    def copies(self) -> np.ndarray:
        """For each row a number that it shares only with its copies."""
        return copy_numbers(self.features, self.target)

    def __len__(self) -> int:
        return len(self.target)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self.digest == other.digest

    def with_rows(self, rows: np.ndarray) -> Self:
        groups = self.groups and self.groups._replace(numbers=self.groups.numbers[rows])
        features, target = self.features.iloc[rows], self.target[rows]
        return replace(self, features=features, target=target, groups=groups)
