"""Where the table is among titles, blank rows and footers, and whether it has a header."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbt.data.cells.text import MISSING_NUMBERS
from gbt.data.errors import DataError
from gbt.data.recipe import ReadOptions
from gbt.data.wording import counted, listed, quoted

SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 30
ROW_NAMES = "row id"
#: Loosely: a number with its signs and units, a date or a time.
FIGURE = re.compile(r"[-+−(]?(\w?[$€£¥₹] ?)?-?[.,]?\d[\d.,:/'’\s+\-eETZ]*(%|[$€£¥₹]|\)|[AP]M)?")
TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)

Row = list[str]


class Cells(NamedTuple):
    """A file's named columns, before their text has been given types."""

    frame: pd.DataFrame
    notes: list[str]
    found: ReadOptions
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    #: The position of the first row of data.
    start: int
    header: Row | None
    #: The rows above the data that are neither blank nor the header.
    skipped: list[Row]

    def apply(self, body: pd.DataFrame, found: ReadOptions) -> Cells:
        """Name the columns of the text from `start` on, and drop whatever is not data."""
        notes = []
        if self.skipped:
            lines = [" ".join(filter(None, row)) for row in self.skipped]
            notes.append(
                f"Skipped {counted(len(lines), 'line')} above the data: {listed(lines, 3)}."
            )
        names = _names(self.header or [], body)
        is_used = [bool(name or _filled(body[i]).any()) for i, name in enumerate(names)]
        if not self.header:  # Columns are known by position, so only those at the ends may go.
            is_used = [any(is_used[: i + 1]) and any(is_used[i:]) for i in range(len(names))]
        if not all(is_used):
            notes.append(
                f"Left out {counted(is_used.count(False), 'column')} with no name or values."
            )
        body = body.loc[:, is_used]
        names = [name for name, used in zip(names, is_used, strict=True) if used]
        if not self.header:
            names = numbered_names(len(names))
            notes.append(
                "The first row was read as data, not as names, so the columns are numbered."
            )
        body = _without_other_rows(body, names if self.header else None, notes)
        return Cells(body.set_axis(names, axis=1), notes, replace(found, header=bool(self.header)))


def numbered_names(count: int) -> list[str]:
    return [f"column {position + 1}" for position in range(count)]


