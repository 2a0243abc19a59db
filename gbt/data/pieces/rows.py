"""The pieces of a second table, as the first table's features."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from gbt.data.errors import AmbiguityError, DataError
from gbt.data.files.columnar import parquet_pieces
from gbt.data.files.layout import Cells
from gbt.data.files.refusals import check_signature
from gbt.data.files.sizes import CELL_BYTES, MEGABYTE
from gbt.data.files.workbooks import WORKBOOKS
from gbt.data.new_rows import Extent, NewRows, Votes, cells_like, matching_names, new_rows
from gbt.data.notes import Note
from gbt.data.phrases import quoted
from gbt.data.pieces.spellings import Spellings
from gbt.data.pieces.tally import Tally
from gbt.data.pieces.text import TextPieces, opened
from gbt.data.schema import ReadOptions, Schema
from gbt.data.table import named

PIECE_BYTES = 4 * MEGABYTE
#: Gives the pieces afresh, each with the share of the file that has then been read.
type Pieces = Callable[[], Iterable[tuple[Cells, float]]]
#: Is told what is being done, and what share of that is done.
type Progress = Callable[[str, float], object]


@dataclass
class SecondTable:
    """Iterate over it for each piece's cells and features. `notes` are then those of them all."""

    first: Schema
    learned: Mapping[str, Extent]
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    progress: Progress = lambda doing, share: None
    piece_bytes: int = PIECE_BYTES
    notes: list[Note] = field(default_factory=list)

    def __iter__(self) -> Iterator[tuple[pd.DataFrame, NewRows]]:
        if (opening := self._opening()) is None:
            cells = cells_like(self.first, self.path, self.options)
            rows = new_rows(self.first, self.learned, cells, {})
            self.notes = rows.notes
            yield cells.frame, rows
            return
        try:
            yield from self._in_pieces(*opening)
        except AmbiguityError as error:  # Its row is counted among the witnesses, not in the file.
            raise AmbiguityError(
                re.sub(r" row [\d,]+ of", "", error.doubt), error.option
            ) from error

    def _opening(self) -> tuple[Pieces, list[Note]] | None:
        """The pieces, and the notes that come with each. None for a file that is read whole."""
        if not self.path.is_file():
            return None
        with opened(self.path) as (content, raw):
            start = content.read(min(self.piece_bytes, MEGABYTE) + 1)
            is_short, is_packed = not content.read(1), content is not raw
        if start.startswith(b"PAR1\x15") and not is_packed:
            return partial(parquet_pieces, self.path, self.piece_bytes // CELL_BYTES), []
        if is_short or start.startswith((*WORKBOOKS, b"PK", b"PAR1\x15", b"ARROW1")):
            return None
        check_signature(start)
        self.progress("Looking through the file", 0)
        text = TextPieces.of(self.path, self.piece_bytes, self.first, self.options)
        return (text.__iter__, text.notes) if text else None

    def _in_pieces(
        self, pieces: Pieces, usual: list[Note]
    ) -> Iterator[tuple[pd.DataFrame, NewRows]]:
        def each(doing: str) -> Iterator[Cells]:
            for cells, share in pieces():
                if len(cells.frame):
                    # One row is enough for the names, and is within any limit on rows.
                    top = named(cells._replace(frame=cells.frame.head(1)))
                    frame = cells.frame.set_axis(top.frame.columns, axis=1).reset_index(drop=True)
                    yield Cells(frame, top.notes, self._told(cells.found))
                else:
                    tally.count(cells.notes)
                self.progress(doing, share)

        tally, spellings, found = Tally(usual), Spellings(self.first), None
        for cells in each("Looking through the file"):
            names, found = matching_names(self.first, list(cells.frame)), cells.found
            spellings.add(cells.frame.set_axis(names, axis=1)[self.first.used])
        if found is None:
            raise DataError("The table has no rows: choose one with data in it.")
        witnesses = spellings.witnesses
        alone = new_rows(self.first, self.learned, Cells(witnesses, [], found), {})
        read = partial(new_rows, self.first, self.learned, units={}, witnesses=witnesses)

        votes = dict.fromkeys(alone.votes, Votes(0, 0, 0, 0))
        for cells in each("Weighing the percentages") if votes else ():
            for name, more in read(cells).votes.items():
                votes[name] = Votes(*map(sum, zip(votes.get(name, more), more, strict=True)))

        tally = Tally(usual, alone.notes)
        for cells in each("Predicting"):
            rows = read(cells, all_votes=votes)
            for name, column in rows.columns.items():
                if name in spellings.columns and column != alone.columns[name]:
                    raise DataError(
                        f"{quoted(name)} is written in ways that cannot be told apart in so long "
                        "a file: write all of its values alike."
                    )
            tally.count(rows.notes, len(cells.frame))
            yield cells.frame, rows
        self.notes = tally.notes()

    def _told(self, found: ReadOptions) -> ReadOptions:
        return ReadOptions(**self.options.keywords() | found.keywords())
