"""Any DataFrame, brought to unique names and to columns of numbers, dates or labels."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.columns import type_columns
from gbt.data.errors import DataError
from gbt.data.features import labels_of
from gbt.data.files.layout import numbered_names
from gbt.data.files.sizes import check_shape
from gbt.data.phrases import counted, listed, quoted
from gbt.data.recipe import Kind, ReadOptions

#: scikit-learn's trees hold their inputs as float32.
LARGEST_NUMBER = float(np.finfo(np.float32).max)


def clean_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).split())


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


def tidy(
    frame: pd.DataFrame, options: ReadOptions, kinds: Mapping[str, Kind] | None = None
) -> tuple[pd.DataFrame, list[str], ReadOptions]:
    """The typed table, notes on what changed, and `options` with what the cells proved."""
    check_shape(*frame.shape)
    if frame.empty:
        raise DataError("The table has no rows or no columns: choose one with data in it.")
    names, notes, kinds = unique_names(frame.columns), [], kinds or {}
    if renamed := [n for n, old in zip(names, frame, strict=True) if n != clean_name(old)]:
        notes.append(f"Gave blank or repeated column names new ones: {listed(renamed)}.")
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    columns = {name: _simple(column, kinds.get(name)) for name, column in frame.items()}
    text = {n: pa.table({n: column})[n] for n, column in columns.items() if column.dtype == "str"}
    declared: dict[str, Kind] = {n: "category" for n in names if frame[n].dtype == "category"}
    typed, typing_notes, found = type_columns(text, options, {**declared, **kinds})
    columns |= typed
    for name, column in columns.items():
        if name in declared and not kinds:
            order = labels_of(frame[name]).categories.intersection(column.unique(), sort=False)
            columns[name] = column.astype(
                pd.CategoricalDtype(order.union(column.dropna().unique(), sort=False))
            )
        elif column.dtype.kind == "f" and _largest(column.to_numpy()) > LARGEST_NUMBER:
            is_huge = column.abs() > LARGEST_NUMBER
            columns[name] = column.mask(is_huge)
            count = counted(is_huge.sum(), "infinite or enormous value")
            typing_notes.append(f"Treated as missing {count} in {quoted(name)}.")
    return pd.DataFrame(columns, copy=False), notes + typing_notes, found


def _largest(numbers: np.ndarray) -> float:
    return max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))


def _simple(column: pd.Series, kind: Kind | None) -> pd.Series:
    """int64, float64, datetime64 with no zone, or else text to be typed."""
    if column.dtype == object:
        column = column.infer_objects()
    code = column.dtype.kind
    if code == "M" and kind in (None, "date"):
        return pd.Series(pd.DatetimeIndex(column).tz_localize(None).as_unit("us"))
    if code == "m":
        column, code = column.dt.total_seconds(), "f"
    if code in "iuf" and kind in (None, "number"):
        is_whole = code == "i" and not column.hasnans
        return (
            column.astype("int64")
            if is_whole
            else pd.Series(column.to_numpy(float, na_value=np.nan), copy=False)
        )
    if code in "iufb" or column.dtype == "category":
        column = pd.Series(labels_of(column))
    return column.astype("str")