def find_layout(sample: list[Row], options: ReadOptions) -> Layout:
    """From the first rows of a file, blank ones included."""
    stripped = [[cell.strip() for cell in row] for row in sample]
    places = [i for i, row in enumerate(stripped) if any(row) and i >= (options.skip_rows or 0)]
    if not places:
        raise DataError(
            "There are no rows to read: choose a file with a table, or skip fewer rows."
        )
    rows = [stripped[i] for i in places]
    figures = _figure_columns(rows[len(rows) // 2 :])
    top = _top_row(rows, places, figures) if options.skip_rows is None else 0
    has_header = _is_header(rows[top], rows[top + 1 :], figures)
    end = top + (has_header if options.header is None else options.header)
    header = rows[top] if end > top else None
    if header and len(rows) > end + 1 and _is_units(rows[end], figures):
        end += 1
    skipped = [row for row in stripped[: places[top]] if any(row)] + rows[top + 1 : end]
    return Layout(places[end - 1] + 1 if header else places[top], header, skipped)


def _is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBERS and not FIGURE.fullmatch(cell)


def _count(row: Row) -> int:
    return sum(map(bool, row))


def _figure_columns(rows: list[Row]) -> list[int]:
    votes: Counter[int] = Counter()
    for row in rows[:40]:
        for position, cell in enumerate(row):
            votes[position] += 0 if cell in MISSING_NUMBERS else -1 if _is_word(cell) else 1
    return sorted(position for position, vote in votes.items() if vote > 0)


def _words(row: Row, figures: list[int]) -> int:
    """How many words the row has where the columns hold figures."""
    return sum(_is_word(row[position]) for position in figures if position < len(row))


def _is_units(row: Row, figures: list[int]) -> bool:
    if not figures or any(map(FIGURE.fullmatch, row)):
        return False
    has_labels = any(_is_word(cell) for i, cell in enumerate(row) if i not in figures)
    return _words(row, figures) > 1 or not (has_labels or set(row) & (MISSING_NUMBERS - {"", "-"}))


def _top_row(rows: list[Row], places: list[int], figures: list[int]) -> int:
    """The header or, with none, the first row of data."""
    width = int(np.percentile([_count(row) for row in rows[len(rows) // 2 :]], 75, method="higher"))
    first = rows[:MOST_TITLE_ROWS]

    def is_title(row: Row) -> bool:
        has_figure = any(FIGURE.fullmatch(row[i]) for i in figures if i < len(row))
        return (_count(row) == 1 < width or _count(row) <= width / 2) and not has_figure

    top = next((i for i, row in enumerate(first) if not is_title(row)), 0)
    # Lines such as "Exported,2024-05-01" look like rows until a better header turns up below.
    for i in range(top + 1, len(first)):
        above, misfit = first[top], abs(_count(first[i]) - width)
        if _words(first[i], figures) > len(figures) / 2 and not any(
            map(FIGURE.fullmatch, first[i])
        ):
            is_set_apart = places[i] > places[i - 1] + 1 or first[i - 1][0].startswith("#")
            was = abs(_count(above) - width)
            is_data_between = sum(_count(row) == width for row in first[top + 1 : i]) > 2 * (
                width > 2
            )
            if first[i] != above and (misfit < was or (misfit == was and is_set_apart)):
                top = top if is_data_between and not is_set_apart else i
    # A header with most of its names blank is not a title.
    is_named = top > 0 and len(first[top - 1]) >= width and _count(first[top - 1][1:]) > 0
    return top - 1 if is_named and figures and not _words(first[top], figures) else top


def _is_header(row: Row, below: list[Row], figures: list[int]) -> bool:
    if not below:
        return any(map(_is_word, row))
    if len(row) == Counter(map(len, below)).most_common(1)[0][0] - 1 and all(map(_is_word, row)):
        return True
    words = _words(row, figures)
    if words > len(figures) / 2:
        return True
    recurs = []  # For each column of labels, whether this row's cell is one of them.
    for position in set(range(len(row))) - set(figures):
        column = [other[position].casefold() for other in below if position < len(other)]
        found, is_label = row[position].casefold() in column, len(set(column)) <= len(column) / 2
        if row[position] and (found or is_label):
            recurs.append(found)
    if not figures:
        return sum(recurs) < max(len(recurs) / 2, 1)
    if any(recurs):
        return False
    # Names may be numbers too: years, wavelengths, or the 0, 1, 2 that pandas writes.
    names = [row[i] for i in figures if i < len(row) and row[i] and not _is_word(row[i])]
    if words:
        return bool(recurs) or not names or _is_sequence(names)
    is_long = len(names) > 2 or len(row) > len(figures)
    is_like_data = any(_is_sequence([r[i] for i in figures if i < len(r)]) for r in below)
    return is_long and _is_sequence(names) and not is_like_data


def _is_sequence(cells: Row) -> bool:
    if len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,9}", cell) for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    if len(cells) == 2:
        return steps == {1} and 1900 < int(cells[0]) < 2100
    return len(steps) == 1 and min(steps) > 0 and (cells[0] == "0" or int(cells[0]) >= 100)


def _filled(column: pd.Series) -> np.ndarray:
    return ((column != "") & ~column.str.isspace()).to_numpy(bool)


def _names(header: Row, body: pd.DataFrame) -> Row:
    names = list(header)
    if names and names[0].startswith("# "):
        names[0] = names[0][2:]
    first = body[0].head(SAMPLE_ROWS * 10)
    first = first[_filled(first)]
    has_row_names = bool(names) and len(first) > 1 and first.is_unique
    has_row_names = has_row_names and not first.str.fullmatch(r"\s*-?\d*[.,]\d+").any()
    # R writes no name above its row names, so all the others belong one place to the right.
    if has_row_names and len(names) < body.shape[1] and _filled(body[len(names)]).mean() > 0.5:
        names.insert(0, "")
    if has_row_names and not names[0]:
        names[0] = ROW_NAMES
    return names + [""] * (body.shape[1] - len(names))


def _rows_where(body: pd.DataFrame, cells: Row) -> np.ndarray:
    """The positions of rows that hold just these cells. Few get past the first column."""
    rows = np.arange(len(body))
    for (_, column), cell in zip(body.items(), cells, strict=True):
        column = column if len(rows) == len(body) else column.iloc[rows]
        if not len(rows := rows[(column.str.strip() == cell).to_numpy(bool)]):
            break
    return rows


def _without_other_rows(body: pd.DataFrame, names: Row | None, notes: list[str]) -> pd.DataFrame:
    keep = np.ones(len(body), bool)
    blank = _rows_where(body, [""] * body.shape[1])
    keep[blank] = False
    if inner := np.count_nonzero(blank < np.flatnonzero(keep).max(initial=0)):
        notes.append(f"Skipped {counted(int(inner), 'empty row')}.")
    if names and len(repeats := _rows_where(body, names)):
        keep[repeats] = False
        notes.append(f"Skipped {counted(len(repeats), 'row')} repeating the header.")
    for position in np.flatnonzero(keep)[:0:-1][:MOST_TITLE_ROWS]:
        if not _is_footer(body, position):
            break
        keep[position] = False
        notes.append(
            f"Skipped a line below the data: {quoted(' '.join(body.iloc[position]).strip())}."
        )
    return (body if keep.all() else body[keep]).reset_index(drop=True)


def _is_footer(body: pd.DataFrame, position: int) -> bool:
    row = [cell.strip() for cell in body.iloc[position]]
    place = next(i for i, cell in enumerate(row) if cell)
    is_remark = _count(row) == 1 and place == 0 and len(row) > 1 and _is_word(row[0])
    if not is_remark and not TOTAL.fullmatch(row[place]):
        return False
    return (body.iloc[:, place].str.strip() == row[place]).sum() == 1
