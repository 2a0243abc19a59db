"""A typed table: unique names, columns of numbers, dates or labels, and the schema that says so."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.labels import type_of_labels
from gbt.data.cells.numbers import PERCENT, SIGNS
from gbt.data.cells.surveys import Typed, type_columns
from gbt.data.cells.text import as_text
from gbt.data.errors import DataError
from gbt.data.files.layout import Cells, numbered_names
from gbt.data.files.sizes import check_shape
from gbt.data.notes import Note, sentences
from gbt.data.phrases import listed, quoted
from gbt.data.schema import Column, ReadOptions, Schema, Type, clean_name

#: scikit-learn's trees hold their inputs as float32.
LARGEST_NUMBER = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    schema: Schema
    notes: tuple[Note, ...]

    def with_attrs(self) -> pd.DataFrame:
        """For Python callers. As JSON, because pandas saves `attrs`, and copies it at each step."""
        stored = json.dumps([self.schema.as_dict(), self.notes])
        frame = self.frame.copy(deep=False)
        frame.attrs = {"notes": sentences(self.notes), "schema": stored}
        return frame

    @classmethod
    def from_attrs(cls, frame: pd.DataFrame) -> Self:
        """Any DataFrame, with what still holds of the schema that `read_table` left on it."""
        stored, notes = json.loads(frame.attrs.get("schema", "[null, []]"))
        schema = Schema.from_dict(stored) if stored else Schema()
        cells = named(Cells(frame, [], ReadOptions()))
        dtypes = cells.frame.dtypes.items()
        fitting = {n: schema[n] for n, dtype in dtypes if schema[n].type in _types_for(dtype)}
        kept = (Note(kind, name, tuple(values), tuple(n)) for kind, name, values, n in notes)
        return cls(cells.frame, replace(schema, columns=fitting), (*kept, *cells.notes))


def _types_for(dtype: np.dtype) -> tuple[Type, ...]:
    if dtype.kind == "M":
        return ("date",)
    return ("number",) if dtype.kind in "iuf" else ("category", "text")


def unique_names(names: Iterable[object]) -> list[str]:
    """Blank names are numbered, and a repeated "age" becomes "age (2)"."""
    given = [clean_name(name) for name in names]
    taken, seen, result = set(given), Counter[str](), []
    for name, number in zip(given, numbered_names(len(given)), strict=True):
        stem = unique = name or number
        seen[stem] += 1
        if seen[stem] > 1 or (not name and stem in taken):
            while (unique := f"{stem} ({max(seen[stem], 2)})") in taken:
                seen[stem] += 1
        taken.add(unique)
        result.append(unique)
    return result


def named(cells: Cells) -> Cells:
    check_shape(*cells.frame.shape)
    if cells.frame.empty:
        raise DataError("The table has no rows or no columns: choose one with data in it.")
    names = unique_names(cells.frame.columns)
    pairs = zip(names, cells.frame, strict=True)
    notes = [Note("renamed", name) for name, old in pairs if name != clean_name(old)]
    frame = cells.frame.set_axis(names, axis=1).reset_index(drop=True)
    frame.attrs = {}
    return cells._replace(frame=frame, notes=[*cells.notes, *notes])


def typed(frame: pd.DataFrame, said: Schema, earlier: Iterable[Note] = ()) -> Table:
    """Each column as the schema says or, where it is silent, as its cells suggest."""
    found = {name: _simple(values, said[name]) for name, values in frame.items()}
    text = {n: pa.table({n: x.values})[n] for n, x in found.items() if x.values.dtype == "str"}
    read, reading = type_columns(text, replace(said, columns={n: found[n].column for n in text}))
    found = {name: _finished(name, one, frame[name]) for name, one in (found | read).items()}
    for name, one in found.items():
        check_unit(name, one.column.unit, said[name].unit, "your choices")
    return Table(
        pd.DataFrame({name: one.values for name, one in found.items()}, copy=False),
        replace(said, reading=reading, columns={name: one.column for name, one in found.items()}),
        (*earlier, *(note for one in found.values() for note in one.notes)),
    )


def check_unit(name: str, unit: str | None, wanted: str | None, where: str) -> None:
    if unit and wanted and len({SIGNS.get(each, each).casefold() for each in (unit, wanted)}) > 1:
        raise DataError(
            f"{quoted(name)} is in {unit} here and in {wanted} in {where}: make the two agree."
        )


def check_types(table: Table) -> Table:
    """A type that the user chose may not lose most of a column either."""
    for note in table.notes:
        if note.kind == "unreadable":
            raise DataError(
                f"Most values of {quoted(note.column)}, such as {listed(note.values[:2])}, are not "
                f"{table.schema[note.column].type}s: choose another type for it."
            )
    return table


def labels_of(column: pd.Series | pd.Index) -> pd.Categorical:
    """Any column as text categories, in the order of its values, with 3.0 spelled "3"."""
    codes, values = pd.factorize(column, sort=True)
    names = [
        str(value).removesuffix(".0") if column.dtype.kind == "f" else str(value)
        for value in values
    ]
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"))


def _simple(values: pd.Series, said: Column) -> Typed:
    """Numbers, dates with no zone, or else text that is yet to be typed."""
    if values.dtype == object:
        values = values.infer_objects()
    code = values.dtype.kind
    if code == "M" and said.type in (None, "date"):
        dates = pd.Series(pd.DatetimeIndex(values).tz_localize(None).as_unit("us"))
        return Typed(dates, replace(said, type="date"), [])
    if code == "m":
        values, code, said = values.dt.total_seconds(), "f", replace(said, unit="seconds")
    if (code in "iuf" and said.type is None) or (code in "iufb" and said.type == "number"):
        if code == "i" and not values.hasnans:
            values = values.astype("int64")
        elif code == "f" or not (values.abs() >= 2**53).any():  # Long ids keep every digit.
            values = pd.Series(values.to_numpy(float, na_value=np.nan), copy=False)
        return Typed(values, replace(said, type="number"), [])
    if values.dtype == "category" and said.type is None:
        said = replace(said, type=type_of_labels(values.nunique(), values.count()))
    if code in "iufb" or values.dtype == "category":
        values = pd.Series(labels_of(values))
    return Typed(as_text(values), said, [])


def _finished(name: str, one: Typed, original: pd.Series) -> Typed:
    values, column, notes = one
    if column.missing and column.type in ("number", "date"):
        values = values.mask(values.isin(_as_values(column)))
    if values.dtype.kind == "f" and _largest(values.to_numpy()) > LARGEST_NUMBER:
        is_huge = values.abs() > LARGEST_NUMBER
        notes.append(Note("enormous", name, numbers=(int(is_huge.sum()),)))
        values = values.mask(is_huge)
    if original.dtype == "category" and column.type == "category":
        order = labels_of(original).categories.intersection(values.unique(), sort=False)
        values = values.astype(pd.CategoricalDtype(order.union(values.dropna().unique(), False)))
    return Typed(values, column, notes)


def _as_values(column: Column) -> pd.Series:
    """Every reading of the codes, so that -9,999 is found in a file that has -9999,0 or -9999%."""
    text = pd.Series(column.missing, dtype="str").str.replace("−", "-")
    if column.type == "date":
        return pd.to_datetime(text, format="ISO8601", errors="coerce")
    readings = text.str.replace(",", "."), text.str.replace(r",(\d{3})\b", r"\1", regex=True)
    codes = pd.to_numeric(pd.concat(readings), errors="coerce")
    percentages = (codes[codes.abs() >= 1] / 100).round(14)
    return pd.concat([codes[codes.abs() < 1], percentages]) if column.unit == PERCENT else codes


def _largest(numbers: np.ndarray) -> float:
    return max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))
