"""From a file to a typed DataFrame.

The kind of file is told from its first bytes, never from its name. A reader in `formats` finds
the named columns, and `cells` gives them types.
"""

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gbt.data.errors import DataError
from gbt.data.files.columnar import read_columnar
from gbt.data.files.delimited import read_delimited
from gbt.data.files.layout import Cells
from gbt.data.files.sizes import check_file_size, gunzip
from gbt.data.files.workbooks import read_workbook
from gbt.data.frames import tidy
from gbt.data.phrases import quoted
from gbt.data.recipe import ReadOptions

Source = str | os.PathLike[str] | bytes


class TableNote(UserWarning):
    """Something in a table was dropped or changed as it was read."""


@dataclass(frozen=True, eq=False)
class Reading:
    #: Its `attrs` hold "notes" and "read_as", which `prepare` carries on.
    table: pd.DataFrame
    #: The options as they turned out, whether given or worked out.
    found: ReadOptions
    sheets: tuple[str, ...]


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
) -> pd.DataFrame:
    """Read a CSV or other text table (also gzipped), or an xlsx, Parquet or Feather file.

    `source` is a path or the file's bytes. Options left as None are worked out from the file.
    `decimal` ("." or ",") and `day_first` settle values such as 1.234 and 01/02/2024, where
    their own column does not. Whatever was dropped or changed is listed in
    `table.attrs["notes"]` and raised as one TableNote warning. Raises DataError.
    """
    options = ReadOptions(separator, encoding, header, sheet, skip_rows, decimal, day_first)
    table = read(source, options).table
    if notes := table.attrs["notes"]:
        warnings.warn(" ".join(notes), TableNote, stacklevel=2)
    return table


def read(source: Source, options: ReadOptions) -> Reading:
    cells = read_cells(source, options)
    given = replace(cells.found, decimal=options.decimal, day_first=options.day_first)
    table, notes, found = tidy(cells.frame, given)
    table.attrs = {"notes": (*cells.notes, *notes), "read_as": found.keywords()}
    return Reading(table, found, cells.sheets)


def read_cells(source: Source, options: ReadOptions) -> Cells:
    if options.decimal not in (None, ".", ","):
        raise DataError("The decimal mark must be a point or a comma.")
    if options.header is not None and not isinstance(options.header, bool):
        raise DataError("header must be True or False; to skip lines above it, use skip_rows.")
    if (options.skip_rows or 0) < 0:
        raise DataError("The number of rows to skip cannot be negative.")
    content = content_of(source)
    if content.startswith(b"\x1f\x8b"):
        content = gunzip(content)
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, options)
    if content.startswith((b"PAR1\x15", b"ARROW1\0")):
        return read_columnar(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError("This is an old or password-protected Office file: save it as xlsx or CSV.")
    return read_delimited(content, options)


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
