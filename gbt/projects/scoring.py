"""A project's predictions for a second table, written as CSV a piece at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from gbt.data.errors import DataError
from gbt.data.files.export import safe_csv
from gbt.data.phrases import quoted
from gbt.data.pieces.rows import SecondTable
from gbt.experiments.comparison.decision import USUAL_THRESHOLD
from gbt.experiments.comparison.predictions import prediction_columns, side_by_side
from gbt.projects.project import Project


def predicted_csv(project: Project, table: SecondTable) -> Iterator[tuple[bytes, int]]:
    """The table's own columns and then the predictions, with the number of rows in each piece."""
    if (model := project.model) is None:
        raise DataError("The project has no model: save it again once the booster is fitted.")
    classes = [] if model.classes is None else [str(label) for label in model.classes]
    threshold = USUAL_THRESHOLD if project.threshold is None else project.threshold
    for number, (cells, rows) in enumerate(table):
        predicted = (model.predict_proba if classes else model.predict)(rows.features)
        columns = prediction_columns(str(project.schema.target), predicted, classes, threshold)
        # A file with semicolons goes back to a spreadsheet that expects them.
        decimal = rows.reading.decimal or project.schema.reading.decimal or "."
        marks = (";", decimal) if rows.reading.separator == ";" else (",", ".")
        joined = side_by_side(_with_dates_as_text(cells), columns)
        yield safe_csv(joined, *marks, header=number == 0), len(cells)


def _with_dates_as_text(cells: pd.DataFrame) -> pd.DataFrame:
    """pandas would pick a format for each piece, by whether all of its times are at midnight."""
    cells = cells.copy(deep=False)
    for name in (name for name, kind in cells.dtypes.items() if kind.kind == "M"):
        text = pa.array(cells[name]).cast(pa.string()).to_pandas()
        cells[name] = text.str.replace(r"( 00:00:00)?(\.0+)?$", "", regex=True)
    return cells


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    if path.exists() and not path.is_file() and not path.is_dir():  # A pipe or a device.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    if path.is_dir() or not path.parent.is_dir():
        raise DataError(f"{quoted(path.name)} is a folder, or is in one that does not exist.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
