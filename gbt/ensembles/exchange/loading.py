"""Telling what a model is, and handing it to its reader. Nothing is ever unpickled."""

import io
import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.files.sizes import MEGABYTE
from gbt.ensembles.exchange.archive import Archive
from gbt.ensembles.exchange.checks import (
    check_bytes,
    check_parts,
    check_size,
    checked,
    reading,
    refusal,
)
from gbt.ensembles.exchange.model import TreeModel
from gbt.ensembles.exchange.model_part import model_in
from gbt.ensembles.exchange.readers import catboost, lightgbm, scikit_learn, xgboost

FORMATS = "XGBoost's JSON or UBJSON, LightGBM's text, CatBoost's JSON, or .gbt"
#: By a class's package, and a method that its models have.
READERS = {
    ("xgboost", "save_model"): xgboost.from_fitted,
    ("lightgbm", "predict"): lightgbm.from_fitted,
    ("catboost", "save_model"): catboost.from_fitted,
}
#: XGBoost writes nine, and a few more if the node lists categories.
NUMBERS_PER_NODE = 12
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def load_model(source: Any) -> TreeModel:
    """A model from a path, from a file's bytes, or from a fitted model of any library.

    DataError says why, if the model is damaged, over a limit, or cannot be reproduced exactly.
    """
    if isinstance(source, TreeModel):
        return source
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            return _from_file(file)
    if isinstance(source, bytes | bytearray | memoryview):
        return _from_file(io.BytesIO(source))
    return _from_fitted(source)


def _from_file(file: IO[bytes]) -> TreeModel:
    is_zip, size = file.read(2) == b"PK", file.seek(0, os.SEEK_END)
    file.seek(0)
    if is_zip:  # It may hold a table as well, which does not count.
        return model_in(Archive(file))
    check_bytes(size)
    data = file.read(min(size, limits.MAX_MODEL_MB * MEGABYTE)).removeprefix(BYTE_ORDER_MARK)
    if re.match(rb"tree\r?\n", data):
        with reading("LightGBM model"):
            return checked(lightgbm.from_text(data.decode()))
    if re.match(rb"\{[iUIlL]", data):
        with reading("XGBoost model"):
            return checked(xgboost.from_ubjson(data))
    if re.match(rb"\s*\{", data):
        with reading("JSON file"):
            return checked(_from_json(data))
    if re.match(rb"\x80[\x02-\x05]", data):
        raise DataError(
            "The file is a pickle, which gbt never opens, because a pickle can run any code. If "
            "you trust it, unpickle it in Python and pass the model to gbt.save_model."
        )
    raise DataError(f"The file is not a model that gbt reads: {FORMATS}.")


def _from_json(data: bytes) -> TreeModel:
    check_parts(data.count(b"{") + data.count(b"[") + data.count(b'"') // 2)
    check_size(0, data.count(b",") // NUMBERS_PER_NODE, 1)
    document = json.loads(data, object_pairs_hook=_without_repeats)
    if "learner" in document:
        return xgboost.from_json(data, document)
    if "features_info" in document:
        return catboost.from_json(document)
    raise DataError("The file is JSON, but not a model as XGBoost's save_model writes one.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a key given twice we would check one value, and treelite would read both."""
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("A key appears twice.")
    return members


def _from_fitted(model: Any) -> TreeModel:
    name = type(model).__name__
    if isinstance(model, scikit_learn.ESTIMATORS):
        _check_fitted(model)
        return scikit_learn.from_fitted(model)
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for (package, method), read in READERS.items():
        if package in packages and hasattr(model, method):
            _check_fitted(model)
            return _with_own_classes(checked(read(model)), model)
    raise refusal(
        f"a {name}",
        "It takes a path, a file's bytes, or a fitted tree, forest or booster. Of a pipeline or a "
        "search, pass the model inside it.",
    )


def _check_fitted(model: Any) -> None:
    try:
        if hasattr(model, "is_fitted"):  # CatBoost's way.
            is_fitted = model.is_fitted()
        else:
            is_fitted = not hasattr(model, "fit") or check_is_fitted(model) is None
    except NotFittedError:
        is_fitted = False
    if not is_fitted:
        raise DataError(f"The {type(model).__name__} has not been fitted.")


def _with_own_classes(loaded: TreeModel, estimator: Any) -> TreeModel:
    """An estimator knows the labels that its file leaves out."""
    if loaded.classes is None or not hasattr(estimator, "fit"):
        return loaded
    if not hasattr(estimator, "classes_"):
        raise refusal(
            f"a regressor with the objective {loaded.source.objective}",
            "Pass its booster, which is read as a model of two classes.",
        )
    if len(classes := np.asarray(estimator.classes_)) == 1:
        raise refusal("a model of only one class")
    return replace(loaded, classes=classes) if len(classes) == len(loaded.classes) else loaded
