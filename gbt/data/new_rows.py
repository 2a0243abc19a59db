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
from gbt.data.schema import ReadOptions, Schema
from gbt.data.table import Table, check_unit, typed

FEW_VALUES = 10


class NewRows(NamedTuple):
    features: pd.DataFrame
    #: The options as they turned out.
    reading: ReadOptions
    notes: list[Note]


def cells_like(first: Schema, source: Source, options: ReadOptions) -> Cells:
    """By its own look or, if that lacks the columns, laid out as the first. `options` overrule."""

    def read(*inherited: str) -> Cells:
        like_first = {name: getattr(first.reading, name) for name in ("header", *inherited)}
        cells = read_cells(source, ReadOptions(**like_first | options.keywords()), encoding)
        _matching_names(first, list(cells.frame))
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
    first: Schema, learned: pd.DataFrame, cells: Cells, units: Mapping[str, str | None]
) -> NewRows:
    """The first table's features, which `learned` holds, for every row of `cells`.

    `units` are those of columns that have been read as numbers already.
    """
    names = _matching_names(first, list(cells.frame))
    table = _typed_alike(first, cells.frame.set_axis(names, axis=1), cells.found)
    units = dict(zip(names, map(units.get, cells.frame), strict=True))
    features = encode(table.frame, first)
    notes = [*cells.notes, *(note for note in table.notes if note.kind != "kept word")]
    for name in first.used:
        values, unit = table.frame[name], table.schema[name].unit or units[name]
        if values.isna().all() and learned[name].count() > len(learned) / 2:
            notes.append(Note("empty here", name))
        if first[name].type == "number":
            check_unit(name, unit, first[name].unit, "the first table")
            if (unit == PERCENT) != (first[name].unit == PERCENT):
                factor = 100 if unit == PERCENT else 0.01
                features[name] = _matching_percentages(learned[name], features[name], factor, notes)
            notes += _far_off(learned[name], features[name])
        elif first[name].categories:
            notes += _relabelled(name, as_text(values), as_text(features[name]))
    return NewRows(features, table.schema.reading, notes)


def _matching_names(first: Schema, names: list[str]) -> list[str]:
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


def _far_off(first: pd.Series, second: pd.Series) -> list[Note]:
    low, high = float(first.min()), float(first.max())
    # Beyond the range by its whole length, or beyond it and ten times too small or large.
    slack = 0 if abs(_size(second) - _size(first)) > 1 else high - low
    is_far = ((second < low - slack) | (second > high + slack)).sum() > second.count() / 2
    return [Note("far off", str(first.name), numbers=(low, high))] if is_far else []


def _matching_percentages(
    first: pd.Series, second: pd.Series, factor: float, notes: list[Note]
) -> pd.Series:
    """Without its sign, 15% may have been written as 15 or as 0.15."""
    scaled, usual = (second * factor).round(14), _size(first)
    is_scaled = abs(_size(scaled) - usual) < abs(_size(second) - usual)
    if second.count() < FEW_VALUES and second.any():
        fits, fits_scaled = (x.between(first.min(), first.max()).sum() for x in (second, scaled))
        is_scaled = is_scaled if fits == fits_scaled else fits_scaled > fits
        notes.append(Note("few percentages", str(first.name)))
    if is_scaled:
        notes.append(Note("divided" if factor < 1 else "multiplied", str(first.name)))
    return scaled if is_scaled else second


def _size(numbers: pd.Series) -> float:
    """The usual order of magnitude; NaN if there is nothing but zeros."""
    return np.log10(numbers[numbers != 0].abs()).median()
