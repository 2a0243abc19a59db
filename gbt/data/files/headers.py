"""Where the table begins below any titles, and whether its first row is a header."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from gbt.data.cells.text import MISSING_NUMBERS
from gbt.data.errors import DataError
from gbt.data.files.layout import (
    COMMENT,
    FIGURE,
    MOST_TITLE_ROWS,
    Layout,
    Row,
    count_filled,
    is_word,
)
from gbt.data.schema import ReadOptions

MOST_SUBHEADERS = 3
#: Dates, times and ranges: 2020-08, 1/22/20, 01.08.2020, 18:30 and 15-19.
COMPOUND = re.compile(r"\d[-/:]\d|\d\.\d\d?\.\d")


def find_layout(sample: list[Row], options: ReadOptions) -> Layout:
    """From the first rows of a file, blank ones included."""
    stripped = [[cell.strip() for cell in row] for row in sample]
    places = [i for i, row in enumerate(stripped) if any(row) and i >= (options.skip_rows or 0)]
    if not places:
        raise DataError(
            "There are no rows to read: choose a file with a table, or skip fewer rows."
        )
    # A comment may be the header, as NumPy writes it, but not once the table has begun.
    comments = {i for i in places if COMMENT.match(stripped[i][0])}
    begun = next((i for i in places if i not in comments and count_filled(stripped[i]) > 1), 0)
    places = [i for i in places if i <= begun or i not in comments]
    rows = [stripped[i] for i in places]
    figures = _figure_columns(rows[len(rows) // 2 :])
    top = _top_row(rows, places, figures) if options.skip_rows is None else 0
    has_header = _is_header(rows[top], rows[top + 1 :], figures)
    end = top + (has_header if options.header is None else options.header)
    header = rows[top] if end > top else None
    if header:
        end += _subheaders(rows[end:], figures)
    start = places[end - 1] + 1 if header else places[top]
    skipped = [row for i, row in enumerate(stripped[:start]) if any(row) and i != places[top]]
    return Layout(start, header, skipped, figures)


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


def _subheaders(rows: list[Row], figures: list[int]) -> int:
    """How many rows under the names hold units, a survey's questions or its tool's own ids."""
    count = 0
    for i, row in enumerate(rows[: min(MOST_SUBHEADERS, len(rows) - 1)]):
        below = rows[i + 1 :]
        is_next = i == count and not any(map(FIGURE.fullmatch, row))
        if all(cell.startswith('{"ImportId"') for cell in row if cell) or (
            is_next and (_is_units(row, below, figures) or _is_questions(row, below))
        ):
            count = i + 1
    return count


def _labels(rows: list[Row], position: int) -> set[str]:
    return {row[position].casefold() for row in rows if position < len(row)}


def _is_units(row: Row, below: list[Row], figures: list[int]) -> bool:
    """Unlike a row that says "no data", it has words that no later row has."""
    words = {i: cell.casefold() for i, cell in enumerate(row) if is_word(cell)}
    if not figures or any(word in _labels(below[MOST_SUBHEADERS:], i) for i, word in words.items()):
        return False
    has_labels = bool(words.keys() - figures)
    return _words(row, figures) > 1 or not (has_labels or set(row) & (MISSING_NUMBERS - {"", "-"}))


def _is_questions(row: Row, below: list[Row]) -> bool:
    """Above several columns of a few answers each, it holds phrases and none of those answers."""
    is_new = [
        cell.casefold() not in answers
        for i, cell in enumerate(row)
        if is_word(cell) and 1 < len(answers := _labels(below, i)) <= len(below) / 5
    ]
    return len(is_new) >= 3 and all(is_new) and any(" " in cell for cell in row)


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
        is_wordy |= _periods_above_numbers(row, rows[i + 1 :], figures) > len(figures) / 2
        if i > top and is_wordy and row != first[top]:
            gain = abs(count_filled(first[top]) - width) - abs(count_filled(row) - width)
            follows_remark = first[i - 1][0].startswith("#") and not _figures_in(
                first[i - 1], figures
            )
            is_set_apart = places[i] > places[i - 1] + 1 or follows_remark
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
    periods = _periods_above_numbers(row, below, figures)
    if words + periods > len(numbers) - periods or _heads_row_names(row, below):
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
    others = [_figures_in(other, figures) for other in below]
    is_like_data = any(map(_is_sequence, others)) or sum(map(_are_years, others)) > len(below) / 2
    return _is_sequence(numbers) and not is_like_data


def _periods_above_numbers(row: Row, below: list[Row], figures: list[int]) -> int:
    return sum(
        not any(COMPOUND.search(cell) for other in below for cell in other[i : i + 1])
        for i in figures
        if i < len(row) and FIGURE.fullmatch(row[i]) and COMPOUND.search(row[i])
    )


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
    if _are_years(cells):
        return min(steps) > 0 or max(steps) < 0
    is_even = len(cells) > 2 and len(steps) == 1 and min(steps) > 0
    return is_even and (cells[0] == "0" or int(cells[0]) >= 100)


def _are_years(cells: Row) -> bool:
    return bool(cells) and all(re.fullmatch(r"(19|20)[0-9]{2}", cell) for cell in cells)
