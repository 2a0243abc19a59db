"""Two columns laid out on the unit square, whatever their units, for drawing surfaces."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from gbt.data.cells.years import FEWEST_TICKS, calendar_ticks, date_text
from gbt.data.dataset import Dataset

MARGIN = 0.04
#: An axis is compressed when the middle 90% of its values would fill less of it than this.
SQUASHED_SHARE = 0.15


@dataclass(frozen=True)
class Axis:
    """Maps a column's values to positions from 0 to 1, and back."""

    name: str
    low: float
    high: float
    #: For a categorical column, whose values are then positions in this tuple.
    categories: tuple[str, ...] = ()
    #: (centre, width) of the part kept linear, where far values are compressed logarithmically.
    core: tuple[float, float] | None = None
    #: Its values are then times in years, which are written as dates.
    is_date: bool = False

    @classmethod
    def of(cls, column: pd.Series, extent: tuple[float, float] | None = None) -> Self:
        name = str(column.name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            categories = tuple(map(str, column.cat.categories))
            return cls(name, -0.5, len(categories) - 0.5, categories)
        if extent:
            return cls(name, *extent)
        values = column.dropna().to_numpy(float)
        if len(values) == 0 or values.min() == values.max():
            centre = float(values[0]) if len(values) else 0.0
            return cls(name, centre - max(abs(centre), 1), centre + max(abs(centre), 1))
        low, bottom, median, top, high = map(float, np.percentile(values, [0, 5, 50, 95, 100]))
        is_squashed = 0 < top - bottom < SQUASHED_SHARE * (high - low)
        core = (median, (top - bottom) / 8) if is_squashed else None
        low, high = cls(name, low, high, core=core).values(np.array([-MARGIN, 1 + MARGIN]))
        return cls(name, float(low), float(high), core=core)

    @property
    def title(self) -> str:
        return f"{self.name} (compressed scale)" if self.core else self.name

    def _compress(self, values: np.ndarray) -> np.ndarray:
        return np.arcsinh((values - self.core[0]) / self.core[1]) if self.core else values

    def positions(self, values: np.ndarray | pd.Series) -> np.ndarray:
        if isinstance(values, pd.Series) and isinstance(values.dtype, pd.CategoricalDtype):
            values = values.cat.codes.where(values.notna())
        low, high = self._compress(np.array([self.low, self.high]))
        return (self._compress(np.asarray(values, dtype=float)) - low) / (high - low)

    def values(self, positions: np.ndarray) -> np.ndarray:
        low, high = self._compress(np.array([self.low, self.high]))
        values = low + positions * (high - low)
        return np.sinh(values) * self.core[1] + self.core[0] if self.core else values

    def ticks(self) -> tuple[list[float], list[str]]:
        """The positions and labels of a few round values."""
        if self.categories:
            codes = np.arange(0, len(self.categories), len(self.categories) // 12 + 1)
            return self.positions(codes).tolist(), [self.categories[code] for code in codes]
        if self.is_date and self.core:  # Too uneven for round dates.
            at = np.array([0.15, 0.5, 0.85])
            return at.tolist(), [date_text(value, self.core[1]) for value in self.values(at)]
        if self.is_date and self.high - self.low < FEWEST_TICKS:
            values, labels = calendar_ticks(self.low, self.high)
            return self.positions(values).tolist(), labels
        if self.core:
            edges = self.values(np.linspace(0, 1, 12))
            steps = _round_step(np.diff(edges)[1::2])
            values = np.ceil(edges[1:-1:2] / steps) * steps
        else:
            step = _round_step(np.array((self.high - self.low) / 2.5))
            values = np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) * step
        # Not in years, whether a column counts them or holds dates.
        comma = "," if np.abs(values).max(initial=0) >= 10_000 and not self.is_date else ""
        return self.positions(values).tolist(), [f"{value + 0:{comma}.12g}" for value in values]


def _round_step(most: np.ndarray) -> np.ndarray:
    """The largest 1, 2 or 5 times a power of ten that is no more than `most`."""
    power = 10 ** np.floor(np.log10(most))
    return power * np.select([most >= 5 * power, most >= 2 * power], [5, 2], 1)


def axes_of(dataset: Dataset, columns: tuple[str, ...] = ()) -> tuple[Axis, ...]:
    """Of these columns, or else of all."""
    names = columns or dataset.features
    axes = (Axis.of(dataset.features[name], dataset.extent) for name in names)
    return tuple(replace(axis, is_date=axis.name in dataset.dates) for axis in axes)


@dataclass(frozen=True)
class Plane:
    x: Axis
    y: Axis

    @classmethod
    def of(cls, dataset: Dataset, columns: tuple[str, str] | None = None) -> Self:
        return cls(*axes_of(dataset, columns or tuple(dataset.features)[:2]))

    def positions(self, features: pd.DataFrame) -> np.ndarray:
        """One (x, y) for each row, with NaN where a value is missing."""
        return np.column_stack([axis.positions(features[axis.name]) for axis in (self.x, self.y)])

    def grid(self, size: int) -> pd.DataFrame:
        """The centres of size × size cells: row by row from the bottom, each from the left."""
        centres = (np.arange(size) + 0.5) / size
        columns = {}
        for axis, positions in zip((self.x, self.y), np.meshgrid(centres, centres), strict=True):
            values = axis.values(positions.ravel())
            if axis.categories:
                values = pd.Categorical.from_codes(np.round(values).astype(int), axis.categories)
            columns[axis.name] = values
        return pd.DataFrame(columns)
