"""A second table, read through the first one's schema."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbt.data.cells.numbers import PERCENT
from gbt.data.cells.text import as_text
from gbt.data.errors import DataError
from gbt.data.features import OTHER, encode
from gbt.data.files.layout import Cells, numbered_names
from gbt.data.notes import Note
from gbt.data.phrases import counted, listed
from gbt.data.reading import Source, read_cells
from gbt.data.schema import Column, ReadOptions, Schema
from gbt.data.table import Table, check_unit, typed

FEW_VALUES = 10


class Extent(NamedTuple):
    """What a second table's column is compared with. It gives away no row of the first."""

    #: Whether most rows have a value.
    is_filled: bool
    #: NaN unless it holds numbers.
    low: float = np.nan
    high: float = np.nan
    #: The usual order of magnitude.
    size: float = np.nan


class Votes(NamedTuple):
    """On whether numbers that differ from the first table's by a % sign are to be rescaled."""

    values: int
    not_zero: int
    #: How many more are nearer the usual size when rescaled, and how many more are then in range.
    by_size: int
    by_range: int


class NewRows(NamedTuple):
    features: pd.DataFrame
    #: The options as they turned out.
    reading: ReadOptions
    notes: list[Note]
    #: How each column was read.
    columns: Mapping[str, Column]
    votes: Mapping[str, Votes]


def extents(first: Schema, features: pd.DataFrame) -> dict[str, Extent]:
    def extent(name: str) -> Extent:
        values = features[name]
        is_filled = bool(values.count() > len(values) / 2)
        if first[name].type != "number":
            return Extent(is_filled)
        return Extent(is_filled, float(values.min()), float(values.max()), float(_size(values)))

    return {name: extent(name) for name in first.used}


def cells_like(first: Schema, source: Source, options: ReadOptions) -> Cells:
    """By its own look or, if that lacks the columns, laid out as the first. `options` overrule."""

    def read(*inherited: str) -> Cells:
        like_first = {name: getattr(first.reading, name) for name in ("header", *inherited)}
        cells = read_cells(source, ReadOptions(**like_first | options.keywords()), encoding)
        matching_names(first, list(cells.frame))
        return cells

    encoding = first.reading.encoding
    try:
        cells = read()
    except DataError:
        with suppress(DataError):
            return read("separator", "skip_rows", "sheet")
        raise
    is_elsewhere = first.reading.sheet in cells.sheets and first.reading.sheet != cells.found.sheet
    return read("sheet") if is_elsewhere and options.sheet is None else cells


def new_rows(
    first: Schema,
    learned: pd.DataFrame | Mapping[str, Extent],
    cells: Cells,
    units: Mapping[str, str | None],
    witnesses: pd.DataFrame | None = None,
    all_votes: Mapping[str, Votes] | None = None,
) -> NewRows:
    """The first table's features, which `learned` holds or sums up, for every row of `cells`.

    `units` are those of columns that have been read as numbers already. If `cells` are a piece of
    a file, `witnesses` and `all_votes` speak for the rest of it.
    """
    known = extents(first, learned) if isinstance(learned, pd.DataFrame) else learned
    names, votes = matching_names(first, list(cells.frame)), {}
    frame = cells.frame.set_axis(names, axis=1)
    whole = frame if witnesses is None else pd.concat([frame, witnesses], ignore_index=True)
    table = _typed_alike(first, whole, cells.found)
    table = replace(table, frame=table.frame.iloc[: len(frame)])
    units = dict(zip(names, map(units.get, cells.frame), strict=True))
    features = encode(table.frame, first)
    notes = [*cells.notes, *(note for note in table.notes if note.kind != "kept word")]
    for name in first.used:
        values, unit = table.frame[name], table.schema[name].unit or units[name]
        if values.isna().all() and known[name].is_filled:
            notes.append(Note("empty here", name))
        if first[name].type == "number":
            check_unit(name, unit, first[name].unit, "the first table")
            if (unit == PERCENT) != (first[name].unit == PERCENT):
                factor = 100 if unit == PERCENT else 0.01
                scaled = (features[name] * factor).round(14)
                votes[name] = _votes(known[name], features[name], scaled)
                if _is_rescaled(name, (all_votes or votes)[name], notes):
                    notes.append(Note("divided" if factor < 1 else "multiplied", name))
                    features[name] = scaled
            notes += _far_off(known[name], features[name])
        elif first[name].categories:
            notes += _relabelled(name, as_text(values), as_text(features[name]))
    return NewRows(features, table.schema.reading, notes, table.schema.columns, votes)


