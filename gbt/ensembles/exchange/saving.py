"""A model as a file, in the format that its suffix names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gbt.data.errors import DataError
from gbt.data.phrases import joined, quoted
from gbt.ensembles.exchange.archive import packed
from gbt.ensembles.exchange.loading import load_model
from gbt.ensembles.exchange.model import TreeModel
from gbt.ensembles.exchange.model_part import MODEL, as_part
from gbt.ensembles.exchange.writers.lightgbm import lightgbm_text
from gbt.ensembles.exchange.writers.onnx import onnx_bytes

WRITERS: dict[str, Callable[[TreeModel], bytes]] = {
    ".onnx": onnx_bytes,
    ".txt": lambda model: lightgbm_text(model).encode(),
    ".gbt": lambda model: packed({MODEL: as_part(model)}),
}


def model_bytes(model: Any, suffix: str) -> bytes:
    """What `save_model` would write to a file with this suffix."""
    if suffix.lower() not in WRITERS:
        choices = joined(list(WRITERS), "or")
        raise DataError(f"A model's file name ends in {choices}, not in {quoted(suffix)}.")
    return WRITERS[suffix.lower()](load_model(model))


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write anything that `load_model` takes as .onnx, .txt (LightGBM's format) or .gbt."""
    Path(path).write_bytes(model_bytes(model, Path(path).suffix))
