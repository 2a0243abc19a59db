"""Tables that need no upload: our example, scikit-learn's, and the host's in GBT_DATA_DIR."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from gbt.data.files.archives import SUFFIXES
from gbt.data.gym import members
from gbt.data.reading import read_table

#: The variable that offers one file without the rest of its folder, as `gbt table.csv` does.
DATA_FILE = "GBT_DATA_FILE"
#: In lower case. Notepad adds the second ending unseen.
CHALLENGE_FILES = ("challenges.toml", "challenges.toml.txt")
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


def _host_folder() -> list[Path]:
    folder = os.environ.get("GBT_DATA_DIR")
    return sorted(Path(folder).glob("[!.~]*")) if folder else []


def host_challenge_file() -> Path | None:
    return next((path for path in _host_folder() if path.name.lower() in CHALLENGE_FILES), None)


def host_files() -> dict[str, Path]:
    """By name. Visitors pick from this, so no path of theirs is ever opened."""
    file = os.environ.get(DATA_FILE)
    paths = [path for path in _host_folder() if path.name.lower() not in CHALLENGE_FILES]
    paths = [path for path in paths if path.suffix.lower() in (*SUFFIXES, ".gbt")]
    return {path.name: path for path in [*paths, *([Path(file)] if file else [])] if path.is_file()}


def ready_made() -> dict[str, str]:
    """The title of each table, by its name in links."""
    return {name: name for name in host_files()} | BUNDLED
