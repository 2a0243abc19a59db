"""What was understood of a table, in words for the visitor to check."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from gbt.data.cells.surveys import side_by_side
from gbt.data.notes import Note, Severity, sentences
from gbt.data.phrases import counted
from gbt.data.preparing import Prepared
from gbt.ui.widgets import literal


class Summary(NamedTuple):
    n_missing: int
    values: str


def summaries(frame: pd.DataFrame) -> dict[str, Summary]:
    return side_by_side(lambda n: Summary(frame[n].isna().sum(), _values(frame[n])), frame.columns)


def _values(column: pd.Series) -> str:
    if column.count() == 0:
        return ""
    if column.dtype.kind == "M":
        return f"{column.min().date()} to {column.max().date()}"
    if column.dtype.kind in "iuf":
        style = ".15g" if column.dtype.kind == "f" else "d"
        style = "," * int(10_000 <= column.max() < 1e12) + style  # Not in a year, or a long id.
        return f"{column.min():{style}} to {column.max():{style}}"
    counts = column.value_counts()
    commonest = ", ".join(str(label)[:30] for label in counts.index[:4])
    return commonest + (f" and {len(counts) - 4:,} more" if len(counts) > 4 else "")


def overview(prepared: Prepared) -> str:
    """In Markdown, so with none of the table's own words."""
    dataset, used = prepared.dataset, prepared.schema.used
    rows, columns = counted(len(dataset), "row"), counted(len(used), "column")
    aim = "an amount" if dataset.is_regression else f"one of {len(dataset.classes)} classes"
    gaps = sum(dataset.features[name].hasnans for name in used)
    missing = f" Values are missing in {counted(gaps, 'column')}." if gaps else ""
    return f"**{rows}** and **{columns}** to predict {aim}.{missing}"


def doubts(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.severity is Severity.DOUBT]


def other_notes(notes: Sequence[Note]) -> str:
    """All but the doubts, in Markdown: a list of what was changed, and a paragraph of details."""
    changes, details = (
        map(literal, sentences(note for note in notes if note.severity is severity))
        for severity in (Severity.CHANGE, Severity.DETAIL)
    )
    return "\n\n".join(
        filter(None, ["\n".join(f"- {line}" for line in changes), " ".join(details)])
    )
