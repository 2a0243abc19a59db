"""A model on a table, with all that its player shows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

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

    # Like a data set's, these two decide where results made from it are cached.
    @property
    def digest(self) -> Hashable:
        return self.matrix.digest, self.origin

    @property
    def private(self) -> bool:
        return self.matrix.private
