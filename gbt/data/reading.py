"""From a file to a typed DataFrame.

The kind of file is told from its first bytes, never from its name. A reader in `files` finds
the named columns, and `cells` gives them types.
"""

import os
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gbt.data.errors import DataError
from gbt.data.files.archives import unpacked
from gbt.data.files.arff import ARFF, read_arff
from gbt.data.files.columnar import COLUMNAR, read_columnar
from gbt.data.files.delimited import read_delimited
from gbt.data.files.encodings import decoded
from gbt.data.files.layout import MOST_TITLE_ROWS, Cells
from gbt.data.files.refusals import check_signature
from gbt.data.files.sizes import NO_MEMORY, check_file_size, check_shape
from gbt.data.files.workbooks import WORKBOOKS, read_workbook
from gbt.data.phrases import quoted
from gbt.data.schema import ReadOptions, Schema, Types
from gbt.data.table import Table, check_types, named, typed

Source = str | os.PathLike[str] | bytes


class TableNote(UserWarning):
    """Something in a table was dropped or changed as it was read."""


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    skip_rows: int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    types: Types | None = None,
) -> pd.DataFrame:
    """Read CSV or other text, xlsx, xls, ods, ARFF, Parquet or Feather, also from zip or gzip.

    `source` is a path or the file's bytes. Options left as None are worked out from the file.
    `decimal` ("." or ",") and `day_first` settle values such as 1.234 and 01/02/2024, where
    their own column does not. `types` corrects single columns, as in {"zip": "category"}.
    Whatever was dropped or changed is listed in `table.attrs["notes"]` and raised as one
    TableNote warning. Raises DataError.
    """
    options = ReadOptions(separator, encoding, header, sheet, skip_rows, decimal, day_first)
    cells = read_cells(source, options)
    said = Schema().with_types(types, cells.frame.columns)
    frame = table_of(cells, said).with_attrs()
    # As a dtype, the choice outlasts whatever is done to the table, and reaches the estimators.
    for name in (name for name in said.columns if said[name].type == "category"):
        frame[name] = frame[name].astype("category")
    if notes := frame.attrs["notes"]:
        warnings.warn(" ".join(notes), TableNote, stacklevel=2)
    return frame


def table_of(cells: Cells, said: Schema) -> Table:
    return check_types(typed(cells.frame, replace(said, reading=cells.found), cells.notes))


def read_cells(source: Source, options: ReadOptions, earlier_encoding: str | None = None) -> Cells:
    if (options.skip_rows or 0) < 0:
        raise DataError("The number of rows to skip cannot be negative.")
    try:
        content, notes = unpacked(content_of(source))
        cells = named(_cells_in(content, options, earlier_encoding))
    except MemoryError as error:
        raise DataError(NO_MEMORY) from error
    found = replace(options, **cells.found.keywords())
    return cells._replace(notes=[*notes, *cells.notes], found=found)


def _cells_in(content: bytes, options: ReadOptions, earlier_encoding: str | None) -> Cells:
    if content.startswith(WORKBOOKS):
        return read_workbook(content, options)
    if content.startswith(COLUMNAR):
        return read_columnar(content)
    check_signature(content)
    lines = content.count(b"\n") or content.count(b"\r")
    check_shape(lines - MOST_TITLE_ROWS, 0)
    text, encoding, notes = decoded(content, options.encoding, earlier_encoding)
    cells = read_arff(text, options) if ARFF.match(text) else read_delimited(text, lines, options)
    cells.notes.extend(notes)
    return cells._replace(found=replace(cells.found, encoding=encoding))


def content_of(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        check_file_size(len(source))
        return bytes(source)
    path = Path(source).expanduser()
    try:
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise DataError(
            f"The file {quoted(path.name)} cannot be opened ({error.strerror}): check its name."
        ) from error
