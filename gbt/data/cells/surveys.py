"""Giving each column of text its type: first a survey of them all, and then the reading."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells import labels
from gbt.data.cells.dates import ANY_DATE, YEAR_LAST, Dates
from gbt.data.cells.numbers import PERCENT, Numbers, PlainNumbers
from gbt.data.cells.text import ALWAYS_MISSING, MAYBE_MISSING, MISSING_NUMBERS, Text, matches
from gbt.data.cells.times import HOURS, Times
from gbt.data.notes import Note
from gbt.data.schema import Column, ReadOptions, Schema

MANY_ROWS = 100_000
Survey = PlainNumbers | Numbers | Dates | Times | Text


class Typed(NamedTuple):
    values: pd.Series
    #: What was said of the column, with what the reading found.
    column: Column
    notes: list[Note]


@dataclass(frozen=True)
class Habits:
    """What the file's columns prove, which settles values that can be read in two ways."""

    separator: str | None
    decimal_marks: set[str]
    #: True for day first.
    date_orders: set[bool]
    #: What its columns of numbers write for a missing value.
    missing_words: set[str]


def type_columns(
    columns: Mapping[str, pa.ChunkedArray], schema: Schema
) -> tuple[dict[str, Typed], ReadOptions]:
    """The typed columns, and the reading options with what the file proved."""
    surveys = side_by_side(lambda name: _survey(name, columns[name], schema[name]), columns)
    numbers = [s for s in surveys.values() if isinstance(s, PlainNumbers | Numbers)]
    habits = Habits(
        schema.reading.separator,
        {mark for survey in numbers for mark in survey.evidence},
        {order for s in surveys.values() if isinstance(s, Dates) for order in s.evidence},
        {word for survey in numbers for word in survey.missing_words},
    )
    told = schema.reading
    typed = side_by_side(lambda n: _read(n, surveys[n], schema[n], told, habits), columns)
    return typed, replace(
        told,
        decimal=told.decimal or _only(habits.decimal_marks),
        day_first=_only(habits.date_orders) if told.day_first is None else told.day_first,
    )


def side_by_side[Result](
    work: Callable[[str], Result], names: Collection[str]
) -> dict[str, Result]:
    """`work` on each column, on all the cores: Arrow and NumPy release the GIL."""
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return dict(zip(names, threads.map(work, names), strict=True))


def _only[Result](proven: set[Result]) -> Result | None:
    return next(iter(proven)) if len(proven) == 1 else None


def _survey(name: str, cells: pa.ChunkedArray, said: Column) -> Survey:
    if said.type in (None, "number") and (plain := PlainNumbers.of(cells)):
        return plain
    is_long = said.type in (None, "text") and len(cells) > MANY_ROWS
    if is_long and _are_unique_words(name, cells):
        return Text.of_unique(name, cells, said.missing)
    text = Text.of(name, cells, said.missing)
    if said.type == "number":
        numbers, times = Numbers.of(text, is_certain=True), Times.of(text)
        return times if times.is_read.sum() > numbers.is_read.sum() else numbers
    if said.type:
        return Dates.of(text) if said.type == "date" else text
    if not text.is_mostly(matches(text.values, r"\d|\p{Sc}|^[-+]?(?i:inf)")):
        return text
    if (numbers := Numbers.of(text)).fits:
        return numbers
    if (dates := Dates.of(text)).fits:
        return dates
    return times if text.is_mostly((times := Times.of(text)).is_read) else text


def _are_unique_words(name: str, cells: pa.ChunkedArray) -> bool:
    step = len(cells) // 2000
    sample = Text.of(name, pa.chunked_array([chunk[::step] for chunk in cells.chunks]))
    is_figure = Numbers.of(sample).is_read | Times.of(sample).is_read
    is_figure |= matches(sample.values, f"{ANY_DATE}|{YEAR_LAST}")
    return len(sample.values) > 0.99 * len(sample.codes) and is_figure.mean() < 0.25


def _read(name: str, survey: Survey, said: Column, told: ReadOptions, habits: Habits) -> Typed:
    notes: list[Note] = []
    if isinstance(survey, Text):
        return _read_labels(survey, said, habits)
    if isinstance(survey, PlainNumbers):
        found = replace(said, type="number", decimal=_only(survey.evidence) or said.decimal)
        return Typed(_narrowed(survey.values), found, _missing(name, survey.missing_words))
    if isinstance(survey, Dates):
        wish = told.day_first if said.day_first is None else said.day_first
        day_first = survey.order(_only(habits.date_orders) if wish is None else wish, notes)
        values, found = survey.read(day_first), replace(said, type="date", day_first=day_first)
    elif isinstance(survey, Times):
        values, found = survey.read(), replace(said, type="number", unit=HOURS)
    else:
        wish_mark = said.decimal or told.decimal
        mark = survey.decimal_mark(wish_mark, habits.decimal_marks, habits.separator, notes)
        values, unit = survey.read(mark, notes)
        found = replace(said, type="number", decimal=mark, unit=unit or said.unit)
    if found.unit and found.unit != said.unit:
        is_percent = found.unit == PERCENT
        notes.append(Note("percentages" if is_percent else "unit", name, (found.unit,)))

    text = survey.text
    is_missing = text.among(MISSING_NUMBERS)
    if (is_stray := np.isnan(values) & ~is_missing).any():
        count = int(text.counts[is_stray].sum())
        kind = "unreadable" if count > text.counts[~is_missing].sum() / 2 else "strays"
        notes.append(Note(kind, name, text.spellings(is_stray), (count,)))
    notes += _missing(name, text.spellings(is_missing))
    return Typed(_narrowed(values[text.codes]), found, notes)


def _read_labels(text: Text, said: Column, habits: Habits) -> Typed:
    if said.missing is None:
        is_missing = labels.missing_labels(text, habits.missing_words)
    else:
        is_missing = text.among(ALWAYS_MISSING)
        if said.missing and said.merge is not False:
            is_missing = is_missing | labels.spelled_like(text, said.missing)
    words = text.spellings(is_missing)
    notes = _missing(text.name, words)
    if kept := text.spellings(text.among(MAYBE_MISSING) & ~is_missing):
        notes.append(Note("kept word", text.name, kept))
    values = pc.if_else(is_missing, None, text.values) if is_missing.any() else text.values
    guess = labels.type_of_labels(int((~is_missing).sum()), text.counts[~is_missing].sum())
    kind = said.type or ("text" if guess == "text" or labels.are_sentences(text) else "category")
    if said.merge or (said.merge is None and kind == "category"):
        values = labels.merged(text, values, bool(said.merge), notes)
    missing = (
        tuple(w for w in words if w in MAYBE_MISSING) if said.missing is None else said.missing
    )
    found = replace(said, type=kind, missing=missing)
    return Typed(text.rewritten(values).to_pandas(), found, notes)


def _missing(name: str, words: tuple[str, ...]) -> list[Note]:
    return [Note("missing words", name, words)] if words else []


def _narrowed(values: np.ndarray | pd.Series) -> pd.Series:
    """Floats that are all whole numbers become integers."""
    if isinstance(values, pd.Series):
        return values
    is_likely = values.dtype.kind == "f" and (np.rint(values[:100]) == values[:100]).all()
    if is_likely and max(values.max(), -values.min()) < 2**53:
        whole = values.astype(np.int64)
        values = whole if (whole == values).all() else values
    return pd.Series(values, copy=not values.flags.writeable)
