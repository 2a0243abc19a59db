"""Tables as CSV files that are safe to open in a spreadsheet."""

import codecs
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

#: Text that a spreadsheet would run. A signed number is only ever a number.
FORMULA = r"\s*[=+\-@]|[\t\r]"
SIGNED_NUMBER = r"[+-][$€£¥]?[.,]?\d[\d.,]*([eE][+-]?\d+)?( ?[%$€£¥])?"
#: Two quick tests, which spare nearly every cell the slow ones.
SUSPECT, PLAIN_NUMBER = r"[=@\t\r]|(?:^|[^0-9A-Za-z])[+-]", r"^-?[0-9][0-9.,]*$"


def _defused(values: pd.Series, separator: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values):
        return values
    text = values.astype("str").reset_index(drop=True)
    if (is_plain := text.str.contains(PLAIN_NUMBER)).all():
        return text
    if (is_suspect := text.str.contains(SUSPECT) & ~is_plain).any():
        text[is_suspect] = _with_apostrophes(text[is_suspect], separator)
    return text


def _with_apostrophes(text: pd.Series, separator: str) -> pd.Series:
    is_formula = text.str.match(FORMULA) & ~text.str.fullmatch(SIGNED_NUMBER)
    text = text.mask(is_formula, "'" + text)
    # A spreadsheet set to split at another mark would start a new cell there.
    marks = ",;\t\r\n".replace(separator, "")
    return text.str.replace(rf'([{marks}][ "]*)([=@]|[+-][^\d\s.])', r"\1'\2", regex=True)


def safe_csv(
    frame: pd.DataFrame, separator: str = ",", decimal: str = ".", header: bool = True
) -> bytes:
    """The columns, without the index. Text that looks like a formula gets a leading apostrophe."""
    columns = [_as_text(_defused(values, separator), decimal) for _, values in frame.items()]
    content = _lines(columns, separator)
    if not header:
        return content
    names = _defused(pd.Series([str(name) for name in frame], dtype="str"), separator)
    # Excel needs the byte order mark to take the file as UTF-8.
    return codecs.BOM_UTF8 + _lines([_text([name]) for name in names], separator) + content


def _text(values: Any) -> pa.Array:
    text = pa.array(values, pa.large_string(), from_pandas=True)
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _as_text(values: pd.Series, decimal: str) -> pa.Array:
    if values.dtype == np.float64:
        numbers = values.to_numpy()
        text = pa.array(numbers, from_pandas=True).cast(pa.large_string())
        # Arrow has Python's digits, but no ".0", and other ideas of when to use an exponent.
        size = np.abs(numbers)
        is_plain = ((size >= 1e-4) & (size < 1e9)) | (size == 0)
        lacks_point = is_plain & (numbers == np.trunc(numbers))
        whole = pc.binary_join_element_wise(text.filter(lacks_point), *_text([".0", ""]))
        text = pc.replace_with_mask(text, lacks_point, whole)
        is_other = ~is_plain & ~np.isnan(numbers)
        others = _text([repr(number) for number in numbers[is_other].tolist()])
        text = pc.replace_with_mask(text, is_other, others)
    else:
        text = _text(values.astype("str"))
    is_fraction = pd.api.types.is_float_dtype(values) and decimal != "."
    return pc.replace_substring(text, ".", decimal) if is_fraction else text


def _lines(columns: list[pa.Array], separator: str) -> bytes:
    """What pandas would write, but a column at a time, which is several times as fast."""
    nothing, quote, mark, end = _text(["", '"', separator, "\r\n"])
    needs_quotes = rf'["\r\n{separator}]' + "|^$" * (len(columns) == 1)
    cells = []
    for column in columns:
        column = column.fill_null("")
        if pc.any(is_quoted := pc.match_substring_regex(column, needs_quotes)).as_py():
            doubled = pc.replace_substring(column, '"', '""')
            quoted = pc.binary_join_element_wise(quote, doubled, quote, nothing)
            column = pc.if_else(is_quoted, quoted, column)
        cells.append(column)
    rows = pc.binary_join_element_wise(*cells, mark)
    lines = pc.binary_join_element_wise(rows, end, nothing).cast(pa.large_binary())
    return b"".join(lines.to_pylist())
