"""From rows of text to named columns, without the blank rows and footers among them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbt.data.cells.text import MISSING_NUMBERS
from gbt.data.notes import Note
from gbt.data.schema import ReadOptions

SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 30
ROW_NAMES = "row id"
#: Loosely: a number with its signs and units, a date or a time.
FIGURE = re.compile(r"[-+−(]?(\w?[$€£¥₹] ?)?-?[.,]?\d[\d.,:/'’\s+\-eETZ]*(%|[$€£¥₹]|\)|[AP]M)?")
TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
#: Unlike #1001, #FF0000 and #N/A, and unlike a column that is named "#".
COMMENT = re.compile(r"#([^\w,;|\t]|$|[^\W\d]+[ \x1f])")

Row = list[str]


class Cells(NamedTuple):
    """A file's named columns, before their text has been given types. A blank may be NaN."""

    frame: pd.DataFrame
    notes: list[Note]
    found: ReadOptions
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    #: The position of the first row of data.
    start: int
    header: Row | None
    #: The rows above the data that are neither blank nor the header.
    skipped: list[Row]
    #: The positions of the columns that hold figures.
    figures: list[int]

    def apply(self, body: pd.DataFrame) -> Cells:
        """Name the columns of the text from `start` on, and drop whatever is not data.

        The rows that are kept keep their labels.
        """
        notes = []
        if self.skipped:
            lines = tuple(" ".join(filter(None, row)) for row in self.skipped)
            notes.append(Note("titles", values=lines, numbers=(len(lines),)))
        body = _without_comments(body, self.figures, notes)
        names = _names(self.header or [], body)
        # A spreadsheet that expected commas pads each line of a semicolon file with some.
        if not names[-1].strip(",") and not is_filled(body.iloc[:, -1].str.strip(",")).any():
            names[-1], body = "", body.iloc[:, :-1].reindex(columns=body.columns, fill_value="")
        is_used = [bool(name or is_filled(body[i]).any()) for i, name in enumerate(names)]
        if not self.header:  # Columns are known by position, so only those at the ends may go.
            is_used = [any(is_used[: i + 1]) and any(is_used[i:]) for i in range(len(names))]
        if not all(is_used):
            notes.append(Note("blank columns", numbers=(is_used.count(False),)))
        body = body.loc[:, is_used]
        names = [name for name, used in zip(names, is_used, strict=True) if used]
        if not self.header:
            names = numbered_names(len(names))
            notes.append(Note("no header"))
        body = _without_other_rows(body, names if self.header else None, notes)
        return Cells(body.set_axis(names, axis=1), notes, ReadOptions(header=bool(self.header)))


def numbered_names(count: int) -> list[str]:
    return [f"column {position + 1}" for position in range(count)]


def is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBERS and not FIGURE.fullmatch(cell)


def count_filled(row: Row) -> int:
    return sum(map(bool, row))


def is_filled(column: pd.Series) -> np.ndarray:
    return (column.notna() & (column != "") & ~column.str.isspace()).to_numpy(bool)


def blank_rows(body: pd.DataFrame) -> np.ndarray:
    return _rows_where(body, [""] * body.shape[1])


def _names(header: Row, body: pd.DataFrame) -> Row:
    names = list(header)
    if names:  # NumPy writes its header as a comment.
        names[0] = re.sub("^# (?!of )", "", names[0])
    first = body[0].head(SAMPLE_ROWS * 10)
    first = first[is_filled(first)]
    has_row_names = bool(names) and len(first) > 1 and first.is_unique
    has_row_names = has_row_names and not first.str.fullmatch(r"\s*-?\d*[.,]\d+").any()
    # R writes no name above its row names, so all the others belong one place to the right.
    if has_row_names and len(names) < body.shape[1] and is_filled(body[len(names)]).mean() > 0.5:
        names.insert(0, "")
    if has_row_names and not names[0]:
        names[0] = ROW_NAMES
    return names + [""] * (body.shape[1] - len(names))


def _without_comments(body: pd.DataFrame, figures: list[int], notes: list[Note]) -> pd.DataFrame:
    """Lines that begin with # and cannot be rows: they fill one cell, or have words for figures."""

    def is_no_row(row: Row) -> bool:
        return count_filled(row) == 1 or any(
            is_word(row[i].strip()) for i in figures if i < len(row)
        )

    if not (is_marked := body[0].str.startswith("#")).any():
        return body
    marked = body[is_marked & ~body[0].isin(MISSING_NUMBERS)].fillna("")
    if not all(map(is_no_row, marked.head(SAMPLE_ROWS).to_numpy().tolist())):
        marked = marked[marked[0].str.match(COMMENT.pattern)]  # Among such rows, #1001 is an id.
    comments = {i: " ".join(filter(None, row)) for i, *row in marked.itertuples() if is_no_row(row)}
    if not comments:
        return body
    notes.append(Note("comments", values=tuple(comments.values()), numbers=(len(comments),)))
    return body.drop(index=list(comments))


def _rows_where(body: pd.DataFrame, cells: Row) -> np.ndarray:
    """The positions of rows that hold just these cells. Few get past the first column."""
    rows = np.arange(len(body))
    for (_, column), cell in zip(body.items(), cells, strict=True):
        column = column if len(rows) == len(body) else column.iloc[rows]
        is_same = (column.str.strip() == cell).to_numpy(bool) if cell else ~is_filled(column)
        if not len(rows := rows[is_same]):
            break
    return rows


def _without_other_rows(body: pd.DataFrame, names: Row | None, notes: list[Note]) -> pd.DataFrame:
    keep = np.ones(len(body), bool)
    blank = blank_rows(body)
    keep[blank] = False
    if inner := np.count_nonzero(blank < np.flatnonzero(keep).max(initial=0)):
        notes.append(Note("empty rows", numbers=(int(inner),)))
    if names and len(repeats := _rows_where(body, names)):
        keep[repeats] = False
        notes.append(Note("repeated header", numbers=(len(repeats),)))
    for position in np.flatnonzero(keep)[:0:-1][:MOST_TITLE_ROWS]:
        row = body.iloc[position].fillna("").str.strip().tolist()
        if not _is_footer(row, body, is_set_apart=bool(position - 1 in blank)):
            break
        keep[position] = False
        notes.append(Note("footer", values=(" ".join(filter(None, row)),)))
    return body if keep.all() else body[keep]


def _is_footer(row: Row, body: pd.DataFrame, is_set_apart: bool) -> bool:
    """A total, or a remark: one cell that is unlike those above it, and so is no row's id."""
    place = next((i for i, cell in enumerate(row) if cell), 0)
    cell, column = row[place], body.iloc[:, place]
    is_lone = count_filled(row) == 1 and place == 0 and len(row) > 1 and is_word(cell)
    if not (is_lone or TOTAL.fullmatch(cell)) or (column.str.strip() == cell).sum() > 1:
        return False
    if not is_lone or is_set_apart or TOTAL.fullmatch(cell):
        return True
    above = column[is_filled(body.iloc[:, 1])].head(SAMPLE_ROWS).fillna("").str.strip()
    is_wordier = cell.count(" ") > above.str.count(" ").max()
    lacks_digits = above[above != ""].str.contains(r"\d").all() and not re.search(r"\d", cell)
    is_marked = not re.search(r"\w", cell) or (": " in cell and not above.str.contains(": ").any())
    return is_wordier or lacks_digits or is_marked
