"""Any DataFrame, brought to the few types that the rest of the code knows."""

import numpy as np
import pandas as pd


def numbered_names(count: int) -> list[str]:
    return [f"column {position + 1}" for position in range(count)]


def unique_names(names: list[str]) -> list[str]:
    return [name if name not in names[:i] else f"{name} ({i + 1})" for i, name in enumerate(names)]


def as_kind(column: pd.Series, kind: str) -> pd.Series:
    return pd.to_numeric(column, errors="coerce") if kind == "number" else column


def tidy(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    table = table.set_axis(unique_names([str(name) for name in table]), axis=1)
    return table.replace([np.inf, -np.inf], np.nan).reset_index(drop=True), []
