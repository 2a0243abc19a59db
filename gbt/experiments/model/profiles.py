"""The values at which a column's effect is drawn, and how many rows lie at each."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from gbt.ensembles.effects import PROBES
from gbt.experiments.plane import Axis

#: The last probe is always a missing value.
MISSING = PROBES - 1


@dataclass(frozen=True, eq=False)
class Profile:
    #: For categories, it lists all that the trees know, in the trees' own order.
    axis: Axis
    #: Rising numbers, or the commonest categories first.
    values: np.ndarray
    #: Where each value's cell begins and ends, from 0 to 1.
    edges: np.ndarray
    #: Of the rows, for each of the PROBES.
    shares: np.ndarray
    is_whole: bool

    @classmethod
    def of(cls, name: str, column: np.ndarray, categories: pd.Index | None, is_date: bool) -> Self:
        """`column` is as the trees read it."""
        known = column[~np.isnan(column)]
        is_whole = bool((known % 1 == 0).all())
        if categories is None:
            axis = replace(Axis.of(pd.Series(known, name=name)), is_date=is_date)
            values = _spread_over(axis, np.unique(known), is_whole)
            places = axis.positions(values)
            edges = np.concatenate([[0], (places[1:] + places[:-1]) / 2, [1]])
            counts = np.bincount(edges[1:-1].searchsorted(axis.positions(known)))
        else:
            axis = Axis(name, -0.5, len(categories) - 0.5, tuple(map(str, categories)))
            counts = np.bincount(known.astype(int), minlength=len(categories))
            values = np.argsort(-counts, kind="stable")[:MISSING]
            counts, edges = counts[values], np.linspace(0, 1, len(values) + 1)
        shares = np.zeros(PROBES)
        shares[: len(counts)], shares[MISSING] = counts, len(column) - len(known)
        return cls(axis, values.astype(float), edges, shares / len(column), is_whole)

    @property
    def probes(self) -> np.ndarray:
        return np.append(self.values, np.full(PROBES - len(self.values), np.nan))

    def cells(self, column: np.ndarray) -> np.ndarray:
        """Each value's probe; for a category too rare to have one, −1."""
        if self.axis.categories:
            cells = pd.Index(self.values).get_indexer(column)
        else:
            cells = self.edges[1:-1].searchsorted(self.axis.positions(column))
        return np.where(np.isnan(column), MISSING, cells)


def _spread_over(axis: Axis, distinct: np.ndarray, is_whole: bool) -> np.ndarray:
    if len(distinct) <= MISSING:
        return distinct
    first, last = axis.positions(distinct[[0, -1]])
    even = axis.values(np.linspace(first, last, MISSING))
    even[[0, -1]] = distinct[[0, -1]]
    return np.unique(even.round() if is_whole else even)
