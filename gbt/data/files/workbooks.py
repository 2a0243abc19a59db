"""Excel workbooks (xlsx)."""

import io
import re
import zipfile
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from gbt.data.errors import DataError
from gbt.data.files.headers import find_layout
from gbt.data.files.layout import SAMPLE_ROWS, Cells
from gbt.data.files.sizes import check_shape, check_unpacked_size
from gbt.data.notes import Note
from gbt.data.phrases import listed, quoted
from gbt.data.schema import ReadOptions

FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,7})(\d{1,10})["'][^>/]*>""")
SHARED_TEXT_CELL = re.compile(rb"""t=["']s["'][^>/]*>\s*<(?:\w+:)?v>(\d{1,10})""")
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    CalamineError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
#: The header does not count towards the limit on rows.
HEADROOM = 1
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384


def read_workbook(content: bytes, options: ReadOptions) -> Cells:
    try:
        book, names = _open(content)
        sheet = _choose_sheet(book, names, options.sheet)
        grid = np.array(sheet.to_python(), dtype=object)
    except DataError:
        raise
    except DAMAGE as error:
        raise DataError("The workbook is damaged or locked: save it again as xlsx.") from error
    if grid.size == 0:
        raise DataError(f"The sheet {quoted(sheet.name)} is empty: choose one with a table on it.")
    _fill_merged_cells(grid, sheet)
    text = pd.DataFrame({position: _as_text(column) for position, column in enumerate(grid.T)})
    skip_rows = options.skip_rows and max(options.skip_rows - (sheet.start or (0, 0))[0], 0)
    head = text.head(SAMPLE_ROWS + (skip_rows or 0)).to_numpy().tolist()
    layout = find_layout(head, replace(options, skip_rows=skip_rows))
    cells = layout.apply(text.iloc[layout.start :])
    if options.sheet is None and (others := [name for name in names if name != sheet.name]):
        cells.notes.insert(0, Note("sheet", sheet.name, tuple(others)))
    return cells._replace(found=replace(cells.found, sheet=sheet.name), sheets=tuple(names))


def sheet_names(content: bytes) -> tuple[str, ...]:
    """For choosing another sheet when one could not be read. Empty if this is no workbook."""
    try:
        return tuple(_open(content)[1])
    except (DataError, *DAMAGE):
        return ()


def _open(content: bytes) -> tuple[CalamineWorkbook, list[str]]:
    """The workbook, and the names of the sheets that hold cells."""
    _check_sizes(zipfile.ZipFile(io.BytesIO(content)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return book, [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]


def _choose_sheet(
    book: CalamineWorkbook, names: list[str], wanted: str | int | None
) -> CalamineSheet:
    if wanted is None and names:
        sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        return max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        wanted = names[wanted]
    if wanted not in names:
        raise DataError(f"There is no sheet {quoted(wanted)}: choose from {listed(names)}.")
    return book.get_sheet_by_name(str(wanted), load_merged_cells=True)


def _fill_merged_cells(grid: np.ndarray, sheet: CalamineSheet) -> None:
    """A value merged down several rows is stored in the first, and belongs to them all."""
    for first, last in sheet.merged_cell_ranges or ():
        (top, left), (bottom, right) = np.subtract([first, last], sheet.start or (0, 0))
        if left == right and 0 <= top < len(grid) and 0 <= left < grid.shape[1]:
            grid[top : bottom + 1, left] = grid[top, left]


def _as_text(column: np.ndarray) -> pd.Series:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    text = pd.Series(values, dtype=object).astype("str")
    is_number = np.array([type(value) is float for value in values])
    # A fourth decimal keeps a true 1.234 from being taken for a thousand and more.
    numbers = text.str.removesuffix(".0").str.replace(
        r"^(-?\d{1,3}\.\d{3})$", r"\g<1>0", regex=True
    )
    return text.mask(is_number, numbers).take(codes).reset_index(drop=True)


def _check_sizes(archive: zipfile.ZipFile) -> None:
    """Calamine fills in every cell up to the farthest one, and copies shared text into each."""
    parts = archive.namelist()
    if not any(part.lower().endswith("workbook.xml") for part in parts):
        raise DataError(
            "This zip file is not an xlsx workbook: unzip it, or save it as xlsx or CSV."
        )
    check_unpacked_size(sum(part.file_size for part in archive.infolist()))
    shared = b"".join(archive.read(part) for part in parts if "sharedstrings" in part.lower())
    lengths = np.array([len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]] + [0])
    for part in parts:
        with archive.open(part) as file:
            if b"sheetData" in (xml := file.read(1 << 20)):
                _check_declared_shape(xml)
            xml += file.read()
        if b"sheetData" not in xml:
            continue
        cells = FILLED_CELL.findall(xml)
        last_row = max(map(int, {row for _, row in cells}), default=0)
        check_shape(last_row - HEADROOM, max(map(_column_number, {c for c, _ in cells}), default=0))
        used = np.array(SHARED_TEXT_CELL.findall(xml), dtype=np.int64)
        check_unpacked_size(int(lengths.take(used, mode="clip").sum()))


def _check_declared_shape(start: bytes) -> None:
    """The quick refusal: a sheet says how far it reaches, though mere formatting counts too."""
    declared = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', start)
    if declared and int(declared[2]) < EXCEL_ROWS and _column_number(declared[1]) < EXCEL_COLUMNS:
        check_shape(int(declared[2]) - HEADROOM, _column_number(declared[1]))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(letters.upper()[::-1]))
