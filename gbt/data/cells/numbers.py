"""Numbers as people write them: 1,234.5 and 1.234,5 and (€ 12) and 7%."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells.text import FEW_NUMBERS, MISSING_NUMBERS, Text, matches
from gbt.data.errors import AmbiguityError
from gbt.data.notes import Note
from gbt.data.phrases import quoted

#: The unit of percentages, once 50% has become 0.5.
PERCENT = "fractions of 100%"
#: A look at so many rows chooses the quick or the slow way to read a column, never the result.
HEAD_ROWS = 500
GAPS = " '’"
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|kr|zł|Kč)"
SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "BRL": "R$"}
UNIT = r"\d(?P<unit> ?[\pL°][\pL/°²³]*)$"
LONGEST_UNIT = 12
#: How Excel's accounting format writes nothing at all: "$ -" or "- €".
ACCOUNTING_ZERO = rf"^(?:({CURRENCY}) *-|- *({CURRENCY}))$"
#: A value past the end of a scale: "<5", "≥ 90%" or "$1,000+".
_LIMIT = rf"({CURRENCY}?\d[\d.,]*(?: ?[%\p{{Sc}}\pL]{{1,3}})?)"
BOUND = rf"^(?:[<>]=?|[≤≥]) ?{_LIMIT}$|^{_LIMIT}\+$"
#: A scale has few ends. Many such values are grades, as in 1, 1+, 2, 2+.
MOST_BOUNDS = 3
#: Among whole numbers, a postcode whose zeros matter, or an id with more digits than a float keeps.
PADDED_CODE, LONG_CODE = r"^0\d{3,}$", r"^-?\d{16,}$"
TWO_WAYS = r"^\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*$"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{GAPS}]\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    whole = rf"(?:\d+|{grouped}|{in_lakhs})"
    digits = rf"(?:{whole}(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:{CURRENCY} *)?{digits}(?: *(?:%|{CURRENCY}))?"
    negative = rf"{CURRENCY} *[-−]{digits}|(?:{CURRENCY} *)?\({amount}\)|{amount}-"
    return rf"^(?:[-+−–]?{amount}|{negative}|[-+]?(?i:inf|infinity))$"


WITH_POINT, WITH_COMMA = _pattern(r"\.", ","), _pattern(",", r"\.")


@dataclass(frozen=True)
class PlainNumbers:
    """The quick way, for a column that Arrow can read as it stands."""

    values: np.ndarray | pd.Series
    #: The decimal marks that the column proves.
    evidence: set[str]
    missing_words: tuple[str, ...]

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Self | None:
        head = cells[:HEAD_ROWS].drop_null()
        mark = "," if matches(head, r"^\s*-?\d+,(\d\d?|\d{4,})\s*$").any() else "."
        if mark == ",":
            if _contains(cells, "."):
                return None
            cells = pc.replace_substring(cells, ",", ".")
            head = cells[:HEAD_ROWS].drop_null()
        if _cast(head) is None or (cast := _cast(cells)) is None:
            return None
        cells, numbers, words = cast
        values = np.concatenate([part.to_numpy(zero_copy_only=False) for part in numbers.chunks])
        if np.isnan(values).all():
            return None
        if (matches(head, r"\.\d") & ~matches(head, TWO_WAYS)).any():
            return cls(values, {mark}, words)
        if _contains(cells, "."):
            return None
        if matches(cells.filter(pc.starts_with(cells, "0")).unique(), PADDED_CODE).any():
            return None
        if np.fmax.reduce(np.abs(values)) < 2**53:
            return cls(values, set(), words)
        try:
            whole = cells.cast(pa.int64()).to_pandas(types_mapper=lambda _: pd.Int64Dtype())
        except pa.ArrowInvalid:
            return None
        return cls(whole if whole.hasnans else whole.astype("int64"), set(), words)


def _contains(cells: pa.ChunkedArray, character: str) -> bool:
    # Searching the chunks' bytes is far quicker than asking cell by cell.
    buffers = (chunk.buffers()[2] for chunk in cells.chunks)
    is_possible = any(data and character.encode() in data.to_pybytes() for data in buffers)
    return is_possible and bool(pc.any(pc.match_substring(cells, character)).as_py())


def _cast(
    cells: pa.ChunkedArray,
) -> tuple[pa.ChunkedArray, pa.ChunkedArray, tuple[str, ...]] | None:
    """The cells without padding or words for "missing", their numbers, and those words."""
    try:
        cells[:HEAD_ROWS].cast(pa.float64())  # Failing early saves trying every row.
        return cells, cells.cast(pa.float64()), ()
    except pa.ArrowInvalid:
        cells = pc.ascii_trim_whitespace(cells)
    is_missing = pc.is_in(cells, pa.array(MISSING_NUMBERS, cells.type))
    words = tuple(sorted(filter(None, cells.filter(is_missing).unique().to_pylist())))
    cells = pc.if_else(is_missing, None, cells)
    try:
        return cells, cells.cast(pa.float64()), words
    except pa.ArrowInvalid:
        return None


def _shared_unit(values: pa.Array) -> str:
    """The "kg" that ends every number. A few values such as 1a and 2a are labels instead."""
    first = pc.extract_regex(values[:HEAD_ROWS], UNIT).drop_null()
    if len(first) == 0:
        return ""
    unit, has_digits = first[0]["unit"].as_py().strip(), matches(values, r"\d")
    is_shared = (matches(values, rf"\d ?{unit}$") == has_digits).all()
    is_plain = has_digits.sum() > FEW_NUMBERS or matches(values, rf"\d {unit}$").any()
    return unit if is_shared and is_plain and len(unit) <= LONGEST_UNIT else ""


def _are_bounds(values: pa.Array, is_certain: bool) -> np.ndarray:
    is_bound = matches(values, BOUND)
    if not is_bound.any():
        return is_bound
    is_percent = matches(values, "%")
    # Among percentages, "<1" might be 1% or 100%.
    is_bare = is_percent[~is_bound].any() and not is_percent[is_bound].all()
    is_scale = is_certain or (is_bound.sum() <= MOST_BOUNDS and (~is_bound).sum() > FEW_NUMBERS)
    return is_bound & (is_scale and not is_bare)


@dataclass(frozen=True)
class Numbers:
    text: Text
    #: For each distinct value, whether it is a number if the decimal mark is a point; or a comma.
    with_point: np.ndarray
    with_comma: np.ndarray
    unit: str
    #: The values that are bounds, as they were written.
    bounds: tuple[str, ...]

    @classmethod
    def of(cls, text: Text, is_certain: bool = False) -> Self:
        """`is_certain` if the column is known to hold numbers, however few they are here."""
        values, bounds = text.values, text.spellings(_are_bounds(text.values, is_certain))
        if bounds:
            values = pc.replace_substring_regex(values, BOUND, r"\1\2")
        text = replace(text, values=pc.replace_substring_regex(values, ACCOUNTING_ZERO, r"\10\2"))
        if unit := _shared_unit(text.values):
            bare = pc.replace_substring_regex(text.values, rf"(\d) ?{unit}$", r"\1")
            text = replace(text, values=bare)
        with_point, with_comma = matches(text.values, WITH_POINT), matches(text.values, WITH_COMMA)
        return cls(text, with_point, with_comma, unit, bounds)

    @property
    def is_read(self) -> np.ndarray:
        return self.with_point | self.with_comma

    @property
    def fits(self) -> bool:
        """False for labels, and for codes such as 00501 or a run of 17, 18a, 18b."""
        values = self.text.values
        if not self.text.is_mostly(self.is_read):
            return False
        if self.evidence:
            return True
        lettered = ~self.is_read & matches(values, r"^\pL+\d+$|^\d+\pL$")
        has_codes = matches(values, f"{PADDED_CODE}|{LONG_CODE}").any()
        return self.text.counts[lettered].sum() < 3 and not has_codes

    @property
    def missing_words(self) -> tuple[str, ...]:
        return self.text.spellings(self.text.among(MISSING_NUMBERS))

    @property
    def evidence(self) -> set[str]:
        """The decimal marks of the values that can be read in only one way."""
        only = {".": self.with_point & ~self.with_comma, ",": self.with_comma & ~self.with_point}
        return {mark for mark, proves in only.items() if proves.any()}

    @cached_property
    def two_ways(self) -> np.ndarray:
        return self.with_point & self.with_comma & matches(self.text.values, r"\d[.,]\d")

    def decimal_mark(
        self, told: str | None, in_file: set[str], separator: str | None, notes: list[Note]
    ) -> str | None:
        """For values such as 1.234: by its own column, by what was told, or by the whole file."""
        if len(self.evidence) == 1 or not self.two_ways.any():
            return min(self.evidence) if len(self.evidence) == 1 else told
        value, row = self.text.first(self.two_ways)
        written = "," if "," in value else "."
        # Commas between the cells speak for a point, and semicolons against presuming one.
        presumes_point = separator == "," or (not in_file and written == "." and separator != ";")
        marks = in_file | {"."} if presumes_point else in_file
        # Thousands remain likely beside a whole number, and for a comma without semicolons.
        has_whole = (self.is_read & ~self.two_ways & matches(self.text.values, "[1-9]")).any()
        is_risky = separator != "," and (has_whole or (written == "," and separator != ";"))
        if not told and (len(marks) != 1 or (written in marks and is_risky)):
            place = f"{quoted(value)} in row {row:,} of {quoted(self.text.name)}"
            raise AmbiguityError(f"{place} could be a decimal or thousands", "decimal")
        mark = told or min(marks)
        notes.append(Note("decimals" if mark == written else "thousands", self.text.name, (value,)))
        return mark

    def read(self, mark: str | None, notes: list[Note]) -> tuple[np.ndarray, str]:
        """A float for each distinct value, and their unit."""
        values = pc.if_else(self.is_read, self.text.values, "nan")
        has_comma = (self.with_comma & ~self.with_point) | (self.two_ways & (mark == ","))
        digits = values
        is_dressed = matches(values, r"[^-\d.,eEna]|-$").any()
        if is_dressed:
            digits = pc.replace_substring_regex(values, r"^[^\d.,]+([\d.,])", r"\1")
            digits = pc.replace_substring_regex(digits, r"(\d)\D+$", r"\1")
            digits = pc.replace_substring_regex(digits, f"[{GAPS}−–]", "")
        if has_comma.any():
            european = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
            digits = pc.if_else(has_comma, european, digits)
        if (self.is_read & ~has_comma & ~self.with_comma).any() or self.two_ways.any():
            digits = pc.replace_substring(digits, ",", "")
        numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if self.bounds:
            notes.append(Note("bounds", self.text.name, self.bounds))
        return self._with_signs(numbers, values, notes) if is_dressed else (numbers, self.unit)

    def _with_signs(
        self, numbers: np.ndarray, values: pa.Array, notes: list[Note]
    ) -> tuple[np.ndarray, str]:
        numbers = np.where(matches(values, r"^\D*[-−–(]|-$"), -np.abs(numbers), numbers)
        is_percent = matches(values, "%")
        if is_percent.any() and (np.abs(numbers[self.is_read & ~is_percent]) > 1).any():
            notes.append(Note("some percentages", self.text.name))
        elif is_percent.any():
            # Dividing can be off in the last digit, where 0.07 written out is not.
            return np.where(is_percent, np.round(numbers / 100, 14), numbers), PERCENT
        found = pc.extract_regex(values, f"(?P<sign>{CURRENCY})").drop_null().field("sign")
        signs = sorted({SIGNS.get(sign, sign) for sign in found.unique().to_pylist()})
        if len(signs) > 1:
            notes.append(Note("mixed units", self.text.name, tuple(signs)))
        return numbers, " and ".join(signs) or self.unit
