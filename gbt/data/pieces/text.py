"""A long text file as pieces of whole rows."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from gbt.data.cells.text import MISSING_NUMBERS
from gbt.data.errors import DataError
from gbt.data.files.archives import GZIP
from gbt.data.files.arff import ARFF
from gbt.data.files.delimited import TOO_LONG, Plan, body_of, has_padded_quotes, plan_of
from gbt.data.files.encodings import likeliest_encoding, not_text_in, notes_on
from gbt.data.files.layout import MOST_TITLE_ROWS, SAMPLE_ROWS, Cells, blank_rows, is_filled
from gbt.data.files.sizes import MEGABYTE
from gbt.data.new_rows import cells_like
from gbt.data.notes import Note
from gbt.data.schema import ReadOptions, Schema

BYTE_ORDER_MARK = "\ufeff"
#: The layout looks at no more than these first rows.
HEAD_ROWS = 10 * SAMPLE_ROWS
LONGEST_ROW = 8 * MEGABYTE


@contextmanager
def opened(path: Path) -> Iterator[tuple[Any, IO[bytes]]]:
    """The content, unpacked if it is gzip, and the file itself."""
    with path.open("rb") as file:
        try:
            yield (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file), file
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DataError("The gzip file is damaged or cut short: compress it again.") from error


class TextPieces:
    def __init__(self, path: Path, size: int, plan: Plan, found: ReadOptions, notes: list[Note]):
        """`size` is in characters. It reads the file once, or twice if that has a footer."""
        self.path, self.size, self.plan, self.found = path, size, plan, found
        self._lengths: list[int] = []
        self.witnesses = self._telling_rows()
        layout = plan.layout.apply(self.witnesses)
        if any(note.kind == "footer" for note in layout.notes):
            self.witnesses = _merged(self.witnesses, *self._rows_like_footers(layout.frame.index))
            layout = plan.layout.apply(self.witnesses)
        #: What the layout says of the witnesses alone, and so says again with every piece.
        self.notes, self.names = [*notes, *layout.notes], list(layout.frame)
        self._own_notes = notes

    @classmethod
    def of(cls, path: Path, size: int, first: Schema, options: ReadOptions) -> Self | None:
        """None if the file can only be read whole."""
        encoding = options.encoding or _encoding(path, first.reading.encoding)
        with _text(path, encoding) as (file, _):
            start = _read(file, 2 * MEGABYTE).removeprefix(BYTE_ORDER_MARK)
        limit = f"{{,{HEAD_ROWS + (options.skip_rows or 0)}}}"
        head = start[: _whole_rows(start, re.escape(options.separator or ",;|\t"), limit)]
        if not head or ARFF.match(head):
            return None
        cells = cells_like(first, head.encode(), replace(options, encoding="utf-8"))
        found, delimiter = replace(cells.found, encoding=encoding), str(cells.found.separator)
        is_aligned = delimiter in (" ", "  ") or Note("doubled tabs") in cells.notes
        if is_aligned or has_padded_quotes(start, delimiter):
            return None
        notes = [] if options.encoding else notes_on(encoding)
        return cls(path, size, plan_of(head, delimiter, found), found, notes)

    def __iter__(self) -> Iterator[tuple[Cells, float]]:
        """Each piece, and the share of the file that has then been read."""
        others = self.witnesses
        for body, notes, share in self._bodies():
            start, end = body.index[0], body.index[-1]
            before, after = others[others.index < start], others[others.index > end]
            cells = self.plan.layout.apply(pd.concat([before, body, after]))
            if list(cells.frame) != self.names:
                raise DataError("The columns change part way down: give every column a name.")
            notes = [*self._own_notes, *cells.notes, *notes]
            yield Cells(cells.frame.loc[start:end], notes, self.found), share

    def _bodies(self) -> Iterator[tuple[pd.DataFrame, list[Note], float]]:
        """Every row as it was written, labelled by its place."""
        line, n_rows, n_bytes = self.plan.above, 0, self.path.stat().st_size
        with _text(self.path, str(self.found.encoding)) as (file, raw):
            for text in self._texts(file):
                above, line = line, line + (text.count("\n") or text.count("\r"))
                # Arrow drops one such mark from the start of whatever it is given.
                text = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) + text
                try:
                    body, notes = body_of(text, line, self.plan._replace(top="", above=above))
                except (csv.Error, pa.ArrowInvalid) as error:
                    raise DataError(TOO_LONG) from error
                body.index, n_rows = body.index + n_rows, n_rows + len(body)
                yield body, notes, raw.tell() / n_bytes

    def _texts(self, file: IO[str]) -> Iterator[str]:
        """Where pieces end is worked out in the first pass, and remembered."""
        text = _read(file, len(self.plan.top) + 1).removeprefix(BYTE_ORDER_MARK)
        text, number = text[len(self.plan.top) :], 0
        while more := _read(file, self.size):
            text += more
            if number == len(self._lengths):
                self._lengths.append(_whole_rows(text, re.escape(self.plan.delimiter)))
            if length := self._lengths[number]:
                yield text[:length]
            text, number = text[length:], number + 1
            if len(text) > LONGEST_ROW:
                raise DataError(TOO_LONG)
        if text:
            yield text

    def _telling_rows(self) -> pd.DataFrame:
        """The first and last rows, the first that begin with #, and one to fill each column."""
        kept: list[pd.DataFrame] = []
        last = tail = None
        n_marked, unfilled = 0, set(range(self.plan.width))
        for body, _, _ in self._bodies():
            rows = [np.flatnonzero(body.index < HEAD_ROWS)]
            rows.append(np.flatnonzero(_is_marked(body[0]))[: SAMPLE_ROWS - n_marked])
            n_marked += len(rows[-1])
            for column in sorted(unfilled):
                for cells in (body[column], body[column].str.strip(",")):
                    rows.append(np.flatnonzero(is_filled(cells))[:1])
                unfilled -= {column} if len(rows[-1]) else set()
            if len(picked := np.unique(np.concatenate(rows))):
                kept.append(body.iloc[picked])

            # A footer is known partly by the blank row above it.
            body = body if last is None else pd.concat([last, body])
            ends = np.delete(np.arange(len(body)), blank_rows(body))[-HEAD_ROWS:]
            ends = body.iloc[np.union1d(ends, (ends - 1).clip(0))]
            tail = (ends if tail is None else _merged(tail, ends)).iloc[-2 * HEAD_ROWS :]
            last = body.iloc[[-1]]
        return _merged(*kept, tail)

    def _rows_like_footers(self, kept: pd.Index) -> Iterator[pd.DataFrame]:
        """A last row that begins with "Total" is data after all, if another has that word too."""
        dropped = self.witnesses[self.witnesses.index > kept.max()].fillna("")
        rows = [[cell.strip() for cell in row] for row in dropped.to_numpy().tolist()]
        firsts = [next(pair for pair in enumerate(row) if pair[1]) for row in rows if any(row)]
        wanted = set(firsts[-2 * MOST_TITLE_ROWS :])
        for body, _, _ in self._bodies():
            for column, cell in sorted(wanted):
                if len(found := body[body[column].str.strip() == cell]):
                    wanted.remove((column, cell))
                    yield found.iloc[:2].copy()


