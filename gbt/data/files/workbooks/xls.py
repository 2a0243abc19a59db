"""Excel's workbooks before 2007.

Calamine reads these too, but fills in every sheet as it opens the file, before a limit can be
checked: 512 MB for one far cell.
"""

import io
from datetime import timedelta
from functools import lru_cache
from typing import Any

import xlrd
import xlrd.compdoc

from gbt.data.errors import DataError
from gbt.data.files.refusals import other_format
from gbt.data.files.sizes import check_shape, check_unpacked_size
from gbt.data.files.workbooks.sheets import HEADROOM, LOCKED, Book, Sheet, impossible_time

OFFICE = b"\xd0\xcf\x11\xe0"
EMPTY = bytes([xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK, xlrd.XL_CELL_ERROR])


def open_xls(content: bytes) -> Book:
    book = _opened(content)

    @lru_cache(maxsize=1)  # So that the sheets are not all in memory at once.
    def load(name: str) -> xlrd.sheet.Sheet:
        sheet = book.sheet_by_name(name)
        book.unload_sheet(name)
        return sheet

    def sheet(name: str) -> Sheet:
        rows, columns = _extent(load(name))
        check_shape(rows.stop - HEADROOM, columns.stop)
        ranges = load(name).merged_cells
        merged = [((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in ranges]
        size, start = len(rows) * len(columns), (rows.start, columns.start)
        return Sheet(name, size, start, lambda: _values(load(name), rows, columns), merged)

    return Book({name: not load(name).visibility for name in book.sheet_names()}, sheet)


def _opened(content: bytes) -> xlrd.Book:
    # Other Office files have the same wrapping, and name their streams in UTF-16.
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise DataError(LOCKED)
    _check_chain(content)
    try:
        return xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise DataError(LOCKED) from error
        if "WordDocument".encode("utf-16-le") in content:
            raise other_format("a Word document") from error
        raise


def _check_chain(content: bytes) -> None:
    """A small workbook is a chain of sectors. Were that to loop, xlrd would follow it for ever."""
    file = xlrd.compdoc.CompDoc(content, logfile=io.StringIO())
    for entry in file.dirlist:
        if entry.name.lower() in ("workbook", "book") and entry.tot_size < file.min_size_std_stream:
            sector, seen = entry.first_SID, set()
            while sector >= 0:
                if sector in seen:
                    raise xlrd.compdoc.CompDocError("The sectors form a loop.")
                seen.add(sector)
                sector = file.SSAT[sector]


def _extent(sheet: xlrd.sheet.Sheet) -> tuple[range, range]:
    """The rows and columns that hold values. Cells that are merely formatted do not count."""
    kinds = (bytes(sheet.row_types(row)).rstrip(EMPTY) for row in range(sheet.nrows))
    filled = {row: cells for row, cells in enumerate(kinds) if cells}
    if not filled:
        return range(0), range(0)
    left = min(len(cells) - len(cells.lstrip(EMPTY)) for cells in filled.values())
    return range(min(filled), max(filled) + 1), range(left, max(map(len, filled.values())))


def _values(sheet: xlrd.sheet.Sheet, rows: range, columns: range) -> list[list[Any]]:
    cells = (sheet.row(row)[columns.start : columns.stop] for row in rows)
    try:
        values = [[_value(sheet.book, cell) for cell in row] for row in cells]
    except OverflowError as error:
        raise impossible_time(sheet.name) from error
    check_unpacked_size(sum(len(cell) for row in values for cell in row if type(cell) is str))
    return [row + [""] * (len(columns) - len(row)) for row in values]


def _value(book: xlrd.Book, cell: xlrd.sheet.Cell) -> object:
    if cell.ctype in EMPTY:
        return ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype != xlrd.XL_CELL_DATE:
        return cell.value
    style = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    if cell.value < 1 or "[h" in style.lower():
        return timedelta(milliseconds=round(cell.value * 86_400_000))
    return xlrd.xldate_as_datetime(cell.value, book.datemode)