def matching_names(first: Schema, names: list[str]) -> list[str]:
    ours = list(first.columns)
    if names == numbered_names(len(names)):  # With no header, only positions can match.
        if len(names) == len(ours) - 1:
            ours.remove(str(first.target))
        if len(names) != len(ours):
            raise DataError(
                f"The table has no header and {counted(len(names), 'column')}, where the "
                f"first has {len(ours)}: give it the same columns, with or without the target."
            )
        return ours
    spelling = {name.casefold(): name for name in ours if name not in names}
    names = [name if name in ours else spelling.pop(name.casefold(), name) for name in names]
    if absent := [name for name in first.used if name not in names]:
        raise DataError(
            f"The table lacks {listed(absent)}, which the models use: give it the same "
            "columns as the first table."
        )
    return names


def _typed_alike(first: Schema, frame: pd.DataFrame, told: ReadOptions) -> Table:
    """Values such as 1.234 and 01/02/2024 are read as in the first, unless this one differs."""

    def read(habits: list[str]) -> Table:
        forgotten = dict.fromkeys({"decimal", "day_first"} - set(habits))
        reading = replace(told, **{habit: getattr(first.reading, habit) for habit in habits})
        columns = {n: replace(first[n], unit=None, merge=False, **forgotten) for n in first.used}
        return typed(frame[first.used], Schema(reading, columns))

    def differs(habit: str) -> bool:
        pairs = ({getattr(s[name], habit) for s in (first, table.schema)} for name in first.used)
        return any(len(pair - {None}) > 1 for pair in pairs)

    habits = [habit for habit in ("decimal", "day_first") if getattr(told, habit) is None]
    separators = {first.reading.separator, told.separator} - {None}
    if len(separators) > 1 and "decimal" in habits:
        habits.remove("decimal")
    table = read(habits)
    kept = [habit for habit in habits if not differs(habit)]
    return table if kept == habits else read(kept)


def _relabelled(name: str, written: pd.Series, taken: pd.Series) -> list[Note]:
    notes = []
    if len(changed := written[taken.notna() & (taken != written) & (taken != OTHER)]):
        pair = changed.iloc[0], taken[changed.index[0]]
        notes.append(Note("merged", name, pair, (len(changed),)))
    if len(unseen := written[written.notna() & taken.isna()]):
        notes.append(Note("unseen", name, tuple(unseen.unique()), (len(unseen),)))
    return notes


def _far_off(first: Extent, second: pd.Series) -> list[Note]:
    low, high = first.low, first.high
    # Beyond the range by its whole length, or beyond it and ten times too small or large.
    slack = 0 if abs(_size(second) - first.size) > 1 else high - low
    is_far = ((second < low - slack) | (second > high + slack)).sum() > second.count() / 2
    return [Note("far off", str(second.name), numbers=(low, high))] if is_far else []


def _votes(first: Extent, written: pd.Series, scaled: pd.Series) -> Votes:
    has_size = written.notna() & (written != 0) & (scaled != 0)
    before, after = ((np.log10(x[has_size].abs()) - first.size).abs() for x in (written, scaled))
    fits, fits_scaled = (int(x.between(first.low, first.high).sum()) for x in (written, scaled))
    by_size = int(np.sign(before - after).sum())
    return Votes(int(written.count()), int(has_size.sum()), by_size, fits_scaled - fits)


def _is_rescaled(name: str, votes: Votes, notes: list[Note]) -> bool:
    """Without its sign, 15% may have been written as 15 or as 0.15."""
    if votes.values < FEW_VALUES and votes.not_zero:
        notes.append(Note("few percentages", name))
        return (votes.by_range or votes.by_size) > 0
    return votes.by_size > 0


def _size(numbers: pd.Series) -> float:
    """The usual order of magnitude; NaN if there is nothing but zeros."""
    return np.log10(numbers[numbers != 0].abs()).median()
