"""A row for each way in which a file writes a column's numbers or dates."""

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.numbers import HEAD_ROWS, PlainNumbers
from gbt.data.cells.text import FEW_NUMBERS, as_text
from gbt.data.schema import Column, Schema

#: In turn, these leave of a cell only what can settle a decimal mark, a unit or the order of a
#: date: its signs, and whether each run of digits is long, has three, is over 12, or is over 1.
BLURS = {
    r"^\D*$": "",
    r"[1-9]\d{3,}": "\1",
    r"[1-9]\d\d": "\2",
    r"1[3-9]|[2-9]\d": "\3",
    r"1[0-2]": "\4",
    r"[2-9]": "\5",
}
TIME_OF_DAY = r"[T ]\d\d?:\d\d.*(\d{4})?$"
#: Beyond this a column holds free text, which settles nothing.
MOST_SPELLINGS = 2000


class Spellings:
    def __init__(self, first: Schema) -> None:
        self.columns = {n: first[n] for n in first.used if first[n].type in ("number", "date")}
        self._shapes: dict[str, set[str]] = {name: set() for name in self.columns}
        #: A unit counts only once enough different values share it.
        self._values: dict[str, set[str]] = {name: set() for name in self.columns}
        self._rows: list[pd.DataFrame] = []

    @property
    def witnesses(self) -> pd.DataFrame:
        return pd.concat(self._rows, ignore_index=True)

    def add(self, piece: pd.DataFrame) -> None:
        """`piece` has the first table's names, and its rows are numbered from 0."""
        rows = set() if self._rows else {0}
        for name, column in self.columns.items():
            if piece[name].dtype.kind != "O":
                continue
            cells = _candidates(as_text(piece[name]), column)
            if len(self._values[name]) <= FEW_NUMBERS:
                figures = cells[cells.str.contains(r"\d")].str.strip().drop_duplicates()
                rows |= _new(figures, self._values[name], FEW_NUMBERS + 1)
            if column.type == "date":
                cells = cells.str.replace(TIME_OF_DAY, "", regex=True).drop_duplicates()
            for pattern, mark in BLURS.items():
                cells = cells.str.replace(pattern, mark, regex=True).drop_duplicates()
            rows |= _new(cells, self._shapes[name], MOST_SPELLINGS)
        if rows:
            self._rows.append(piece.iloc[sorted(rows)])


def _candidates(cells: pd.Series, column: Column) -> pd.Series:
    """Plain numbers prove their decimal mark in their first rows, so only their largest can add."""
    if column.type == "number" and (plain := PlainNumbers.of(pa.table({"": cells})[""])):
        sizes = np.abs(pd.Series(plain.values).to_numpy(float, na_value=np.nan))
        cells = cells.iloc[
            np.append(np.flatnonzero(cells.notna())[:HEAD_ROWS], np.nanargmax(sizes))
        ]
    cells = cells.dropna().drop_duplicates()
    return cells[~cells.str.strip().isin(column.missing)] if column.missing else cells


def _new(cells: pd.Series, seen: set[str], most: int) -> set[int]:
    fresh = cells[~cells.isin(seen)].iloc[: most - len(seen)]
    seen.update(fresh)
    return set(fresh.index)
