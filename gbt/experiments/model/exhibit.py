"""A model on a table, with all that its player shows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.preparing import Prepared
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.model.rows import RowNames
from gbt.experiments.model.run import TableRun


@dataclass(frozen=True, eq=False)
class Exhibit:
    matrix: Matrix
    run: TableRun
    row_names: RowNames
    #: Of the columns that have one, by name.
    units: Mapping[str, str] = field(default_factory=dict)
    #: What tells this model from others on the same matrix.
    origin: Hashable = None
    #: What had to be assumed or left out.
    notes: tuple[str, ...] = ()

    @classmethod
    def of_table(
        cls, matrix: Matrix, run: TableRun, frame: pd.DataFrame, prepared: Prepared, **rest: Any
    ) -> Self:
        units = {name: each.unit for name, each in prepared.schema.columns.items() if each.unit}
        return cls(matrix, run, RowNames(len(matrix.dataset), (frame, prepared)), units, **rest)

    @property
    def dataset(self) -> Dataset:
        return self.matrix.dataset

    # Like a data set's, these two decide where results made from it are cached.
    @property
    def digest(self) -> Hashable:
        return self.matrix.digest, self.origin

    @property
    def private(self) -> bool:
        return self.matrix.private
