"""Where the table begins below any titles, and whether its first row is a header."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from gbt.data.cells.text import MISSING_NUMBERS
from gbt.data.errors import DataError
from gbt.data.files.layout import FIGURE, MOST_TITLE_ROWS, Layout, Row, count_filled, is_word
from gbt.data.schema import ReadOptions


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


def _figure_columns(rows: list[Row]) -> list[int]:
    votes: Counter[int] = Counter()
    for row in rows[:40]:
        for position, cell in enumerate(row):
            votes[position] += 0 if cell in MISSING_NUMBERS else -1 if is_word(cell) else 1
    return sorted(position for position, vote in votes.items() if vote > 0)


def _words(row: Row, figures: list[int]) -> int:
    """How many words the row has where the columns hold figures."""
    return sum(is_word(row[position]) for position in figures if position < len(row))


def _figures_in(row: Row, figures: list[int]) -> Row:
    return [row[i] for i in figures if i < len(row) and FIGURE.fullmatch(row[i])]


def _is_units(row: Row, figures: list[int]) -> bool:
    if not figures or any(map(FIGURE.fullmatch, row)):
        return False
    has_labels = any(is_word(cell) for i, cell in enumerate(row) if i not in figures)
    return _words(row, figures) > 1 or not (has_labels or set(row) & (MISSING_NUMBERS - {"", "-"}))


def _top_row(rows: list[Row], places: list[int], figures: list[int]) -> int:
    """The header or, with none, the first row of data."""
    width = int(
        np.percentile([count_filled(row) for row in rows[len(rows) // 2 :]], 75, method="higher")
    )
    first = rows[:MOST_TITLE_ROWS]

    def is_title(row: Row) -> bool:
        return count_filled(row) <= width / 2 and not _figures_in(row, figures)

    top = next((i for i, row in enumerate(first) if not is_title(row)), 0)
    # Lines such as "Exported,2024-05-01" look like rows until a better header turns up below.
    for i, row in enumerate(first):
        is_wordy = _words(row, figures) > len(figures) / 2 and not any(map(FIGURE.fullmatch, row))
        if i > top and is_wordy and row != first[top]:
            gain = abs(count_filled(first[top]) - width) - abs(count_filled(row) - width)
            is_set_apart = places[i] > places[i - 1] + 1 or first[i - 1][0].startswith("#")
            follows_data = sum(count_filled(other) == width for other in first[top + 1 : i]) > 2
            if (gain >= 0 and is_set_apart) or (gain > 0 and not follows_data):
                top = i
    # A header with most of its names blank is not a title.
    above = first[top - 1] if top else []
    is_named = len(above) >= width and not above[0] and bool(above[-1])
    return top - 1 if is_named and not _words(first[top], figures) else top


def _is_header(row: Row, below: list[Row], figures: list[int]) -> bool:
    if not below:
        return any(map(is_word, row))
    words, numbers = _words(row, figures), _figures_in(row, figures)
    if words > len(numbers) or _heads_row_names(row, below):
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
    if words:
        return bool(recurs) or _is_sequence(numbers)
    is_like_data = any(_is_sequence(_figures_in(other, figures)) for other in below)
    return _is_sequence(numbers) and not is_like_data


def _heads_row_names(row: Row, below: list[Row]) -> bool:
    """R and pandas put a blank or nothing above a first column that names or numbers the rows."""
    names = [other[0] for other in below]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"\d+|.*[^\d.,-].*", n) for n in names):
        return False
    if row[0]:
        return len(row) == len(below[0]) - 1 == len(below[-1]) - 1 and all(map(is_word, row))
    return all(row[1:]) and (any(map(is_word, names)) or names[:2] in (["0", "1"], ["1", "2"]))


def _is_sequence(cells: Row) -> bool:
    if len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,9}", cell) for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    if len(cells) == 2:
        return steps == {1} and 1900 < int(cells[0]) < 2100
    return len(steps) == 1 and min(steps) > 0 and (cells[0] == "0" or int(cells[0]) >= 100)
