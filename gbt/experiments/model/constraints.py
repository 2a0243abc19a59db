"""What the visitor asks of single columns: to be left out, only to rise, or only to fall."""

import re
import zlib
from dataclasses import dataclass
from typing import Literal, Self, get_args

from gbt.data.dataset import Dataset

Rule = Literal["out", "up", "down"]
DIRECTIONS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class Constraints:
    #: Each column's position, in rising order, with its rule.
    rules: tuple[tuple[int, Rule], ...] = ()

    @classmethod
    def of(cls, rules: dict[int, Rule], dataset: Dataset) -> Self:
        """Those of `rules` that make sense for this table."""
        n_columns = dataset.features.shape[1]
        kept = {
            column: rule
            for column, rule in rules.items()
            if column < n_columns
            and (rule == "out" or (rule in ("up", "down") and can_be_monotonic(dataset, column)))
        }
        leaves_nothing = list(kept.values()).count("out") == n_columns
        return cls(() if leaves_nothing else tuple(sorted(kept.items())))

    @classmethod
    def from_link(cls, text: str, dataset: Dataset) -> Self:
        mark, _, rest = text.partition("_")
        found = re.findall(rf"({'|'.join(get_args(Rule))})(\d{{1,6}})", rest)
        rules = {int(column): rule for rule, column in found}
        return cls.of(rules if mark == _mark(dataset) else {}, dataset)

    def link(self, dataset: Dataset) -> str:
        """It holds positions, since names are private, and a mark of the table that they are in."""
        words = [f"{rule}{column}" for column, rule in self.rules]
        return "_".join([_mark(dataset), *words]) if words else ""

    @property
    def left_out(self) -> list[int]:
        return [column for column, rule in self.rules if rule == "out"]

    @property
    def directions(self) -> dict[int, int]:
        return {column: DIRECTIONS[rule] for column, rule in self.rules if rule != "out"}

    @property
    def relaxed(self) -> Self:
        """What to compare with: the same columns with no directions or, lacking those, all."""
        kept = tuple(each for each in self.rules if each[1] == "out" and self.directions)
        return type(self)(kept)


def can_be_monotonic(dataset: Dataset, column: int) -> bool:
    return len(dataset.classes) <= 2 and dataset.features.iloc[:, column].dtype != "category"


def _mark(dataset: Dataset) -> str:
    return f"{zlib.crc32(repr([dataset.target_name, *dataset.features]).encode()) % 16**4:04x}"
