"""What was understood of each column, for the visitor to check."""

import pandas as pd

from gbt.data.preparing import Prepared


def _kind(column: pd.Series) -> str:
    return {"i": "whole number", "f": "number", "M": "date"}.get(column.dtype.kind, "category")


def _values(column: pd.Series) -> str:
    if column.count() == 0:
        return ""
    if column.dtype.kind == "M":
        return f"{column.min().date()} to {column.max().date()}"
    if column.dtype.kind in "if":
        return f"{column.min():,.10g} to {column.max():,.10g}"
    counts = column.value_counts()
    commonest = ", ".join(str(label)[:30] for label in counts.index[:4])
    return commonest + (f" and {len(counts) - 4:,} more" if len(counts) > 4 else "")


def _use(name: str, prepared: Prepared | None) -> str:
    if prepared is None:
        return ""
    if name in prepared.left_out:
        return f"left out ({prepared.left_out[name]})"
    if name in prepared.giveaways:
        return "gives the target away"
    return "target" if name == prepared.dataset.target_name else "feature"


def describe_columns(table: pd.DataFrame, prepared: Prepared | None) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (
                name,
                _kind(column),
                _use(name, prepared),
                len(column) - column.count(),
                _values(column),
            )
            for name, column in table.items()
        ],
        columns=["Column", "Type", "Use", "Missing", "Values"],
    )
