"""Which columns are worth learning from, and how each becomes numbers or categories."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from gbt.data.recipe import Kind
from gbt.data.years import as_years

MAX_CATEGORIES = 250
OTHER = "(other)"
JUDGED_ROWS = 200_000
IDENTIFIER_WORDS = {"id", "uuid", "guid", "rowid", "rownames"}
#: These also name real measurements, so they mark an identifier only if no value repeats.
SERIAL_WORDS = {"number", "no", "nr", "num", "code", "key", "index", "row", "unnamed", "phone"}

DATE_PARTS = {
    "month": lambda dates: dates.dt.month,
    "weekday": lambda dates: dates.dt.day_of_week + 1,
    "hour": lambda dates: dates.dt.hour,
}


def words_in(name: object) -> list[str]:
    """ "customerID", "Customer id" and "customer_id" all give ["customer", "id"]."""
    return re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name)).lower())


def labels_of(column: pd.Series | pd.Index) -> pd.Categorical:
    """Any column as text categories, in the order of its values, with 3.0 spelled "3"."""
    codes, values = pd.factorize(column, sort=True)
    names = [
        str(value).removesuffix(".0") if column.dtype.kind == "f" else str(value)
        for value in values
    ]
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"))


def _folded(labels: pd.Series) -> pd.Series:
    return labels.str.casefold().str.replace(r"\s+", " ", regex=True)


def is_constant(column: pd.Series) -> bool:
    # The first rows usually settle it.
    return all((part == column.iloc[0]).all() for part in (column.head(100), column))


def reason_to_leave_out(column: pd.Series) -> str | None:
    if column.count() == 0:
        return "empty"
    if is_constant(column):
        return "constant"
    if column.dtype.kind == "M":
        return None
    if pd.api.types.is_numeric_dtype(column):
        return "identifier" if _is_serial_number(column.dropna()) else None
    present = column.iloc[:: column.count() // JUDGED_ROWS + 1].dropna()
    distinct = present.nunique()
    if distinct > 50 and present.head(500).astype("str").str.count(" ").mean() >= 5:
        return "free text"
    if distinct > max(20, len(present) / 2) or distinct == len(present) > 5:
        return "identifier"
    return "identifier" if _is_named_identifier(present) else None


def _is_named_identifier(values: pd.Series) -> bool:
    words = words_in(values.name)
    is_named = bool(IDENTIFIER_WORDS.intersection(words[:1] + words[-1:]))
    # A few values that each recur, such as a shop's id, are an ordinary category.
    return is_named and values.nunique() > min(100, max(len(values) / 5, 5))


def _is_serial_number(values: pd.Series) -> bool:
    if (values.head(1000) % 1 != 0).any():
        return False
    if _is_named_identifier(values):
        return True
    if len(values) <= 5 or not values.head(1000).is_unique or not values.is_unique:
        return False
    words = words_in(values.name)
    counts_rows = values.min() in (0, 1) and values.max() - values.min() == len(values) - 1
    return (
        (counts_rows and values.is_monotonic_increasing)
        or bool(SERIAL_WORDS.intersection(words[-1:]))
        or words[:1] == ["unnamed"]
        or (str(values.name).lower().endswith("id") and values.is_monotonic_increasing)
    )


@dataclass(frozen=True)
class Feature:
    """What was learned about one column, to treat it alike in any later table."""

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    date_parts: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if pd.api.types.is_numeric_dtype(column):
            return cls(column.name, "number")
        if column.dtype.kind == "M":
            # A part is worth a column only if it comes round again.
            days = (column.max() - column.min()).days
            cycles = {"month": days > 366, "weekday": days > 7, "hour": days > 1}
            parts = (p for p, of in DATE_PARTS.items() if cycles[p] and of(column).nunique() > 1)
            return cls(column.name, "date", date_parts=tuple(parts))
        counts = column.value_counts().loc[lambda counts: counts > 0]
        if len(counts) <= MAX_CATEGORIES:
            return cls(column.name, "category", tuple(labels_of(counts.index).categories))
        commonest = sorted(set(map(str, counts.index[: MAX_CATEGORIES - 1])) - {OTHER})
        return cls(column.name, "category", (*commonest, OTHER))

    def encode(self, column: pd.Series) -> list[tuple[str, pd.Series]]:
        """Named float or category columns, from a column that is already of this kind."""
        if self.kind == "number":
            return [(self.name, column.astype(float))]
        if self.kind == "date":
            years = pd.Series(as_years(column), column.index)
            parts = [(f"{self.name} ({p})", DATE_PARTS[p](column)) for p in self.date_parts]
            return [(name, part.astype(float)) for name, part in [(self.name, years), *parts]]
        codes, values = pd.factorize(column)
        positions = np.append(self._positions(pd.Series(values)), -1)
        categories = pd.Index(self.categories, dtype="str")
        return [(self.name, pd.Series(pd.Categorical.from_codes(positions[codes], categories)))]

    def respellings(self, written: pd.Series) -> pd.DataFrame:
        """The labels "before" and "after", in the rows that match only but for case or spacing."""
        before = written.dropna().astype("str").str.strip()
        before = before[~before.isin(self.categories)]
        known = pd.Series(self.categories, dtype="str")
        after = _folded(before).map(dict(zip(_folded(known), known, strict=True)))
        return pd.DataFrame({"before": before, "after": after}).dropna()

    def _positions(self, values: pd.Series) -> np.ndarray:
        """Where each value is among the categories, however another file spelled or typed it."""
        known = pd.Series(self.categories, dtype="str")
        text = pd.Series(labels_of(values)).astype("str")
        found = pd.Index(known).get_indexer(text)
        for key in (_folded, lambda x: pd.to_numeric(x, errors="coerce")):
            if (found >= 0).all():
                break
            keys = key(known).dropna().drop_duplicates()
            match = np.append(keys.index, -1)[pd.Index(keys).get_indexer(key(text))]
            found = np.where(found < 0, match, found)
        return (
            np.where(found < 0, len(known) - 1, found) if OTHER in self.categories[-1:] else found
        )
