"""A column of text held as its distinct values, and the words that mean "missing"."""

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
        return cls(name, pc.utf8_trim_whitespace(encoded.dictionary), codes, np.bincount(codes))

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
