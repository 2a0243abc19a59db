"""A column's values as a few named segments of rows, and the ways of joining those."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from gbt.data.phrases import quoted

MOST_CATEGORIES, MOST_RANGES, ROWS_PER_RANGE = 12, 10, 100
MISSING, OTHERS = "(missing)", "(any other)"


@dataclass(frozen=True)
class Segments:
    #: Each row's segment. Any others and any missing values come last, in that order.
    codes: np.ndarray
    names: list[str]
    #: For numbers and dates, the lowest and the highest value in each segment, as text.
    ranges: list[tuple[str, str]]

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        is_known = column.notna().to_numpy()
        is_ordered = column.dtype.kind in "iufM"
        known, names, ranges = (_ranges if is_ordered else _categories)(column[is_known])
        codes = np.full(len(column), len(names))
        codes[is_known] = known
        return cls(codes, names if is_known.all() else [*names, MISSING], ranges)

    def unions(self) -> Iterator[tuple[str, list[int]]]:
        """Each segment, each run of neighbouring ranges, and all but each category, in words."""
        every = range(len(self.names))
        plain = {MISSING: "missing", OTHERS: "a rarer value"}
        words = [plain.get(name, name if self.ranges else quoted(name)) for name in self.names]
        for code in every:
            yield words[code], [code]
        for low, high in combinations(range(len(self.ranges)), 2):
            yield _span(self.ranges, low, high), list(range(low, high + 1))
        if not self.ranges and len(self.names) > 2:
            for code in every:
                others = [other for other in every if other != code]
                named = " or ".join(words[other] for other in others)
                yield named if len(others) == 2 else f"not {words[code]}", others


type Parts = tuple[np.ndarray, list[str], list[tuple[str, str]]]


def _categories(column: pd.Series) -> Parts:
    codes, labels = pd.factorize(column, sort=True)
    kept = np.sort(np.argsort(-np.bincount(codes), kind="stable")[:MOST_CATEGORIES])
    place = np.full(len(labels), len(kept))
    place[kept] = np.arange(len(kept))
    names = [str(label) for label in labels[kept]]
    return place[codes], names if len(kept) == len(labels) else [*names, OTHERS], []


def _ranges(column: pd.Series) -> Parts:
    """Few values stand alone; more are cut into ranges of about equally many rows."""
    codes, values = pd.factorize(column, sort=True)
    n_ranges = int(np.clip(len(column) // ROWS_PER_RANGE, 3, MOST_RANGES))
    part = np.arange(len(values))
    if len(values) > max(n_ranges, 7):
        sizes = np.bincount(codes)
        middles = (sizes.cumsum() - sizes / 2) / len(column)
        part = np.unique((n_ranges * middles).astype(int), return_inverse=True)[1]
    firsts = np.flatnonzero(np.diff(part, prepend=-1))
    lasts = np.flatnonzero(np.diff(part, append=len(part)))
    texts = _texts(values[np.r_[firsts, lasts]])
    ranges = list(zip(texts[: len(firsts)], texts[len(firsts) :], strict=True))
    return part[codes], [_span(ranges, k, k) for k in range(len(ranges))], ranges


def _texts(values: Any) -> list[str]:
    """As short as leaves different values different."""
    if values.dtype.kind == "M":
        forms = ("%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S")
        choices = (list(values.strftime(form)) for form in forms)
    else:
        choices = ([_number(value, digits) for value in values] for digits in range(3, 18))
    for texts in choices:
        if len(set(texts)) == len(set(values)):
            break
    return texts


def _number(value: float, digits: int) -> str:
    if 10**digits <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"  # A year has no comma.
    return f"{value:.{digits}g}"


def _span(ranges: list[tuple[str, str]], first: int, last: int) -> str:
    low, high = ranges[first][0], ranges[last][1]
    return low if low == high else f"{low} to {high}"
