"""Tables as the kernels read them: floats, with categories as numbers and NaN for missing."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array

MAX_CATEGORIES = 255
Categories = list[pd.Index | None]


class Sample(NamedTuple):
    X: np.ndarray
    #: Numbers, or each class's position in `classes_`.
    target: np.ndarray
    weights: np.ndarray

    def with_rows(self, rows: np.ndarray) -> "Sample":
        return Sample(self.X[rows], self.target[rows], self.weights[rows])


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.broadcast_to(1.0, n_rows)
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but y has {(n_rows,)}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("Each sample weight must be finite and not negative, and not all zero.")
    return weights


def _is_categorical(column: pd.Series) -> bool:
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in ("string", "mixed", "mixed-integer")
    return isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_string_dtype(column)


def find_categories(X: Any) -> Categories:
    """For each column of a DataFrame, its most frequent categories, or None if it is numeric."""
    if not isinstance(X, pd.DataFrame):
        return []
    return [_frequent(column) if _is_categorical(column) else None for _, column in X.items()]


def _frequent(column: pd.Series) -> pd.Index:
    column = column.astype("category").array
    counts = np.bincount(column.codes + np.intp(1), minlength=len(column.categories) + 1)[1:]
    kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_CATEGORIES])
    return column.categories[kept[counts[kept] > 0]]


def _column_as_numbers(column: pd.Series, categories: pd.Index | None) -> np.ndarray:
    if categories is not None:
        coded = column.astype("category").array
        positions = np.append(categories.get_indexer(coded.categories), -1)
        return np.where(positions < 0, np.nan, positions)[coded.codes]
    if column.dtype.kind in "mMc":
        raise ValueError(f"Column {column.name!r} holds {column.dtype}; turn it into numbers.")
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} should hold numbers: {error}") from error


def as_numbers(X: Any, categories: Categories) -> np.ndarray:
    """A category that is not in `categories` becomes missing."""
    has_categories = any(known is not None for known in categories)
    if has_categories or isinstance(X, pd.DataFrame):
        table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        X = np.empty(table.shape, order="F")
        for feature, (_, column) in enumerate(table.items()):
            known = categories[feature] if feature < len(categories) else None
            X[:, feature] = _column_as_numbers(column, known)
    if not _is_plain_table(X):
        X = check_array(X, dtype=(np.float64, np.float32), ensure_all_finite=False, input_name="X")
    if np.isinf(np.fmax.reduce(X, axis=None)) or np.isinf(np.fmin.reduce(X, axis=None)):
        raise ValueError("X contains infinity. Use NaN for missing values.")
    return X


def _is_plain_table(X: Any) -> bool:
    """Such input can skip `check_array`, which takes as long as a small fit."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype == np.float64
