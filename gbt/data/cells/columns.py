"""Giving each column of text its type, with the whole file as evidence for doubtful values."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.dates import ANY_DATE, Dates
from gbt.data.cells.habits import Habits
from gbt.data.cells.labels import missing_labels, read_labels
from gbt.data.cells.numbers import Numbers, PlainNumbers
from gbt.data.cells.text import MISSING_NUMBERS, Text, matches
from gbt.data.phrases import counted, listed, quoted
from gbt.data.recipe import Kind, ReadOptions

MANY_ROWS = 100_000
Survey = PlainNumbers | Numbers | Dates | Text
Result = TypeVar("Result")


class Typed(NamedTuple):
    column: pd.Series
    #: The words in it that were read as missing.
    missing_words: list[str]
    notes: list[str]


def type_columns(
    columns: Mapping[str, pa.ChunkedArray], options: ReadOptions, kinds: Mapping[str, Kind]
) -> tuple[dict[str, pd.Series], list[str], ReadOptions]:
    """The typed columns, notes, and `options` with what the file proved. `kinds` forces types."""
    surveys = side_by_side(lambda name: _survey(name, columns[name], kinds.get(name)), columns)
    numbers = [s for s in surveys.values() if isinstance(s, PlainNumbers | Numbers)]
    dates = [s for s in surveys.values() if isinstance(s, Dates)]
    habits = Habits(
        options,
        decimal_marks={mark for survey in numbers for mark in survey.evidence},
        has_european_style=any(isinstance(s, Numbers) and s.is_european for s in numbers),
        date_orders={order for survey in dates for order in survey.evidence},
        # The labels of a forced column are matched to known ones later, "NA" included.
        missing_words=set() if kinds else {w for survey in numbers for w in survey.missing_words},
    )
    typed = side_by_side(lambda name: _read(surveys[name], habits), columns)
    notes = [note for one in typed.values() for note in one.notes]
    if holders := [name for name, one in typed.items() if one.missing_words]:
        words = sorted({word for one in typed.values() for word in one.missing_words})
        notes.insert(0, f"Read {listed(words)} as missing in {listed(holders)}.")
    found = replace(options, decimal=habits.decimal, day_first=habits.day_first)
    return {name: one.column for name, one in typed.items()}, notes, found


def side_by_side(work: Callable[[str], Result], names: Collection[str]) -> dict[str, Result]:
    """`work` on each column, on all the cores: Arrow and NumPy release the GIL."""
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return dict(zip(names, threads.map(work, names), strict=True))


def _survey(name: str, cells: pa.ChunkedArray, kind: Kind | None) -> Survey:
    if kind in (None, "number") and (plain := PlainNumbers.of(cells)):
        return plain
    if kind is None and len(cells) > MANY_ROWS and _are_unique_words(name, cells):
        return Text.of_unique(name, cells)
    text = Text.of(name, cells)
    if kind == "number":
        return Numbers.of(text, is_certain=True)
    if kind:
        return Dates.of(text) if kind == "date" else text
    if not text.is_mostly(matches(text.values, r"\d|\p{Sc}|^[-+]?(?i:inf)")):
        return text
    if (numbers := Numbers.of(text)).fits:
        return numbers
    return dates if (dates := Dates.of(text)).fits else text


def _are_unique_words(name: str, cells: pa.ChunkedArray) -> bool:
    sample = Text.of(
        name, pa.chunked_array([chunk[:: len(cells) // 2000] for chunk in cells.chunks])
    )
    is_figure = Numbers.of(sample).is_read | matches(sample.values, ANY_DATE)
    return len(sample.values) > 0.99 * len(sample.codes) and is_figure.mean() < 0.25


def _read(survey: Survey, habits: Habits) -> Typed:
    notes: list[str] = []
    if isinstance(survey, PlainNumbers):
        return Typed(_narrowed(survey.values), survey.missing_words, notes)
    if isinstance(survey, Text):
        is_missing = missing_labels(survey, habits.missing_words)
        labels = survey.rewritten(read_labels(survey, is_missing, notes))
        return Typed(labels.to_pandas(), survey.spellings(is_missing), notes)
    text = survey.text
    values, what = survey.read(habits, notes), "numbers" if isinstance(survey, Numbers) else "dates"
    is_stray = np.isnan(values) & ~text.among(MISSING_NUMBERS)
    if is_stray.any():
        notes.append(
            f"Treated as missing {counted(text.counts[is_stray].sum(), 'value')} among the {what} "
            f"of {quoted(text.name)}: {listed(text.spellings(is_stray), 3)}."
        )
    return Typed(_narrowed(values[text.codes]), text.spellings(text.among(MISSING_NUMBERS)), notes)


def _narrowed(values: np.ndarray) -> pd.Series:
    """Floats that are all whole numbers become integers."""
    is_likely = values.dtype.kind == "f" and (np.rint(values[:100]) == values[:100]).all()
    if is_likely and max(values.max(), -values.min()) < 2**53:
        whole = values.astype(np.int64)
        values = whole if (whole == values).all() else values
    return pd.Series(values, copy=not values.flags.writeable)
