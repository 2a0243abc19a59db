"""Tables as the kernels read them: floats, with categories as numbers and NaN for missing."""

import warnings
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn.utils import check_array

from gbt.booster.columns import categories_of, column_as_numbers

#: Of the heaviest weight, the least that the sums of kernels/sums.py can be trusted to hold.
LIGHTEST = 1e-12
Categories = list[pd.Index | None]


class Sample(NamedTuple):
    X: np.ndarray
    #: Numbers, or each class's position in `classes_`.
    target: np.ndarray
    weights: np.ndarray

    def with_rows(self, rows: np.ndarray) -> Sample:
        # Keeping the table's layout in memory spares a copy.
        X = self.X.T.take(rows, axis=1).T if self.X.flags.f_contiguous else self.X.take(rows, 0)
        return Sample(X, self.target.take(rows), self.weights[rows])

    def weighted_by_class(self, by_class: np.ndarray) -> Sample:
        weights = self.weights * by_class[self.target]
        if not (weights.any() and np.isfinite(weights).all()):
            raise ValueError("class_weight must leave the rows' weights finite, and not all zero.")
        return self._replace(weights=weights)


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.broadcast_to(1.0, n_rows)
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but y has {(n_rows,)}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("Each sample weight must be finite and not negative, and not all zero.")
    return weights


def relative_weights(weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights in units of a light row's, so that their scale cannot matter, and that unit."""
    light, usual = np.quantile(weights[weights > 0], [0.1, 0.5], method="lower")
    if usual / weights.max() < LIGHTEST:
        words = f"Most rows weigh under {LIGHTEST:g} of the heaviest, and may count for nothing."
        warnings.warn(words, stacklevel=3)
    unit = float(max(light, 1e-15 * weights.max()))
    # Without its last few bits 0.3 / 0.1 is 3, and a tie in a weighted median stays a tie.
    fractions, exponents = np.frexp(weights / unit)
    return np.ldexp(np.round(fractions * 2**44), exponents - 44), unit


def as_table(X: Any) -> Any:
    """A pandas DataFrame, if X is any library's table or an array with text. Otherwise X."""
    if isinstance(X, np.ndarray):
        has_text = X.dtype == object and X.ndim == 2 and _has_words(X)
        return pd.DataFrame(X) if has_text or X.dtype.kind in "mM" else X
    if isinstance(X, pd.DataFrame) or not nw.dependencies.is_into_dataframe(X):
        return X
    return nw.from_native(X, eager_only=True).to_pandas()


def _has_words(X: np.ndarray) -> bool:
    try:
        X.astype(float)
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)
    return False


def find_categories(X: Any) -> Categories:
    return [categories_of(column) for _, column in X.items()] if isinstance(X, pd.DataFrame) else []


def as_numbers(X: Any, categories: Categories) -> np.ndarray:
    has_categories = any(known is not None for known in categories)
    if has_categories or isinstance(X, pd.DataFrame):
        table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        X = np.empty(table.shape, order="F")
        for feature, (_, column) in enumerate(table.items()):
            known = categories[feature] if feature < len(categories) else None
            X[:, feature] = column_as_numbers(column, known)
    if not _is_plain_table(X):
        X = check_array(X, dtype=(np.float64, np.float32), ensure_all_finite=False, input_name="X")
    if np.isinf(np.fmax.reduce(X, axis=None)) or np.isinf(np.fmin.reduce(X, axis=None)):
        raise ValueError("X contains infinity. Use NaN for missing values.")
    return X


def _is_plain_table(X: Any) -> bool:
    """Such input can skip `check_array`, which takes as long as a small fit."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype == np.float64
