"""Workbooks: choosing a sheet, and finding the table on it."""

import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.text import spelled_out
from gbt.data.errors import DataError
from gbt.data.files.archives import ZIP, unpacked
from gbt.data.files.headers import find_layout
from gbt.data.files.layout import SAMPLE_ROWS, Cells
from gbt.data.files.refusals import damage_refused
from gbt.data.files.workbooks.ods import MANIFEST, open_ods
from gbt.data.files.workbooks.sheets import Book, Sheet
from gbt.data.files.workbooks.xls import OFFICE, open_xls
from gbt.data.files.workbooks.xlsx import open_xlsx
from gbt.data.notes import Note
from gbt.data.phrases import listed, quoted
from gbt.data.schema import ReadOptions

WORKBOOKS = (*ZIP, OFFICE)
DAMAGED = "The workbook is damaged: save it again as xlsx."


def read_workbook(content: bytes, options: ReadOptions) -> Cells:
    with damage_refused(DAMAGED):
        book = _open(content)
        sheet = _choose_sheet(book, options.sheet)
        grid = _grid_of(sheet)
    text = pd.DataFrame({position: _as_text(column) for position, column in enumerate(grid.T)})
    skip_rows = options.skip_rows and max(options.skip_rows - sheet.start[0], 0)
    head = text.head(SAMPLE_ROWS + (skip_rows or 0)).to_numpy().tolist()
    layout = find_layout(head, replace(options, skip_rows=skip_rows))
    cells = layout.apply(text.iloc[layout.start :])
    if sheet.uncomputed:
        first_row = min(sheet.uncomputed)[0] + 1
        cells.notes.append(Note("uncomputed", numbers=(len(sheet.uncomputed), first_row)))
    if options.sheet is None and (others := [name for name in book.visible if name != sheet.name]):
        cells.notes.insert(0, Note("sheet", sheet.name, tuple(others)))
    return cells._replace(found=replace(cells.found, sheet=sheet.name), sheets=tuple(book.visible))


def sheet_names(content: bytes) -> tuple[str, ...]:
    """For choosing another sheet when one could not be read. Empty if this is no workbook."""
    try:
        content, _ = unpacked(content)
        with damage_refused(DAMAGED):
            return tuple(_open(content).visible) if content.startswith(WORKBOOKS) else ()
    except DataError, MemoryError:
        return ()


def _open(content: bytes) -> Book:
    if content.startswith(OFFICE):
        return open_xls(content)
    is_ods = MANIFEST in ZipFile(io.BytesIO(content)).namelist()
    return open_ods(content) if is_ods else open_xlsx(content)


def _choose_sheet(book: Book, wanted: str | int | None) -> Sheet:
    """A hidden sheet is read only if it is asked for, or if there is no other."""
    names = list(book.visible)
    if wanted is None:
        shown = [name for name in names if book.visible[name]] or names
        return max(map(book.sheet, shown), key=lambda sheet: sheet.size)
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        wanted = names[wanted]
    if wanted not in names:
        raise DataError(f"There is no sheet {quoted(wanted)}: choose from {listed(names)}.")
    return book.sheet(str(wanted))


def _grid_of(sheet: Sheet) -> np.ndarray:
    grid = np.array(sheet.rows(), dtype=object, ndmin=2)
    places = np.array(sheet.uncomputed, int).reshape(-1, 2) - sheet.start
    grid[*places[((places >= 0) & (places < grid.shape)).all(axis=1)].T] = ""
    if sheet.uncomputed and not (grid[1:] != "").any():
        raise DataError(
            f"The formulas on the sheet {quoted(sheet.name)} have no stored results: open the "
            "workbook in a spreadsheet program and save it."
        )
    if grid.size == 0:
        raise DataError(f"The sheet {quoted(sheet.name)} is empty: choose one with a table on it.")
    # A value merged down several rows is stored in the first, and belongs to them all.
    for first, last in sheet.merged:
        (top, left), (bottom, right) = np.subtract([first, last], sheet.start)
        if left == right and 0 <= top < len(grid) and 0 <= left < grid.shape[1]:
            grid[top : bottom + 1, left] = grid[top, left]
    return grid


def _as_text(column: np.ndarray) -> pd.Series:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    text = pd.Series(values, dtype=object).astype("str")
    is_number = np.array([type(value) is float for value in values])
    # A fourth decimal keeps a true 1.234 from being taken for a thousand and more.
    numbers = text.str.removesuffix(".0").str.replace(
        r"^(-?\d{1,3}\.\d{3})$", r"\g<1>0", regex=True
    )
    labels = pa.array(text.mask(is_number, numbers))
    return spelled_out(pa.DictionaryArray.from_arrays(codes, labels)).to_pandas()
