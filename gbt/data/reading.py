"""From a file to a typed DataFrame."""

import io
from pathlib import Path

import pandas as pd


def read_table(source: str | Path | bytes, *, separator: str | None = None) -> pd.DataFrame:
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    return pd.read_csv(file, sep=separator, engine="python")
