"""A column of text held as its distinct values, and the words that mean "missing"."""

import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.errors import DataError

#: These are nobody's category.
ALWAYS_MISSING = {"", "?", "NaN", "nan", "NaT", "<NA>", "#N/A", "\\N"}
#: Among labels, these may be real.
MAYBE_MISSING = {"NA", "N/A", "n/a", "NULL", "null"}
MISSING_NUMBERS = {
    *ALWAYS_MISSING,
    *MAYBE_MISSING,
    *("na", "n.a.", "N.A.", "NAN", "Null", "None", "none", "nil", "missing", "Missing"),
    *("-", "--", "–", "—", ".", "..", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!", "#NV"),
}
PLAIN_FORMS = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], " "),
    **dict.fromkeys([0x200B, 0xFEFF], ""),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
}


class AmbiguityError(DataError):
    """A value can be read in two ways. `option` is the keyword of `read_table` that settles it."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message, option)
        self.option = option

    def __str__(self) -> str:
        return self.args[0]


def matches(values: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def among(values: pa.Array, words: set[str]) -> np.ndarray:
    return pc.is_in(values, pa.array(words, values.type)).to_numpy(zero_copy_only=False)


def _plain(values: pa.Array) -> pa.Array:
    """Without padding, and with one way of writing accents, spaces and full-width letters."""
    if pc.all(pc.string_is_ascii(values)).as_py():
        return pc.ascii_trim_whitespace(values)
    is_unusual = matches(values, r"[\p{M}\x{A0}\x{2000}-\x{200B}\x{202F}\x{3000}\x{FEFF}-\x{FF5E}]")
    if is_unusual.any():
        unusual = values.filter(is_unusual).to_pylist()
        plain = [unicodedata.normalize("NFC", value).translate(PLAIN_FORMS) for value in unusual]
        values = pc.replace_with_mask(values, pa.array(is_unusual), pa.array(plain, values.type))
    return pc.utf8_trim_whitespace(values)


@dataclass(frozen=True)
class Text:
    name: str
    #: Without padding, which can make some of them equal again.
    values: pa.Array
    #: For each row, its position in `values`.
    codes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, name: str, cells: pa.ChunkedArray) -> Self:
        encoded = cells.fill_null("").dictionary_encode().combine_chunks()
        codes = encoded.indices.to_numpy()
        return cls(name, _plain(encoded.dictionary), codes, np.bincount(codes))

    @classmethod
    def of_unique(cls, name: str, cells: pa.ChunkedArray) -> Self:
        """For names and codes, where looking for repeats would be slow and find few."""
        values = _plain(cells.fill_null("").combine_chunks())
        return cls(name, values, np.arange(len(values)), np.ones(len(values), int))

    def spellings(self, which: np.ndarray) -> list[str]:
        return [value for value in self.values.filter(which).unique().to_pylist() if value]

    def first(self, which: np.ndarray) -> tuple[str, int]:
        """The first of these values, and its row counted from 1."""
        row = int(which[self.codes].argmax())
        return self.values[self.codes[row]].as_py(), row + 1

    def is_mostly(self, is_read: np.ndarray) -> bool:
        """Whether the values that could not be read are strays, rather than labels like "3+"."""
        is_stray = ~is_read & ~among(self.values, MISSING_NUMBERS)
        read, strays = self.counts[is_read].sum(), self.counts[is_stray].sum()
        if np.count_nonzero(is_read) <= 10:
            return bool(read > 0 and strays <= max(read / 100, read >= 3))
        is_one_word = np.count_nonzero(is_stray) <= 3
        return bool(strays <= (read if is_one_word else read / 10))
