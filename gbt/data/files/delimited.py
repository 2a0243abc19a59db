"""Text files with a row on each line: CSV, TSV and columns aligned with spaces."""

import csv
import re
from collections import Counter, deque
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.files.headers import find_layout
from gbt.data.files.layout import COMMENT, MOST_TITLE_ROWS, SAMPLE_ROWS, Cells, Layout, Row, is_word
from gbt.data.files.separators import (
    GAP,
    find_separator,
    has_doubled_tabs,
    lines_of,
    outside_quotes,
    rows_of,
    single_character,
)
from gbt.data.files.sizes import MEGABYTE, check_shape
from gbt.data.notes import Note
from gbt.data.phrases import counted
from gbt.data.schema import ReadOptions

TOO_LONG = (
    "A cell or row is too long to read, often because a quote is never closed: close it, or "
    "shorten the cell."
)
# Python's own limit is 128 kB, and would make it matter whether a long cell is in the first rows.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))


def read_delimited(text: str, lines: int, options: ReadOptions) -> Cells:
    skip_rows, notes = options.skip_rows or 0, []
    head = _head(text, skip_rows)[skip_rows:]
    if options.separator in (None, "\t") and has_doubled_tabs(text, head):
        text, *head = (re.sub("\t\t+", "\t", part) for part in (text, *head))
        notes.append(Note("doubled tabs"))
    separator = options.separator or find_separator(head)
    text, delimiter = single_character(text, separator)
    try:
        cells = _cells_of(
            _without_padding_before_quotes(text, delimiter), delimiter, lines, options
        )
    except (csv.Error, pa.ArrowInvalid) as error:
        raise DataError(TOO_LONG) from error
    cells.notes.extend(notes)
    return cells._replace(found=replace(cells.found, separator=separator))


def _head(text: str, skip_rows: int) -> list[str]:
    """The first lines, whole."""
    size = max(MEGABYTE, limits.MAX_COLUMNS * 1000)
    lines = list(islice(lines_of(text[:size]), SAMPLE_ROWS + skip_rows))
    is_cut = sum(map(len, lines)) == size < len(text)
    if is_cut and len(lines[-1]) > size / 2:
        raise DataError(TOO_LONG)
    return lines[:-1] if is_cut else lines


def has_padded_quotes(text: str, delimiter: str) -> bool:
    return bool(re.search(f'{re.escape(delimiter)} +"', text[:MEGABYTE]))


def _without_padding_before_quotes(text: str, delimiter: str) -> str:
    """Arrow takes a quote for a quote only at the very start of a cell."""
    if not has_padded_quotes(text, delimiter):
        return text
    padding = re.compile(rf"(?<={re.escape(delimiter)}) +\Z")
    return outside_quotes(text, lambda piece: padding.sub("", piece))


class Plan(NamedTuple):
    """What a file's first lines show of the rest."""

    layout: Layout
    delimiter: str
    #: The cells in most rows, and the columns, of which the header may name more.
    usual: int
    width: int
    #: The text above the data, and its number of lines.
    top: str
    above: int


def plan_of(text: str, delimiter: str, options: ReadOptions) -> Plan:
    head = _head(text, options.skip_rows or 0)
    reader = rows_of("".join(head), delimiter)
    sample, last_lines = zip(*((row, reader.line_num) for row in reader), strict=True)
    check_shape(0, max(map(len, sample)) - 1)  # The last cell may be a trailing blank.
    layout = find_layout(list(sample), options)
    widths = Counter(len(row) for row in sample[layout.start :] if any(row))
    if not widths:
        raise DataError("The table has a header and no rows: add some rows below it.")
    usual = widths.most_common(1)[0][0]
    above = last_lines[layout.start - 1] if layout.start else 0
    width = max(usual, len(layout.header or []))
    return Plan(layout, delimiter, usual, width, "".join(head[:above]), above)


