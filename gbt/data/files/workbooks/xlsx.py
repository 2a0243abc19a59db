"""Excel's workbooks since 2007."""

import io
import re
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from python_calamine import CalamineWorkbook

from gbt.data.files.archives import read_part
from gbt.data.files.sizes import MEGABYTE, check_shape, check_unpacked_size
from gbt.data.files.workbooks.sheets import HEADROOM, Book, Place, Sheet, sheet_of, visible_in

FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,7})(\d{1,10})["'][^>/]*>""")
SHARED_TEXT_CELL = re.compile(rb"""t=["']s["'][^>/]*>\s*<(?:\w+:)?v>(\d{1,10})""")
#: Its column, its row, its other attributes and its stored result.
FORMULA_CELL = re.compile(
    rb' r="([A-Z]{1,3})(\d{1,7})"([^>/]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v[^>/]*>([^<]*))?'
)
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384


def open_xlsx(content: bytes) -> Book:
    archive = ZipFile(io.BytesIO(content))
    uncomputed = _surveyed(archive)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def sheet(name: str) -> Sheet:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
        places = uncomputed.get(_file_of(name, archive), []) if uncomputed else []
        return sheet_of(cells)._replace(merged=cells.merged_cell_ranges, uncomputed=places)

    return Book(visible_in(book), sheet)


def _surveyed(archive: ZipFile) -> dict[str, list[Place]]:
    """Checks each sheet's size, and gives its formulas with no result by the name of its file.

    Calamine fills in every cell up to the farthest one, and copies shared text into each.
    """
    parts = archive.infolist()
    check_unpacked_size(sum(part.file_size for part in parts))
    shared = _part(archive, "sharedstrings.xml")
    lengths = np.array([len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]] + [0])
    is_stale = b'fullCalcOnLoad="1"' in _part(archive, "workbook.xml")
    uncomputed = {}
    for part in parts:
        with archive.open(part) as file:
            _check_declared_shape(file.read(MEGABYTE))
        if b"sheetData" not in (xml := read_part(archive, part)):
            continue
        cells = FILLED_CELL.findall(xml)
        last_row = max(map(int, {row for _, row in cells}), default=0)
        check_shape(last_row - HEADROOM, max(map(_column_number, {c for c, _ in cells}), default=0))
        used = np.array(SHARED_TEXT_CELL.findall(xml), dtype=np.int64)
        check_unpacked_size(int(lengths.take(used, mode="clip").sum()))
        if places := _uncomputed(xml, is_stale):
            uncomputed[PurePosixPath(part.filename).name] = places
    return uncomputed


def _part(archive: ZipFile, ending: str) -> bytes:
    parts = (part for part in archive.infolist() if part.filename.lower().endswith(ending))
    return b"".join(read_part(archive, part) for part in parts)


def _file_of(sheet: str, archive: ZipFile) -> str:
    sheets = ElementTree.fromstring(_part(archive, "workbook.xml")).iterfind(".//{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(_part(archive, "workbook.xml.rels"))
    return next(PurePosixPath(to.attrib["Target"]).name for to in links if to.get("Id") == link)


def _uncomputed(xml: bytes, is_stale: bool) -> list[Place]:
    """Programs that cannot calculate store no result, or else 0 and a request to recalculate."""
    formulas = FORMULA_CELL.findall(xml) if b"</f" in xml else []
    are_zeros = is_stale and all(result == b"0" for *_, result in formulas)
    return [
        (int(row) - 1, _column_number(column) - 1)
        for column, row, attributes, result in formulas
        if are_zeros or not (result or b't="str"' in attributes)
    ]


def _check_declared_shape(start: bytes) -> None:
    """The quick refusal: a sheet says how far it reaches, though mere formatting counts too."""
    declared = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', start)
    if declared and int(declared[2]) < EXCEL_ROWS and _column_number(declared[1]) < EXCEL_COLUMNS:
        check_shape(int(declared[2]) - HEADROOM, _column_number(declared[1]))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(letters.upper()[::-1]))
