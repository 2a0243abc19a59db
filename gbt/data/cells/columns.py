"""Giving each column of text its type, with the whole file as evidence for doubtful values."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.dates import ANY_DATE, Dates
from gbt.data.cells.labels import missing_labels, read_labels
from gbt.data.cells.numbers import Numbers, PlainNumbers
from gbt.data.cells.text import MAYBE_MISSING, MISSING_NUMBERS, Text, among, matches
from gbt.data.recipe import Kind, ReadOptions
from gbt.data.wording import counted, listed, quoted

MANY_ROWS = 100_000
Survey = PlainNumbers | Numbers | Dates | Text
Answer = TypeVar("Answer")


def type_columns(
    columns: Mapping[str, pa.ChunkedArray], options: ReadOptions, kinds: Mapping[str, Kind]
) -> tuple[dict[str, pd.Series], list[str], ReadOptions]:
    """The typed columns, notes, and `options` with what the file proved. `kinds` forces types."""
    # Arrow's kernels release the GIL, so columns are worked on side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        surveyed = threads.map(lambda name: _survey(name, columns[name], kinds.get(name)), columns)
        surveys = dict(zip(columns, surveyed, strict=True))
        numbers = [s for s in surveys.values() if isinstance(s, PlainNumbers | Numbers)]
        dates = [s for s in surveys.values() if isinstance(s, Dates)]
        found = replace(
            options,
            decimal=options.decimal or _settled(*(s.evidence for s in numbers)),
            day_first=_settled(*(s.evidence for s in dates))
            if options.day_first is None
            else options.day_first,
        )
        in_numbers = {word for survey in numbers for word in _missing_words(survey, set())}
        notes: dict[str, list[str]] = {name: [] for name in columns}
        # The labels of a forced column are matched to known ones later, "NA" included.
        typed = threads.map(
            lambda name: _read(surveys[name], found, set() if kinds else in_numbers, notes[name]),
            columns,
        )
        result = dict(zip(columns, typed, strict=True))
    words = {name: _missing_words(s, set() if kinds else in_numbers) for name, s in surveys.items()}
    summary = []
    if holders := [name for name in words if words[name]]:
        every = sorted({word for name in holders for word in words[name]})
        summary.append(f"Read {listed(every)} as missing in {listed(holders)}.")
    return result, summary + [note for name in columns for note in notes[name]], found


def _settled(*evidence: set[Answer]) -> Answer | None:
    """The one answer that all the evidence gives, if there is one."""
    answers = {answer for column in evidence for answer in column}
    return answers.pop() if len(answers) == 1 else None


def _survey(name: str, cells: pa.ChunkedArray, kind: Kind | None) -> Survey:
    if kind in (None, "number") and (plain := PlainNumbers.of(cells)):
        return plain
    if kind is None and len(cells) > MANY_ROWS and _are_unique_words(name, cells):
        return Text.of_unique(name, cells)
    text = Text.of(name, cells)
    if kind:
        return Numbers.of(text) if kind == "number" else Dates.of(text) if kind == "date" else text
    if not text.is_mostly(matches(text.values, r"\d|^[-+]?(?i:inf)")):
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


def _missing_words(survey: Survey, in_numbers: set[str]) -> list[str]:
    if isinstance(survey, PlainNumbers):
        return survey.missing_words
    if isinstance(survey, Text):
        return survey.spellings(missing_labels(survey, in_numbers))
    return survey.text.spellings(among(survey.text.values, MISSING_NUMBERS))


def _read(survey: Survey, found: ReadOptions, in_numbers: set[str], notes: list[str]) -> pd.Series:
    if isinstance(survey, PlainNumbers):
        return _narrowed(survey.values)
    if isinstance(survey, Text):
        is_missing = missing_labels(survey, in_numbers)
        if kept := survey.spellings(among(survey.values, MAYBE_MISSING) & ~is_missing):
            notes.append(f"Kept {listed(kept)} as a category of {quoted(survey.name)}.")
        return read_labels(survey, is_missing, notes).take(survey.codes).to_pandas()
    text = survey.text
    values, what = survey.read(found, notes), "numbers" if isinstance(survey, Numbers) else "dates"
    is_stray = np.isnan(values) & ~among(text.values, MISSING_NUMBERS)
    if is_stray.any():
        notes.append(
            f"Treated as missing {counted(text.counts[is_stray].sum(), 'value')} among the {what} "
            f"of {quoted(text.name)}: {listed(text.spellings(is_stray), 3)}."
        )
    return _narrowed(values[text.codes])


def _narrowed(values: np.ndarray) -> pd.Series:
    """Floats that are all whole numbers become integers."""

    def are_whole(numbers: np.ndarray) -> bool:
        return bool(((np.rint(numbers) == numbers) & (np.abs(numbers) < 2**53)).all())

    if values.dtype.kind == "f" and are_whole(values[:100]) and are_whole(values):
        values = values.astype(np.int64)
    return pd.Series(values, copy=not values.flags.writeable)
