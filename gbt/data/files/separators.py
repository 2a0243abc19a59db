"""What separates the cells of a text file."""

import csv
import io
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from gbt.data.errors import DataError
from gbt.data.files.layout import COMMENT, FIGURE, Row

if TYPE_CHECKING:
    from _csv import Reader

#: Of those that fit equally well, the first wins. One space stands for any run of blanks.
SEPARATORS = {
    "\t": "Tab",
    ";": "Semicolon",
    "|": "Bar",
    ",": "Comma",
    " ": "Spaces",
    "  ": "Two or more spaces",
}
#: Runs of blanks become this character, which no table contains.
GAP = "\x1f"
JUDGED_ROWS, JUDGED_COLUMNS = 80, 50


def single_character(text: str, separator: str) -> tuple[str, str]:
    """The text with one character between its cells, and that character."""
    if separator not in (" ", "  "):
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise DataError("The separator must be one plain character, such as a comma or a tab.")
        return text, separator
    # A header that NumPy wrote begins with "# ".
    text = "\n".join(line.strip(string.whitespace) for line in lines_of(text.removeprefix("# ")))
    if separator == "  ":
        return re.sub(r"[ \t]{2,}", GAP, text), GAP
    return outside_quotes(text, _with_gaps), GAP


def _with_gaps(text: str) -> str:
    # On a large file this is several times as fast as a regular expression.
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" ", GAP)


def outside_quotes(text: str, change: Callable[[str], str]) -> str:
    pieces = text.split('"')
    pieces[::2] = map(change, pieces[::2])
    return '"'.join(pieces)


def lines_of(text: str) -> Iterator[str]:
    """With their ends. Unlike `str.splitlines`, this breaks only where a CSV file does."""
    return io.StringIO(text, newline="")


def rows_of(text: str, delimiter: str, strict: bool = False) -> Reader:
    return csv.reader(lines_of(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def has_doubled_tabs(text: str, head: list[str]) -> bool:
    """Whether tabs are repeated to align the values, rather than to leave some out."""

    def values_in(line: str) -> int:
        return sum(bool(cell.strip()) for cell in line.split("\t"))

    width = max(map(values_in, head), default=0)
    full = [line for line in head if values_in(line) == width]
    if width < 2 or len(full) <= len(head) / 2 or "\t\t" not in text:
        return False
    if len({line.count("\t") for line in full}) == 1 and "\t\t" in full[-1]:
        return False  # An empty column.
    # A line of one value is a title or a remark.
    lines = (found[0] for found in re.finditer(r"(?m)^.*\t\t.*", text))
    is_aligned = all(values_in(line) in (0, 1, width) for line in lines)
    return is_aligned and bool(re.search(r"\S *\t\t+ *\S", text))


def find_separator(lines: list[str]) -> str:
    sample = "".join([line for line in lines if not COMMENT.match(line)] or lines)
    fits = {separator: _fit(sample, separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if not fits[best]:
        raise DataError(
            "This does not look like a table, as no separator splits its lines into columns: "
            "save it as CSV with at least two columns, or choose the separator."
        )
    return best


def _fit(sample: str, separator: str) -> float:
    """High when the rows are equally long, and their cells are figures or free of separators."""
    text, delimiter = single_character(sample, separator)
    try:
        rows = list(islice(filter(any, rows_of(text, delimiter)), JUDGED_ROWS))
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    # Prose has spaces and commas too, but not the same number on most lines.
    lower = rows[len(rows) // 2 :]
    if sum(len(row) == width for row in lower) < len(lower) * (0.6 if delimiter == GAP else 0.35):
        return 0
    cells: Row = [c.strip() for row in rows if len(row) == width for c in row[:JUDGED_COLUMNS]]
    others = [cell for cell in cells if not _is_one_figure(cell)]
    figures = len(cells) - len(others)
    whole = figures + sum(not _is_several(cell) for cell in others)
    if delimiter == GAP and not figures and count < 0.95 * len(rows):
        return 0
    fit = count / len(rows) + (whole + figures / 10) / len(cells)
    # A header has as many names as the rows have cells.
    first = next(row for row in rows if len(row) == width)
    fit += 0.3 if figures and not re.search(r"\b\d", " ".join(first)) else 0
    return round(fit - (0.3 if delimiter == GAP else 0), 2)


def _is_several(cell: str) -> bool:
    """A blank between digits parts two numbers, except in a date such as Jan 11 00:00:00 2024."""
    is_date = re.search(r"(?i)[a-z]{3} +(\d\d? \d{4}|\d+ \d\d?:\d\d)", cell)
    return bool(re.search(r'[\t;|,"]', cell) or (not is_date and re.search(r"\d +-?\d", cell)))


def _is_one_figure(cell: str) -> bool:
    is_figure = len(cell) < 40 and bool(FIGURE.fullmatch(cell))
    return is_figure and not re.search(r"\t|  |,.*,\d{1,2}$|,.* \d", cell)
