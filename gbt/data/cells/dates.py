"""Dates as people write them: 2024-03-01, 01/03/2024, 1.3.24 and 1 March 2024, with any time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells.text import Text, matches
from gbt.data.errors import AmbiguityError
from gbt.data.notes import Note
from gbt.data.phrases import quoted

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)"
#: A zone's name without an offset, such as EST, leaves the time as it was written.
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)[:.]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d(?:\.\d+)?))?"
    r"\s?(?P<half>(?i:[ap]m))? ?(?:Z|UTC|[A-Z]{2,3}T)? ?"
    r"(?:(?P<zone>[-+]\d\d?):?(?P<zone_minute>\d\d)?)?)?"
)
#: Written as if the day came first; the two are swapped if it does not.
EITHER_ORDER = rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{YEAR}"
FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    EITHER_ORDER,
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"{WEEKDAY}{DAY}\.?[- /]?(?P<month>{MONTH})[.,]?[- /]?{YEAR}",
    rf"{WEEKDAY}(?P<month>{MONTH})\.?[- ]{DAY},?[- ]{YEAR}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>0\d|1[012])",
    rf"(?P<month>{MONTH})[- ](?P<year>\d{{4}})",
    r"(?P<year>(?:1[89]|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<year>(?:1[5-9]|20)\d\d)",
)
#: As C and Unix write it: Thu Jan  4 09:30:00 2024. It is put in the usual order first.
YEAR_LAST = r"^(\pL{3} \pL{3}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$"
PARTS = ("year", "month", "day", "hour", "minute", "second", "zone", "zone_minute", "half")
ISO = r"^[12]\d{3}-(?:0\d|1[012])-[0-3]\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$"
ANY_DATE = f"^(?:{'|'.join(FORMS)}){TIME}$"


@dataclass(frozen=True)
class Dates:
    text: Text
    is_read: np.ndarray
    is_either_order: np.ndarray
    #: Each of PARTS as a number for each distinct value; None if all are in the standard form.
    parts: pd.DataFrame | None

    @classmethod
    def of(cls, text: Text) -> Self:
        text = replace(
            text, values=pc.replace_substring_regex(text.values, YEAR_LAST, r"\1 \2 \4 \3")
        )
        is_read = matches(text.values, ANY_DATE)
        is_either_order = is_read & matches(text.values, f"^{EITHER_ORDER}")
        is_standard = not is_read.any() or (matches(text.values, ISO) == is_read).all()
        return cls(text, is_read, is_either_order, None if is_standard else _parts(text, is_read))

    @property
    def fits(self) -> bool:
        if self.parts is None:
            return self.text.is_mostly(self.is_read)
        # Codes such as 45-67-89, and times such as 18.00.00, have only the shape of a date.
        return self.text.is_mostly(~np.isnat(self.read(day_first=True)))

    @property
    def evidence(self) -> set[bool]:
        """True if some date proves that the day comes first, and False if one proves it second."""
        if self.parts is None:
            return set()
        is_day = self.parts[self.is_either_order][["day", "month"]] > 12
        proofs = {True: is_day["day"] & ~is_day["month"], False: is_day["month"] & ~is_day["day"]}
        return {day_first for day_first, proves in proofs.items() if proves.any()}

    def order(self, presumed: bool | None, notes: list[Note]) -> bool | None:
        """Whether the day is first in 01/02/2024: by the column's evidence, or as presumed."""
        if len(self.evidence) == 1 or self.parts is None:
            return min(self.evidence, default=presumed)
        day, month = self.parts["day"].to_numpy(), self.parts["month"].to_numpy()
        two_ways = self.is_either_order & (day <= 12) & (month <= 12) & (day != month)
        if two_ways.any():
            value, row = self.text.first(two_ways)
            if presumed is None:
                place = f"{quoted(value)} in row {row:,} of {quoted(self.text.name)}"
                raise AmbiguityError(f"{place} could be day/month or month/day", "day_first")
            notes.append(Note("day first" if presumed else "month first", self.text.name, (value,)))
        return presumed

    def read(self, day_first: bool | None) -> np.ndarray:
        """A time for each distinct value."""
        if self.parts is None:
            text = pc.if_else(self.is_read, self.text.values, None)
            try:
                return text.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:  # A day such as 30 February.
                return _assemble(_parts(self.text, self.is_read))
        day, month = self.parts["day"].to_numpy(), self.parts["month"].to_numpy()
        swap = self.is_either_order & ((month > 12) | ((day <= 12) & (not day_first)))
        day, month = np.where(swap, month, day), np.where(swap, day, month)
        return _assemble(self.parts.assign(day=day, month=month))


def _parts(text: Text, is_read: np.ndarray) -> pd.DataFrame:
    parts = {part: np.where(is_read, float(part in ("day", "month")), np.nan) for part in PARTS}
    for form in FORMS:
        rows = np.flatnonzero(matches(text.values, f"^{form}{TIME}$"))
        found = pc.extract_regex(text.values.take(rows), f"^{form}{TIME}$")
        for field, cells in zip(found.type, found.flatten(), strict=True):
            spellings = cells.dictionary_encode()
            numbers = np.array([_number(field.name, x) for x in spellings.dictionary.to_pylist()])
            parts[field.name][rows] = numbers[spellings.indices.to_numpy()]
    return pd.DataFrame(parts)


def _number(part: str, text: str) -> float:
    if part == "half":
        return ("", "am", "pm").index(text.lower())
    if text.isalpha():
        return MONTHS.index(text[:3].casefold()) + 1
    if part == "year" and len(text) == 2:
        return int(text) + (2000 if int(text) < 69 else 1900)
    return float(text or 0)


def _assemble(parts: pd.DataFrame) -> np.ndarray:
    """Times that name their zone are given in UTC; impossible ones are missing."""
    hour = parts["hour"].where(parts["half"] == 0, parts["hour"] % 12 + 12 * (parts["half"] - 1))
    zone = parts["zone"] * 60 + np.copysign(parts["zone_minute"], parts["zone"])
    seconds = (hour * 60 + parts["minute"] - zone) * 60 + parts["second"]
    months = ((parts["year"] - 1970) * 12 + parts["month"] - 1).fillna(0).to_numpy("int64")
    days = months.astype("M8[M]") + (parts["day"] - 1).fillna(0).to_numpy("int64").astype("m8[D]")
    is_real = (days.astype("M8[M]").astype("int64") == months) & parts["month"].between(1, 12)
    is_real &= (parts["year"] > 0) & (hour <= 24) & (parts["minute"] < 60)
    times = days + (seconds * 1e6).round().fillna(0).to_numpy("int64").astype("m8[us]")
    return np.where(is_real, times, np.datetime64("NaT", "us"))
