"""Tables that need no upload: our example, scikit-learn's, and the host's in GBT_DATA_DIR."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from gbt.data.files.archives import SUFFIXES
from gbt.data.gym import members
from gbt.data.reading import read_table

EXAMPLE = "gym"
BUNDLED = {
    EXAMPLE: "Gym members (made up)",
    "iris": "Iris flowers",
    "wine": "Wine cultivars",
    "breast_cancer": "Breast cancer",
    "digits": "Handwritten digits",
    "diabetes": "Diabetes progression",
}


def bundled_csv(name: str) -> bytes:
    if name == EXAMPLE:
        return members().to_csv(index=False).encode()
    from sklearn import datasets  # Only now, because importing it is slow.

    unscaled = {"scaled": False} if name == "diabetes" else {}
    bunch = getattr(datasets, f"load_{name}")(as_frame=True, **unscaled)
    if "target_names" in bunch:
        bunch.frame["target"] = bunch.target_names[bunch.target]
    return bunch.frame.to_csv(index=False).encode()


def bundled_table(name: str, **options: Any) -> pd.DataFrame:
    """One of BUNDLED, as `read_table` would give it."""
    return read_table(bundled_csv(name), **options)


def host_files() -> dict[str, Path]:
    """By name. Visitors pick from this, so no path of theirs is ever opened."""
    folder = os.environ.get("GBT_DATA_DIR")
    return {
        path.name: path
        for path in (sorted(Path(folder).glob("[!.~]*")) if folder else ())
        if path.suffix.lower() in SUFFIXES and path.is_file()
    }


def ready_made() -> dict[str, str]:
    """The title of each table, by its name in links."""
    return {name: name for name in host_files()} | BUNDLED
