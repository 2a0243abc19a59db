"""What was understood of each column, for the visitor to check."""

import pandas as pd

from gbt.data.preparing import Prepared


def _kind(column: pd.Series) -> str:
    return {"i": "number", "f": "number", "M": "date"}.get(column.dtype.kind, "text")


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


def describe_columns(table: pd.DataFrame) -> pd.DataFrame:
    rows = [(name, _kind(x), len(x) - x.count(), _values(x)) for name, x in table.items()]
    return pd.DataFrame(rows, columns=["Column", "Type", "Missing", "Values"])


def with_uses(columns: pd.DataFrame, prepared: Prepared) -> pd.DataFrame:
    uses = {
        **{name: f"left out ({why})" for name, why in prepared.left_out.items()},
        **dict.fromkeys(prepared.giveaways, "gives the target away"),
        prepared.dataset.target_name: "target",
    }
    described = columns.assign(Use=[uses.get(name, "feature") for name in columns["Column"]])
    return described[["Column", "Use", "Type", "Missing", "Values"]]
