"""LibreOffice's workbooks."""

import io
import re
from collections import defaultdict
from datetime import timedelta
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from gbt.data.errors import DataError
from gbt.data.files.archives import read_part
from gbt.data.files.refusals import other_format
from gbt.data.files.sizes import CELL_BYTES, check_shape, check_unpacked_size
from gbt.data.files.workbooks.sheets import (
    HEADROOM,
    LOCKED,
    Book,
    Place,
    Sheet,
    sheet_of,
    visible_in,
)

MANIFEST = "META-INF/manifest.xml"
DURATION = re.compile(r"(-?)P(?:(\d{1,6})D)?T(\d{1,9})H(\d\d?)M(\d\d?(?:\.\d+)?)S")


def open_ods(content: bytes) -> Book:
    archive = ZipFile(io.BytesIO(content))
    check_unpacked_size(sum(part.file_size for part in archive.infolist()))
    manifest = read_part(archive, archive.getinfo(MANIFEST))
    if b"encryption-data" in manifest:
        raise DataError(LOCKED)
    if b"opendocument.spreadsheet" not in manifest:
        raise other_format("an OpenDocument text, drawing or presentation")
    survey = Survey(read_part(archive, archive.getinfo("content.xml")))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def sheet(name: str) -> Sheet:
        found = sheet_of(book.get_sheet_by_name(name, load_merged_cells=False))

        def rows() -> list[list[Any]]:
            cells = found.rows()
            if not (durations := survey.durations):
                return cells
            return [[durations.get(cell, cell) for cell in row] for row in cells]

        return found._replace(rows=rows, merged=survey.merged[name])

    return Book(visible_in(book), sheet)


class Survey:
    """A pass over the sheets before Calamine's, which spells out every repeated row and cell.

    It checks the limits, and finds what Calamine leaves out: merged cells and long durations.
    """

    def __init__(self, xml: bytes) -> None:
        self.merged: dict[str, list[tuple[Place, Place]]] = defaultdict(list)
        self.durations: dict[object, timedelta] = {}
        self.sheet = ""
        #: Where the current row and cell begin, and how often each is repeated.
        self.row = self.rows = self.column = self.columns = 0
        #: How often the current cell's text will be spelled out.
        self.copies = 0
        #: How far the sheet's values reach.
        self.height = self.width = 0
        #: The bytes of all text so far, and of the cells of earlier sheets.
        self.size = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = lambda text: self._text(len(text))
        parser.Parse(xml, True)
        check_unpacked_size(self.size + self.height * self.width * CELL_BYTES)

    def _text(self, length: int) -> None:
        self.size += length * self.copies

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += self.columns
            self.columns = int(attributes.get("table:number-columns-repeated", 1))
            self.copies = 0
            if any(name.startswith(("office:", "table:formula")) for name in attributes):
                self._filled_cell(attributes)
        elif tag == "table:table-row":
            self.row += self.rows
            self.rows = int(attributes.get("table:number-rows-repeated", 1))
            self.column = self.columns = 0
        elif tag == "text:s":
            self._text(int(attributes.get("text:c", 1)))
        elif tag == "table:table":
            self.size += self.height * self.width * CELL_BYTES
            self.sheet = attributes.get("table:name", "")
            self.row = self.rows = self.height = self.width = 0

    def _filled_cell(self, attributes: dict[str, str]) -> None:
        self.copies = self.rows * self.columns
        height, width = self.row + self.rows, max(self.width, self.column + self.columns)
        if (height, width) != (self.height, self.width):
            self.height, self.width = height, width
            check_shape(height - HEADROOM, width)
        self._text(len(attributes.get("office:string-value", "")))
        if found := DURATION.fullmatch(attributes.get("office:time-value", "")):
            days, hours, minutes, seconds = map(float, found.groups("0")[1:])
            duration = timedelta(days, seconds, minutes=minutes, hours=hours)
            self.durations[found[0]] = -duration if found[1] else duration
        if span := attributes.get("table:number-rows-spanned"):
            last = self.column + int(attributes.get("table:number-columns-spanned", 1)) - 1
            first = (self.row, self.column)
            self.merged[self.sheet].append((first, (self.row + int(span) - 1, last)))