def body_of(text: str, lines: int, plan: Plan) -> tuple[pd.DataFrame, list[Note]]:
    """Every row below `plan.top`, as text. `lines` is the number of the last line."""
    _, delimiter, usual, width, top, above = plan
    # As `text.encode()`, but into Arrow's own memory, which is several times as fast.
    body = pa.array([text], pa.large_string()).buffers()[2][len(top.encode()) :]
    table, odd_rows = _parse(body, delimiter, usual, has_quotes=text.find('"', len(top)) >= 0)
    if table.num_rows + len(odd_rows) < lines - above:
        _check_quotes(text[len(top) :], delimiter, above)
    table, notes = _with_odd_rows(table, odd_rows, delimiter, width, above)
    return table.to_pandas().set_axis(range(width), axis=1), notes


def _cells_of(text: str, delimiter: str, lines: int, options: ReadOptions) -> Cells:
    """The first lines show where the data begins and how wide it is; Arrow reads the rest."""
    plan = plan_of(text, delimiter, options)
    check_shape(lines - plan.above - MOST_TITLE_ROWS, plan.width - 1)
    body, notes = body_of(text, lines, plan)
    cells = plan.layout.apply(body)
    cells.notes.extend(notes)
    return cells


def _parse(
    body: pa.Buffer, delimiter: str, width: int, has_quotes: bool
) -> tuple[pa.Table, dict[int, str]]:
    """The rows of the usual width as text, and the others by their position."""
    names = [str(position) for position in range(width)]
    odd_rows: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows[row.number - 1] = row.text
        return "skip"

    def read(in_order: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=not in_order, block_size=4 * MEGABYTE
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside if in_order else None,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    try:
        return read(in_order=False), odd_rows
    except pa.ArrowInvalid:  # Only a single thread knows where the odd rows belong.
        return read(in_order=True), odd_rows


def _check_quotes(body: str, delimiter: str, above: int) -> None:
    """Some cell spans lines. If that is through a stray quote, it has swallowed rows."""
    reader, ends = rows_of(body, delimiter, strict=True), deque([0], maxlen=1)
    try:
        ends.extend(reader.line_num for _ in reader)
    except csv.Error as error:
        raise DataError(
            f"A quote on line {above + ends[0] + 1:,} is not closed properly: close or remove it."
        ) from error


def _with_odd_rows(
    table: pa.Table, odd_rows: dict[int, str], delimiter: str, width: int, above: int
) -> tuple[pa.Table, list[Note]]:
    """Every row in its place, with blanks added or removed at its end to make up `width`."""
    usual, blanks = table.num_columns, pa.nulls(table.num_rows, pa.large_string())
    for position in range(usual, width):
        table = table.append_column(str(position), blanks)
    if not odd_rows:
        return table, []
    rows: list[Row] = []
    short, total = [], table.num_rows + len(odd_rows)
    for position, text in odd_rows.items():
        row: Row = next(rows_of(text, delimiter), [])
        line = above + position + 1
        is_last_words = delimiter == GAP and position >= total - 5 and all(map(is_word, row[:2]))
        if COMMENT.match(text) or is_last_words:
            row = [text.replace(GAP, " ")]
        if any(map(str.strip, islice(row, width, None))) or (delimiter == GAP and len(row) > 1):
            raise DataError(
                f"Line {line:,} has {counted(len(row), 'value')} where the others have {usual}, "
                "so they cannot be matched to columns: mend that line or choose another separator."
            )
        short += [line] if 1 < len(row) < usual else []
        rows.append((row + [""] * width)[:width])
    mended = pa.table(list(map(list, zip(*rows, strict=True))), schema=table.schema)
    places = np.array(list(odd_rows))
    order = np.argsort(np.concatenate([np.delete(np.arange(total), places), places]))
    notes = [Note("short rows", numbers=(len(short), short[0]))] if short else []
    return pa.concat_tables([table, mended]).take(order), notes
