"""A workbook as each kind of file hands it over."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gbt.data.errors import DataError
from gbt.data.phrases import quoted

#: The header does not count towards the limit on rows.
HEADROOM = 1
LOCKED = "The workbook has a password: save a copy without one."
#: A row and a column, counted from 0.
Place = tuple[int, int]


class Sheet(NamedTuple):
    name: str
    #: The number of cells from `start` to the last that is filled.
    size: int
    start: Place
    #: The rows from `start` on. Only one sheet's are needed, so they are made on demand.
    rows: Callable[[], list[list[Any]]]
    #: The first and last cell of each merged range.
    merged: Sequence[tuple[Place, Place]] = ()
    #: The formulas whose results the file does not hold.
    uncomputed: Sequence[Place] = ()


class Book(NamedTuple):
    #: For each sheet that can hold cells, whether it is visible.
    visible: dict[str, bool]
    sheet: Callable[[str], Sheet]


def visible_in(book: CalamineWorkbook) -> dict[str, bool]:
    return {
        sheet.name: sheet.visible == SheetVisibleEnum.Visible
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }


def sheet_of(sheet: CalamineSheet) -> Sheet:
    def rows() -> list[list[Any]]:
        try:
            return sheet.to_python()
        except BaseException as error:  # A panic in Rust has no class that can be imported.
            if type(error).__name__ in ("OverflowError", "PanicException"):
                raise impossible_time(sheet.name) from error
            raise

    return Sheet(sheet.name, sheet.height * sheet.width, sheet.start or (0, 0), rows)


def impossible_time(sheet: str) -> DataError:
    return DataError(
        f"A cell of the sheet {quoted(sheet)} is formatted as a date or duration, but is far too "
        "large for one: format its column as numbers."
    )
