"""How many rows and trees a study can afford.

Times are estimated for two cores instead of measured, so that a link gives the same result on
every machine. The constants were fitted to timings, and need only be right to a factor of two.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from gbt.data.dataset import Dataset
from gbt.experiments.settings import Settings
from gbt.models.registry import trees_per_stage

CORES = 2
#: Rows and trees give way in turn: a study takes the first rows that leave it this many trees.
ROWS_AND_TREES = ((20_000, 1000), (10_000, 300), (5000, 100))
FEWEST_ROWS = 2000
TREE_STOPS = (1000, 500, 300, 200, 100, 50, 30, 20, 10)


@dataclass(frozen=True)
class Shape:
    """Of the training part."""

    rows: float
    columns: int
    #: In an average column.
    bins: float
    trees_per_stage: int

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, most_rows: int) -> Self:
        rows = min(len(dataset), most_rows) * (1 - settings.test)
        columns = dataset.features.shape[1]
        some = dataset.features.iloc[:: 1 + len(dataset) // 1000, :: 1 + columns // 20]
        return cls(rows, columns, some.nunique().clip(upper=255).mean(), trees_per_stage(dataset))

    def splits(self, settings: Settings) -> float:
        """In one tree."""
        return min(2**settings.depth, settings.leaves, self.rows / (4 * settings.min_leaf))


def booster_seconds(shape: Shape, settings: Settings) -> float:
    """Of one fit on one core: each level reads every cell, and each split searches every bin."""
    levels = min(settings.depth, settings.leaves.bit_length())
    if settings.algorithm == "exact":
        tree = 5e-9 * shape.rows * (shape.columns + 2) * levels
    else:
        tree = 4e-10 * shape.rows * (shape.columns + 4) * (levels + 1)
        tree += (1e-7 + 2e-9 * shape.bins) * shape.columns * shape.splits(settings)
    return tree * shape.trees_per_stage * settings.trees


@dataclass(frozen=True)
class Budget:
    seconds: float
    #: The seconds that the whole study would take.
    estimate: Callable[[Shape, Settings], float]

    def rows(self, dataset: Dataset, settings: Settings) -> int:
        """The most rows to use, which may be more than there are."""
        for rows, trees in ROWS_AND_TREES:
            if self.trees(dataset, settings, rows) >= min(trees, settings.trees):
                return rows
        return FEWEST_ROWS

    def trees(self, dataset: Dataset, settings: Settings, rows: int) -> int:
        """As many as the settings ask for, or else the most that there is time for."""
        shape = Shape.of(dataset, settings, rows)
        for trees in (settings.trees, *(stop for stop in TREE_STOPS if stop < settings.trees)):
            if self.estimate(shape, replace(settings, trees=trees)) <= self.seconds:
                break
        return trees
