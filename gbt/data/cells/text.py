"""A column of text held as its distinct values, and the words that mean "missing"."""

import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

#: These are nobody's category.
ALWAYS_MISSING = {"", "?", "NaN", "nan", "NaT", "<NA>", "#N/A", "\\N"}
#: Among labels, these may be real.
MAYBE_MISSING = {"NA", "N/A", "n/a", "NULL", "null"}
MISSING_NUMBERS = {
    *ALWAYS_MISSING,
    *MAYBE_MISSING,
    *("na", "n.a.", "N.A.", "NAN", "Null", "None", "none", "nil", "missing", "Missing"),
    *("-", "--", "–", "—", ".", "..", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!", "#NV"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}
#: So few numbers may be labels, such as 0, 1, 2 and "3+".
FEW_NUMBERS = 10
PLAIN_FORMS = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], " "),
    **dict.fromkeys([0x200B, 0xFEFF], ""),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
}


def matches(values: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def spelled_out(column: pa.DictionaryArray) -> pa.Array:
    """Arrow would reserve the labels' mean length for each row, however rare a long one is."""
    labels = column.dictionary.cast(pa.large_string())
    if labels.nbytes < 100 * len(labels) or len(column) < 2 * len(labels):
        return labels.take(column.indices)
    codes = column.indices.cast(pa.int64()).fill_null(-1).to_numpy()
    return pa.array(np.array([*labels.to_pylist(), None], object)[codes], labels.type)


def as_text(values: pd.Series) -> pd.Series:
    if values.dtype != "category" or values.cat.categories.dtype != "str":
        return values.astype("str")
    return spelled_out(pa.array(values)).to_pandas().set_axis(values.index).rename(values.name)


def _without(values: pa.Array, codes: tuple[str, ...] | None) -> pa.Array:
    if not codes:
        return values
    return pc.if_else(pc.is_in(values, pa.array(codes, values.type)), "", values)


def _plain(values: pa.Array) -> pa.Array:
    """Without padding, and with one way of writing accents, spaces and full-width letters."""
    values = values.fill_null("")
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
    cells: pa.ChunkedArray
    #: The distinct cells as they were written.
    written: pa.Array
    #: The same without padding or missing-value codes, which can make some of them equal again.
    values: pa.Array
    #: For each row, its position in `values`.
    codes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, name: str, cells: pa.ChunkedArray, missing: tuple[str, ...] | None = None) -> Self:
        encoded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
        written, codes = encoded.dictionary, encoded.indices.to_numpy()
        return cls(
            name, cells, written, _without(_plain(written), missing), codes, np.bincount(codes)
        )

    @classmethod
    def of_unique(cls, name: str, cells: pa.ChunkedArray, missing: tuple[str, ...] | None) -> Self:
        """For names and codes, where looking for repeats would be slow and find few."""
        written, rows = cells.combine_chunks(), len(cells)
        return cls(
            name,
            cells,
            written,
            _without(_plain(written), missing),
            np.arange(rows),
            np.ones(rows, int),
        )

    def rewritten(self, labels: pa.Array) -> pa.Array | pa.ChunkedArray:
        """The whole column, given a label for each distinct value."""
        if labels.equals(self.written):
            return self.cells
        return spelled_out(pa.DictionaryArray.from_arrays(self.codes, labels, safe=False))

    def among(self, words: set[str]) -> np.ndarray:
        return pc.is_in(self.values, pa.array(words, self.values.type)).to_numpy(False)

    def spellings(self, which: np.ndarray) -> tuple[str, ...]:
        return tuple(sorted(filter(None, self.values.filter(which).unique().to_pylist())))

    def first(self, which: np.ndarray) -> tuple[str, int]:
        """The first of these values, and its row counted from 1."""
        row = int(which[self.codes].argmax())
        return self.values[self.codes[row]].as_py(), row + 1

    def is_mostly(self, is_read: np.ndarray) -> bool:
        """Whether the values that could not be read are strays, rather than labels like "3+"."""
        is_stray = ~is_read & ~self.among(MISSING_NUMBERS)
        read, strays = self.counts[is_read].sum(), self.counts[is_stray].sum()
        if np.count_nonzero(is_read) <= FEW_NUMBERS:
            return bool(read > 0 and strays <= max(read / 100, read >= 3))
        is_one_word = np.count_nonzero(is_stray) <= 3
        return bool(strays <= (read if is_one_word else read / 10))
