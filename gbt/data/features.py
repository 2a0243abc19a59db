"""How a typed column becomes the numbers or categories that models take, in any table alike."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbt.data.cells.labels import folded
from gbt.data.cells.surveys import side_by_side
from gbt.data.cells.years import as_years
from gbt.data.schema import Column, Schema
from gbt.data.table import labels_of, unique_names

MAX_CATEGORIES = 250
OTHER = "(other)"
DATE_PARTS = {
    "month": lambda dates: dates.dt.month,
    "weekday": lambda dates: dates.dt.day_of_week + 1,
    "hour": lambda dates: dates.dt.hour,
}


def as_feature(values: pd.Series, column: Column) -> Column:
    """`column` with its categories, or with the parts of its dates that are worth a feature."""
    if column.type == "number" or column.categories or column.date_parts is not None:
        return column
    if column.type == "date":
        days = (values.max() - values.min()).days
        comes_round = {"month": days > 366, "weekday": days > 7, "hour": days > 1}
        parts = (p for p, of in DATE_PARTS.items() if comes_round[p] and of(values).nunique() > 1)
        return replace(column, date_parts=tuple(parts))
    counts = values.value_counts().loc[lambda counts: counts > 0]
    if len(counts) <= MAX_CATEGORIES:
        return replace(column, categories=tuple(labels_of(counts.index).categories))
    commonest = counts.sort_index().nlargest(MAX_CATEGORIES - 1).index
    return replace(column, categories=(*sorted(set(map(str, commonest)) - {OTHER}), OTHER))


def encode(frame: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    encoded = side_by_side(lambda name: _encoded(frame[name], schema[name]), schema.used)
    own = list(encoded)
    # A column keeps its own name, even if a date's part would have the same one.
    extra = [f"{name} ({part})" for name in own for part in schema[name].date_parts or ()]
    extra_names = iter(unique_names(own + extra)[len(own) :])
    return pd.DataFrame(
        {
            next(extra_names) if place else name: values
            for name, parts in encoded.items()
            for place, values in enumerate(parts)
        },
        copy=False,
    )


def _encoded(values: pd.Series, column: Column) -> list[pd.Series]:
    if column.type == "number":
        return [values.astype(float)]
    if column.type == "date":
        parts = (DATE_PARTS[part](values).astype(float) for part in column.date_parts or ())
        return [pd.Series(as_years(values)), *parts]
    codes, labels = pd.factorize(values)
    known = pd.Series(column.categories, dtype="str")
    found = _positions(pd.Series(labels).astype("str"), known, column.merge is False)
    if OTHER in known.values[-1:]:
        found[found < 0] = len(known) - 1
    return [pd.Series(pd.Categorical.from_codes(np.append(found, -1)[codes], pd.Index(known)))]


def _positions(labels: pd.Series, known: pd.Series, is_exact: bool) -> np.ndarray:
    """Where each label is among the known ones, however another file spelled or typed it."""
    found = pd.Index(known).get_indexer(labels)
    for key in () if is_exact else (folded, lambda x: pd.to_numeric(x, errors="coerce")):
        if (found >= 0).all():
            break
        keys = key(known).dropna().drop_duplicates(keep=False)
        match = np.append(keys.index, -1)[pd.Index(keys).get_indexer(key(labels))]
        found = np.where(found < 0, match, found)
    return found
