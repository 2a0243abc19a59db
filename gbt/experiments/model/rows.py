"""One row of the table: finding it, naming it, and changing its values to ask "what if"."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gbt.data.cells.years import as_dates
from gbt.data.errors import DataError
from gbt.data.features import DATE_PARTS
from gbt.data.phrases import quoted
from gbt.data.preparing import Prepared
from gbt.experiments.model.matrix import Matrix


class RowNames:
    """Rows go by their ids, if the table has any, and by their numbers in it from 1."""

    def __init__(self, n_rows: int, table: tuple[pd.DataFrame, Prepared] | None) -> None:
        self.places, self.ids = np.arange(n_rows), pd.DataFrame()
        if table:
            frame, prepared = table
            kinds = {
                n: why for n, why in prepared.left_out.items() if why in ("identifier", "group")
            }
            self.places = prepared.rows
            self.ids = frame[sorted(kinds, key=lambda name: kinds[name] == "group")]

    def name(self, row: int) -> str:
        number = f"Row {self.places[row] + 1:,}"
        if self.ids.empty or pd.isna(cell := self.ids.iloc[self.places[row], 0]):
            return number
        return f"{number}, {self.ids.columns[0]} {quoted(_as_text(pd.Series([cell]))[0])}"

    def find(self, text: str) -> int:
        """The first row with this id, or else with this number."""
        wanted = text.strip()
        for _, column in self.ids.items():
            ids = _as_text(column.iloc[self.places])
            for is_match in (ids == wanted, ids.str.lower() == wanted.lower()):
                if is_match.any():
                    return int(is_match.argmax())
        digits = wanted.lower().removeprefix("row").strip().replace(",", "")
        if digits.isdecimal() and len(digits) < 12 and int(digits) - 1 in self.places:
            return int(self.places.searchsorted(int(digits) - 1))
        kinds = "number" if self.ids.empty else "id or number"
        raise DataError(f"No row with a target has the {kinds} {quoted(wanted)}.")


def _as_text(ids: pd.Series) -> pd.Series:
    # A gap makes floats of whole numbers.
    texts = ids.astype("str")
    return texts.str.removesuffix(".0") if ids.dtype.kind == "f" else texts


def example_row(matrix: Matrix) -> int:
    """A held-out row with something to explain: of the last class, or with a high amount."""
    order = np.argsort(matrix.held_out.target, kind="stable")
    return int(matrix.split.test_rows[order[-1 if matrix.classes else len(order) * 9 // 10]])


def edited(matrix: Matrix, values: np.ndarray, edits: Mapping[int, float]) -> np.ndarray:
    """A changed date takes its month, weekday and hour along, unless they are changed too."""
    changed, names = values.copy(), matrix.names
    for column, value in edits.items():
        if not 0 <= column < len(names):
            raise DataError("The table has no such column.")
        known, is_date = matrix.categories[column], matrix.profiles[column].axis.is_date
        is_valid = abs(value) < (9999 if is_date else np.inf) and (not is_date or value > 1)
        if not (np.isnan(value) or (is_valid if known is None else value in range(len(known)))):
            raise DataError(f"{quoted(names[column])} cannot have that value.")
        for part, of_dates in DATE_PARTS.items() if is_date else ():
            if (name := f"{names[column]} ({part})") in names:
                dates = pd.Series(as_dates([] if np.isnan(value) else [value]))
                changed[names.index(name)] = of_dates(dates).get(0, np.nan)
    changed[list(edits)] = list(edits.values())
    return changed
