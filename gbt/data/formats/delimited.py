"""Text files with a row on each line: CSV, TSV and columns aligned with spaces."""

import csv
import re
from codecs import BOM_UTF8
from collections import Counter, deque
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.formats.headers import find_layout
from gbt.data.formats.layout import MOST_TITLE_ROWS, SAMPLE_ROWS, Cells, Row, is_word
from gbt.data.formats.separators import GAP, find_separator, rows_of, single_character
from gbt.data.formats.sizes import MEGABYTE, check_shape
from gbt.data.recipe import ReadOptions
from gbt.data.wording import counted, quoted

NOT_A_TABLE = "This file is not a table: bring a CSV, TSV, xlsx, Parquet or Feather file."
MARKUP = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\[]|<[?!]|<html|<table|%PDF|\{\\rtf)', re.IGNORECASE)


def read_delimited(content: bytes, options: ReadOptions) -> Cells:
    lines = content.count(b"\n") or content.count(b"\r")
    check_shape(lines - MOST_TITLE_ROWS, 0)
    text, encoding = _as_utf8(content, options.encoding)
    if not text or text.isspace():
        raise DataError("The file is empty: choose one with a table in it.")
    if MARKUP.match(text):
        raise DataError(NOT_A_TABLE)
    text = text.replace(b"\0", b"")  # Some exports pad their text with these.
    skip_rows = options.skip_rows or 0
    separator = options.separator or find_separator(b"".join(_head(text, skip_rows)[skip_rows:]))
    text, delimiter = single_character(text, separator)
    head = _head(text, skip_rows)
    if re.search(b'%s +"' % re.escape(delimiter.encode()), text[:MEGABYTE]):
        text = _without_padding_before_quotes(text, delimiter)
        head = _head(text, skip_rows)
    try:
        reader = rows_of(b"".join(head).decode(errors="ignore"), delimiter)
        sample = [(row, reader.line_num) for row in reader]
        check_shape(0, max(len(row) for row, _ in sample) - 1)  # The last may be a trailing blank.
        layout = find_layout([row for row, _ in sample], options)
        widths = Counter(len(row) for row, _ in sample[layout.start :] if any(row))
        if not widths:
            raise DataError("The table has a header and no rows: add some rows below it.")
        usual = widths.most_common(1)[0][0]
        width = max(usual, len(layout.header or []))
        above = sample[layout.start - 1][1] if layout.start else 0
        check_shape(lines - above - MOST_TITLE_ROWS, width - 1)
        body = pa.py_buffer(text)[sum(map(len, head[:above])) :]
        table, odd_rows = _parse(body, delimiter, usual, b'"' in text)
        if table.num_rows + len(odd_rows) < lines - above:
            _check_quotes(body.to_pybytes().decode(), delimiter, above)
        table, notes = _with_odd_rows(table, odd_rows, delimiter, width, above)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise DataError(
            "A cell or row is too long to read, often because a quote is never closed: close it, "
            "or save the table again as CSV."
        ) from error
    frame = table.to_pandas().set_axis(range(width), axis=1)
    cells = layout.apply(frame, ReadOptions(separator, encoding))
    if not options.encoding and not encoding.lower().startswith(("ascii", "utf")):
        notes.append(f"Took the text for {encoding}: set the encoding if letters look wrong.")
    cells.notes.extend(notes)
    return cells


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    era = chardet.EncodingEra.MODERN_WEB
    encoding = (
        encoding
        or chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1)["encoding"]
    )
    if not encoding:
        raise DataError(NOT_A_TABLE)
    try:
        text = content.decode(encoding)
        utf8 = content if encoding in ("ascii", "utf-8") else text.encode()
        return utf8.removeprefix(BOM_UTF8), encoding
    except (ValueError, LookupError) as error:
        raise DataError(
            f"The file is not text in the encoding {quoted(encoding)}: choose another, or save "
            "it as UTF-8."
        ) from error


def _head(text: bytes, skip_rows: int) -> list[bytes]:
    """The first lines, whole."""
    size = max(MEGABYTE, limits.MAX_COLUMNS * 1000)
    lines = text[:size].splitlines(keepends=True)
    whole = lines[:-1] if len(text) > size and len(lines) > 1 else lines
    return whole[: SAMPLE_ROWS + skip_rows]


def _without_padding_before_quotes(text: bytes, delimiter: str) -> bytes:
    """Arrow takes a quote for a quote only at the very start of a cell."""
    pieces, padding = text.split(b'"'), re.compile(b"(?<=%s) +\\Z" % re.escape(delimiter.encode()))
    pieces[::2] = [padding.sub(b"", outside_quotes) for outside_quotes in pieces[::2]]
    return b'"'.join(pieces)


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
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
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
) -> tuple[pa.Table, list[str]]:
    """Every row in its place, with blanks added or removed at its end to make up `width`."""
    usual, blanks = table.num_columns, pa.repeat(pa.scalar("", pa.large_string()), table.num_rows)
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
        if text.startswith("#") or is_last_words:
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
    note = f"Filled the end of {counted(len(short), 'short row')} with missing values"
    notes = [f"{note}, first on line {short[0]:,}."] if short else []
    return pa.concat_tables([table, mended]).take(order), notes
