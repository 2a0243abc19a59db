"""Numbers as people write them: 1,234.5 and 1.234,5 and (€ 12) and 7%."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells.text import MISSING_NUMBERS, AmbiguityError, Text, matches
from gbt.data.wording import listed, quoted

HEAD_ROWS = 500
GAPS = " \u00a0\u202f\u2009'’"
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|kr|zł|Kč)"
SPACE = "[ \u00a0\u202f]*"
#: A postcode or an account number, whose zeros matter.
PADDED_CODE = r"^\s*0\d{3,}\s*$"
TWO_WAYS = r"^\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*$"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{GAPS}]\d{{3}})+|[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    digits = rf"(?:(?:\d+|{grouped})(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:{CURRENCY}{SPACE})?{digits}(?:{SPACE}(?:%|{CURRENCY}))?"
    negative = rf"{CURRENCY}{SPACE}[-−]{digits}|(?:{CURRENCY}{SPACE})?\({amount}\)"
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
        if _cast(head) is None or matches(head, PADDED_CODE).any():
            return None
        if (cast := _cast(cells)) is None:
            return None
        values, words = cast[0].to_numpy(), cast[1]
        if np.isnan(values).all():
            return None
        if (matches(head, r"\.\d") & ~matches(head, TWO_WAYS)).any():
            return cls(values, {"."}, words)
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        if np.nanmax(np.abs(values)) >= 2**53 and matches(cells.drop_null(), r"^-?\d{1,18}$").all():
            values = cast[0].to_numpy() if cells.null_count else cells.cast(pa.int64()).to_numpy()
        return cls(values, set(), words)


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


@dataclass(frozen=True)
class Numbers:
    text: Text
    #: For each distinct value, whether it is a number if the decimal mark is a point; or a comma.
    with_point: np.ndarray
    with_comma: np.ndarray

    @classmethod
    def of(cls, text: Text) -> Self:
        return cls(text, matches(text.values, WITH_POINT), matches(text.values, WITH_COMMA))

    @property
    def is_read(self) -> np.ndarray:
        return self.with_point | self.with_comma

    @property
    def fits(self) -> bool:
        return (
            self.text.is_mostly(self.is_read) and not matches(self.text.values, PADDED_CODE).any()
        )

    @property
    def evidence(self) -> set[str]:
        only = {".": self.with_point & ~self.with_comma, ",": self.with_comma & ~self.with_point}
        return {mark for mark, proves in only.items() if proves.any()}

    def read(self, decimal: str | None, separator: str | None, notes: list[str]) -> np.ndarray:
        """A float for each distinct value. `decimal` settles the ones like 1.234."""
        values = pc.if_else(self.is_read, self.text.values, "nan")
        has_comma = self.with_comma & ~self.with_point
        two_ways = self.with_point & self.with_comma
        if two_ways.any() and (two_ways := two_ways & matches(values, "[.,]")).any():
            has_comma |= two_ways & ((decimal or self._usual(two_ways, separator, notes)) == ",")
        digits = values
        if is_dressed := matches(values, r"[^-\d.,eEna]").any():
            digits = pc.replace_substring_regex(values, r"^[^\d.,]+([\d.,])|(\d)[^\d]+$", r"\1\2")
            digits = pc.replace_substring_regex(digits, f"[{GAPS}−–]|[^\\d]*[%)\\p{{Sc}}].*$", "")
        european = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
        digits = pc.if_else(has_comma, european, pc.replace_substring(digits, ",", ""))
        numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return self._with_signs(numbers, values, notes) if is_dressed else numbers

    def _with_signs(self, numbers: np.ndarray, values: pa.Array, notes: list[str]) -> np.ndarray:
        numbers = np.where(matches(values, r"^[^\d]*[-−–(]"), -np.abs(numbers), numbers)
        name, is_percent = quoted(self.text.name), matches(values, "%")
        bare = np.abs(numbers[self.is_read & ~is_percent])
        if is_percent.any() and (bare > 1).any():
            notes.append(f"Dropped the % sign that only some values of {name} have.")
        elif is_percent.any():
            notes.append(f"Read the percentages in {name} as fractions: 50% is 0.5.")
            # Dividing can be off in the last digit, where 0.07 written out is not.
            numbers = np.where(is_percent, np.round(numbers / 100, 14), numbers)
        signs = pc.extract_regex(values, f"(?P<sign>{CURRENCY})").drop_null().field("sign").unique()
        if len(signs) > 1:
            notes.append(
                f"{name} mixes {listed(signs.to_pylist())}; the amounts were not converted."
            )
        elif len(signs):
            notes.append(f"Read {name} as amounts in {signs[0].as_py()}.")
        return numbers

    def _usual(self, two_ways: np.ndarray, separator: str | None, notes: list[str]) -> str:
        """The decimal mark when no number in the file proves it."""
        value, row = self.text.first(two_ways)
        is_uniform = "." in value and (two_ways == self.is_read).all()
        if not self.evidence and (separator == "," or (separator != ";" and is_uniform)):
            meaning = "a decimal" if "." in value else "thousands"
            notes.append(f"Took {quoted(value)} in {quoted(self.text.name)} for {meaning}.")
            return "."
        raise AmbiguityError(
            f"{quoted(value)} in row {row:,} of {quoted(self.text.name)} could be a decimal or "
            "thousands, and nothing in the file settles it: choose the decimal mark (decimal).",
            "decimal",
        )
