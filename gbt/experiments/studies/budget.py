"""How many rows and trees a study can afford.

Work is counted instead of timed, so that a link gives the same result on every machine.
"""

from dataclasses import dataclass

from gbt.data.dataset import Dataset
from gbt.experiments.settings import Settings
from gbt.models.recipes import trees_per_stage

ROW_STOPS = (20_000, 10_000, 5000)
#: Counted on top of the rows, because a split searches every bin however few rows it has.
EXTRA_ROWS = 2000
TREE_STOPS = (1000, 500, 300, 200, 100, 50, 30, 20, 10)


@dataclass(frozen=True)
class Budget:
    #: Of rows × columns × depth × trees.
    most_work: int
    #: For a study that uses only so many of the columns, or tries depths of its own up to this.
    most_columns: int | None = None
    depth: int | None = None
    #: How many times the work counts if the settings ask for the exact algorithm.
    exact_cost: int = 5

    def trees(self, dataset: Dataset, settings: Settings, rows: int) -> int:
        """As many as the settings ask for, or else the most that fit, and at least ten."""
        rows = min(rows, len(dataset)) + EXTRA_ROWS
        columns = len(dataset.features.columns[: self.most_columns])
        depth = min(self.depth or settings.depth, settings.leaves.bit_length())
        stage = rows * columns * depth * trees_per_stage(dataset)
        stage *= self.exact_cost if settings.algorithm == "exact" else 1
        fitting = (n for n in (settings.trees, *TREE_STOPS) if n * stage <= self.most_work)
        return min(next(fitting, TREE_STOPS[-1]), settings.trees)

    def rows(self, dataset: Dataset, settings: Settings) -> int:
        """The most rows that leave room for every tree, which may be more than there are."""
        fitting = (n for n in ROW_STOPS if self.trees(dataset, settings, n) == settings.trees)
        return next(fitting, ROW_STOPS[-1])