def _is_marked(cells: pd.Series) -> np.ndarray:
    return (cells.str.startswith("#") & ~cells.isin(MISSING_NUMBERS)).to_numpy(bool)


def _merged(*frames: pd.DataFrame) -> pd.DataFrame:
    rows = pd.concat(frames)
    return rows.iloc[np.unique(rows.index, return_index=True)[1]]


def _whole_rows(text: str, delimiters: str, how_many: str = "*") -> int:
    """The length of the rows that end within `text`. A quote counts only at a cell's start."""
    if how_many == "*" and '"' not in text:
        return max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
    cell = rf'(?:"[^"]*+(?:""[^"]*+)*+"|(?!"))[^{delimiters}\r\n]*+'
    row = rf'(?:[^"\r\n]*+(?!")|{cell}(?:[{delimiters}]{cell})*+)(?:\r?\n|\r(?!\Z))'
    found = re.match(rf"(?:{row}){how_many}+", text)
    return found.end() if found else 0


def _read(file: IO[str], n_characters: int) -> str:
    """Without the zeros that pad some exports, and empty only at the end of the file."""
    text = ""
    while len(text) < n_characters and (more := file.read(n_characters - len(text))):
        text += more.replace("\0", "")
    return text


@contextmanager
def _text(path: Path, encoding: str) -> Iterator[tuple[IO[str], IO[bytes]]]:
    with opened(path) as (content, raw):
        try:
            file = io.TextIOWrapper(content, encoding, newline="")
        except LookupError as error:
            raise not_text_in(encoding) from error
        try:
            yield file, raw
        except UnicodeError as error:
            raise not_text_in(encoding) from error


def _encoding(path: Path, earlier: str | None) -> str:
    """By the start of the file, and the first part after it that is not ASCII, or not UTF-8."""
    with opened(path) as (file, _):
        head, accented = file.read(MEGABYTE), b""
        if b"\0" in head[:1000]:  # Two or four bytes to a letter.
            return likeliest_encoding(head, earlier)
        head += file.readline(LONGEST_ROW)
        while part := file.read(MEGABYTE) + file.readline(LONGEST_ROW):
            if not part.isascii() and not _is_utf8(part):
                return likeliest_encoding(head + part, earlier)
            accented = accented or (b"" if part.isascii() else part)
    return likeliest_encoding(head + accented, earlier)


def _is_utf8(part: bytes) -> bool:
    try:
        part.decode()
    except UnicodeDecodeError as error:
        return error.start >= len(part) - 3 and len(part) > LONGEST_ROW  # Cut within a letter.
    return True
