"""Numbers as people write them: 1,234.5 and 1.234,5 and (€ 12) and 7%."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells.habits import AmbiguityError, Habits
from gbt.data.cells.text import FEW_NUMBERS, MISSING_NUMBERS, Text, matches
from gbt.data.cells.units import PERCENT, unit_note
from gbt.data.phrases import listed, quoted

HEAD_ROWS = 500
GAPS = " '’"
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|kr|zł|Kč)"
UNIT = r"\d(?P<unit> ?[\pL°][\pL/°²³]*)$"
LONGEST_UNIT = 12
#: How Excel's accounting format writes nothing at all: "$ -" or "- €".
ACCOUNTING_ZERO = rf"^(?:({CURRENCY}) *-|- *({CURRENCY}))$"
#: A value past the end of a scale: "<5", "≥ 90%" or "$1,000+".
_LIMIT = rf"({CURRENCY}?\d[\d.,]*(?: ?[%\p{{Sc}}\pL]{{1,3}})?)"
BOUND = rf"^(?:[<>]=?|[≤≥]) ?{_LIMIT}$|^{_LIMIT}\+$"
#: A scale has few ends. Many such values are grades, as in 1, 1+, 2, 2+.
MOST_BOUNDS = 3
#: A postcode or an account number, whose zeros matter.
PADDED_CODE = r"^\s*0\d{3,}\s*$"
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

    values: np.ndarray
    #: The decimal marks that the column proves.
    evidence: set[str]
    missing_words: list[str]

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Self | None:
        head = cells[:HEAD_ROWS].drop_null()
        mark = "," if matches(head, r"^\s*-?\d+,(\d\d?|\d{4,})\s*$").any() else "."
        if mark == ",":
            if _contains(cells, "."):
                return None
            cells = pc.replace_substring(cells, ",", ".")
            head = cells[:HEAD_ROWS].drop_null()
        if _cast(head) is None or matches(head, PADDED_CODE).any():
            return None
        if (cast := _cast(cells)) is None:
            return None
        numbers, words = cast
        values = np.concatenate([part.to_numpy(zero_copy_only=False) for part in numbers.chunks])
        if np.isnan(values).all():
            return None
        if (matches(head, r"\.\d") & ~matches(head, TWO_WAYS)).any():
            return cls(values, {mark}, words)
        if _contains(cells, "."):
            return None
        if np.abs(values).max() >= 2**53:  # Too long for a float to keep every digit.
            with suppress(pa.ArrowInvalid):
                values = cells.cast(pa.int64()).to_numpy()
        return cls(values, set(), words)


def _contains(cells: pa.ChunkedArray, character: str) -> bool:
    # Searching the chunks' bytes is far quicker than asking cell by cell.
    buffers = (chunk.buffers()[2] for chunk in cells.chunks)
    is_possible = any(data and character.encode() in data.to_pybytes() for data in buffers)
    return is_possible and bool(pc.any(pc.match_substring(cells, character)).as_py())


def _cast(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, list[str]] | None:
    try:
        cells[:HEAD_ROWS].cast(pa.float64())  # Failing early saves trying every row.
        return cells.cast(pa.float64()), []
    except pa.ArrowInvalid:
        cells = pc.ascii_trim_whitespace(cells)
    is_missing = pc.is_in(cells, pa.array(MISSING_NUMBERS, cells.type))
    words = list(filter(None, cells.filter(is_missing).unique().to_pylist()))
    try:
        return pc.if_else(is_missing, None, cells).cast(pa.float64()), words
    except pa.ArrowInvalid:
        return None


def _shared_unit(values: pa.Array) -> str:
    """The "kg" that ends every number. A few values such as 1a and 2a are labels instead."""
    first = pc.extract_regex(values[:HEAD_ROWS], UNIT).drop_null()
    if len(first) == 0:
        return ""
    spaced = first[0]["unit"].as_py()
    unit, has_digits = spaced.strip(), matches(values, r"\d")
    is_shared = (matches(values, rf"\d ?{unit}$") == has_digits).all()
    return (
        unit
        if is_shared and len(unit) <= LONGEST_UNIT and (unit != spaced or has_digits.sum() > 10)
        else ""
    )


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
    bounds: list[str]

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
        if not self.text.is_mostly(self.is_read) or matches(values, PADDED_CODE).any():
            return False
        lettered = ~self.is_read & matches(values, r"^\pL+\d+$|^\d+\pL$")
        return self.text.counts[lettered].sum() < 3 or bool(self.proven_marks)

    @property
    def missing_words(self) -> list[str]:
        return self.text.spellings(self.text.among(MISSING_NUMBERS))

    @property
    def is_european(self) -> bool:
        """Whether it shows that a 3,393 is a decimal, as 1.234,5 does, or 0,125 beside 2,500."""
        values = self.text.values.filter(matches(self.text.values, r"\d,\d"))
        has_three_decimals = "," in self.proven_marks and matches(values, r",\d{3}\D*$").all()
        return bool(has_three_decimals or matches(values, r"\.\d{3},").any())

    @property
    def proven_marks(self) -> set[str]:
        """The decimal marks of the values that can be read in only one way."""
        only = {".": self.with_point & ~self.with_comma, ",": self.with_comma & ~self.with_point}
        return {mark for mark, proves in only.items() if proves.any()}

    @property
    def evidence(self) -> set[str]:
        return self.proven_marks or self._marks_by_grouping()

    def _marks_by_grouping(self) -> set[str]:
        """In 987, 3,393 and 12,500 the comma marks thousands, so the decimal mark is a point.

        Decimals are written with their last zeros (987,000 and 12,500) or without (987 and
        12,5), but not both ways. A few bare values prove nothing, as 999 may be a code.
        """
        values = self.text.values.filter(self.is_read)
        bare = values.filter(~matches(values, "[.,]"))
        if len(bare) < 5 or not matches(bare, r"\d{3}").any() or matches(bare, r"\d{4}").any():
            return set()
        return {
            decimal
            for decimal, thousands in (".,", ",.")
            if matches(values, rf"[{thousands}]\d\d0").any()
        }

    def read(self, habits: Habits, notes: list[str]) -> np.ndarray:
        """A float for each distinct value."""
        values = pc.if_else(self.is_read, self.text.values, "nan")
        has_comma = self.with_comma & ~self.with_point
        two_ways = self.with_point & self.with_comma
        if two_ways.any() and (two_ways := two_ways & matches(values, "[.,]")).any():
            has_comma |= two_ways & (self._decimal_mark(two_ways, habits, notes) == ",")
        digits = values
        is_dressed = matches(values, r"[^-\d.,eEna]|-$").any()
        if is_dressed:
            digits = pc.replace_substring_regex(values, r"^[^\d.,]+([\d.,])", r"\1")
            digits = pc.replace_substring_regex(digits, r"(\d)\D+$", r"\1")
            digits = pc.replace_substring_regex(digits, f"[{GAPS}−–]", "")
        if has_comma.any():
            european = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
            digits = pc.if_else(has_comma, european, digits)
        if (self.is_read & ~has_comma & ~self.with_comma).any() or two_ways.any():
            digits = pc.replace_substring(digits, ",", "")
        numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if self.bounds:
            notes.append(
                f"Read {listed(self.bounds, 3)} in {quoted(self.text.name)} as the bound itself."
            )
        if self.unit:
            notes.append(unit_note(self.text.name, quoted(self.unit)))
        return self._with_signs(numbers, values, notes) if is_dressed else numbers

    def _with_signs(self, numbers: np.ndarray, values: pa.Array, notes: list[str]) -> np.ndarray:
        numbers = np.where(matches(values, r"^\D*[-−–(]|-$"), -np.abs(numbers), numbers)
        name, is_percent = quoted(self.text.name), matches(values, "%")
        bare = np.abs(numbers[self.is_read & ~is_percent])
        if is_percent.any() and (bare > 1).any():
            notes.append(f"Dropped the % sign that only some values of {name} have.")
        elif is_percent.any():
            notes.append(unit_note(self.text.name, PERCENT))
            # Dividing can be off in the last digit, where 0.07 written out is not.
            numbers = np.where(is_percent, np.round(numbers / 100, 14), numbers)
        signs = pc.extract_regex(values, f"(?P<sign>{CURRENCY})").drop_null().field("sign").unique()
        if len(signs) > 1:
            notes.append(
                f"{name} mixes {listed(signs.to_pylist())}; the amounts were not converted."
            )
        elif len(signs):
            notes.append(unit_note(self.text.name, signs[0].as_py()))
        return numbers

    def _decimal_mark(self, two_ways: np.ndarray, habits: Habits, notes: list[str]) -> str:
        """For values such as 1.234: the column's own evidence first, and then the file's."""
        if len(self.proven_marks) == 1:
            return self.proven_marks.pop()
        value, row = self.text.first(two_ways)
        written = "," if "," in value else "."
        if mark := habits.told.decimal or self._likely_mark(written, two_ways, habits):
            meaning = "a decimal mark" if mark == written else "a thousands separator"
            notes.append(
                f"Took values like {quoted(value)} in {quoted(self.text.name)} to have {meaning}."
            )
            return mark
        raise AmbiguityError(
            f"{quoted(value)} in row {row:,} of {quoted(self.text.name)} could be a decimal or "
            "thousands",
            "decimal",
        )

    def _likely_mark(self, written: str, two_ways: np.ndarray, habits: Habits) -> str | None:
        """The decimal mark by the look of the column, by other columns, or by the separator."""
        if self.evidence:
            return self.evidence.pop() if len(self.evidence) == 1 else None
        separator = habits.told.separator
        if written in habits.decimal_marks and (written, separator) != (".", ","):
            # The same mark may be for decimals in one column and for thousands in the next.
            has_bare = (self.is_read & ~two_ways & matches(self.text.values, "[1-9]")).any()
            is_european = separator == ";" or habits.has_european_style
            if has_bare or (written == "," and not is_european):
                return None
        # Outside semicolon files, a column of nothing but x.xxx is rounded, not all in thousands.
        is_rounded = separator != ";" and written == "." and (two_ways == self.is_read).all()
        return habits.decimal or ("." if separator == "," or is_rounded else None)
