"""A model and its rows as a program hands them over. Nothing about the columns is guessed."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbt.booster.inputs import as_table
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.preparing import Prepared
from gbt.data.schema import Schema
from gbt.data.table import labels_of
from gbt.ensembles.exchange import TreeModel
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.imported import Marked, Trained, lay_over
from gbt.experiments.model.run import run_of

#: A name that no column of a user's has.
MARK = "\0trained"


def exhibit_of(model: TreeModel, X: Any, y: Any, held_out: Any = None) -> Exhibit:
    features = _features(model, X)
    model = replace(model, names=tuple(features))
    target, classes, target_name = _target(model, y, len(features))
    dataset = Dataset(f"{model.source.library} model", features, target, classes, target_name)
    frame, trained = _marked(held_out, len(features))
    prepared = Prepared(dataset, Schema(), (), np.arange(len(features)), {})
    matrix, ensemble, notes = lay_over(model, frame, prepared, trained)
    index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(0)
    # Unless it only counts the rows, the index names them.
    if not index.equals(pd.RangeIndex(len(index))):
        name = str(index.name or "index")
        frame = pd.DataFrame({name: index.to_flat_index()})
        prepared = replace(prepared, left_out={name: "identifier"})
    return Exhibit.of_table(matrix, run_of(matrix, ensemble), frame, prepared, notes=tuple(notes))


def _features(model: TreeModel, X: Any) -> pd.DataFrame:
    """As the model reads them, under the table's names, or else the model's, or else x1, x2..."""
    numbers, table = model.numbers(X), as_table(X)
    if not len(numbers):
        raise DataError("X has no rows.")
    is_named = isinstance(table, pd.DataFrame) and not isinstance(X, np.ndarray)
    names = [str(table.columns[at]) for at in model.columns_in(table.columns)] if is_named else []
    if len(set(names)) < numbers.shape[1]:
        names = list(model.names or (f"x{column + 1}" for column in range(numbers.shape[1])))
    features = pd.DataFrame(numbers, columns=names, dtype=float)
    for name, known in zip(names, model.categories, strict=True):
        if known is not None:
            features[name] = pd.Categorical.from_codes(features[name].fillna(-1).astype(int), known)
    return features


def _target(model: TreeModel, y: Any, n_rows: int) -> tuple[np.ndarray, tuple[str, ...], str]:
    if np.ndim(y) == 2 and np.shape(y)[1] == 1:
        y = pd.DataFrame(as_table(y)).iloc[:, 0]
    if np.ndim(y) != 1 or len(y) != n_rows:
        raise DataError(f"y must hold one value for each of the {n_rows:,} rows of X.")
    name, values = str(getattr(y, "name", None) or "y"), pd.Series(np.asarray(y))
    if values.isna().any():
        raise DataError("y has missing values: leave those rows out.")
    if model.classes is not None:
        labels = labels_of(values)
        return labels.codes.astype(int), tuple(labels.categories), name
    amounts = pd.to_numeric(values, errors="coerce").to_numpy(float)
    if not np.isfinite(amounts).all():
        raise DataError("The model predicts an amount, so y must hold finite numbers.")
    return amounts, (), name


def _marked(held_out: Any, n_rows: int) -> tuple[pd.DataFrame, Trained]:
    """A frame whose one column marks the training rows."""
    mask = np.asarray(False if held_out is None else held_out)
    if mask.dtype != bool or mask.shape not in ((), (n_rows,)):
        raise DataError(
            f"held_out must be None, True, False, or a boolean for each of the {n_rows:,} rows."
        )
    frame = pd.DataFrame({MARK: np.where(np.broadcast_to(mask, n_rows), "no", "yes")})
    if held_out is None:
        return frame, "unknown"
    return frame, "none" if mask.all() else Marked(MARK, "yes") if mask.any() else "all"
