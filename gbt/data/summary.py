"""What was understood of each column, for the visitor to check."""

from collections.abc import Iterable

import pandas as pd

from gbt.data.cells.columns import side_by_side
from gbt.data.cells.units import AMOUNTS
from gbt.data.phrases import counted, joined
from gbt.data.prepared import Prepared

#: How notes begin, from what was lost to what was changed. The rest only say how cells were read.
WEIGHTIEST = (
    "Held out",
    "Left out “",
    "Left out",
    "Treated as missing",
    "Kept",
    "Respelled",
    "Turned",
)


def _kind(column: pd.Series) -> str:
    return {"i": "number", "f": "number", "M": "date"}.get(column.dtype.kind, "text")


def _values(column: pd.Series) -> str:
    if column.count() == 0:
        return ""
    if column.dtype.kind == "M":
        return f"{column.min().date()} to {column.max().date()}"
    if column.dtype.kind in "if":
        style = ",.10g" if column.max() >= 10_000 else ".10g"  # A year takes no comma.
        return f"{column.min():{style}} to {column.max():{style}}"
    counts = column.value_counts()
    commonest = ", ".join(str(label)[:30] for label in counts.index[:4])
    return commonest + (f" and {len(counts) - 4:,} more" if len(counts) > 4 else "")


def describe_columns(table: pd.DataFrame) -> pd.DataFrame:
    values = side_by_side(lambda name: _values(table[name]), table.columns)
    rows = [(name, _kind(x), len(x) - x.count(), values[name]) for name, x in table.items()]
    return pd.DataFrame(rows, columns=["Column", "Type", "Missing", "Values"])


def plain_dates(table: pd.DataFrame) -> list[str]:
    """The columns of dates with no time of day."""
    dates = table.select_dtypes("datetime")
    return [str(name) for name, column in dates.items() if column.dt.normalize().equals(column)]


def overview(prepared: Prepared) -> str:
    """In Markdown, so with none of the table's own words."""
    dataset = prepared.dataset
    rows, columns = counted(len(dataset), "row"), counted(len(prepared.features), "column")
    aim = "an amount" if dataset.is_regression else f"one of {len(dataset.classes)} classes"
    gaps = sum(dataset.features[feature.name].hasnans for feature in prepared.features)
    missing = f" Values are missing in {counted(gaps, 'column')}." if gaps else ""
    return f"**{rows}** and **{columns}** to predict {aim}.{missing}"


def notes_by_weight(notes: Iterable[str]) -> list[str]:
    """The weightiest first, with one note for all the columns that share a unit."""
    others, units = [], dict[str, list[str]]()
    for note in notes:
        if read := AMOUNTS.fullmatch(note):
            units.setdefault(read[2], []).append(read[1])
        else:
            others.append(note)
    others.sort(key=lambda note: [*map(note.startswith, WEIGHTIEST), True].index(True))
    return others + [f"Read {joined(names)} as amounts in {unit}." for unit, names in units.items()]


def with_uses(columns: pd.DataFrame, prepared: Prepared) -> pd.DataFrame:
    uses = {
        **{name: f"left out ({why})" for name, why in prepared.left_out.items()},
        **dict.fromkeys(prepared.giveaways, "gives the target away"),
        prepared.dataset.target_name: "target",
    }
    described = columns.assign(Use=[uses.get(name, "feature") for name in columns["Column"]])
    return described[["Column", "Use", "Type", "Missing", "Values"]]
