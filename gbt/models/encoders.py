"""Tables turned into the numbers that scikit-learn's models need. Encoders are fitted per fold."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, RobustScaler

#: Rarer categories than a column's most common ones share one indicator.
MOST_INDICATORS = 50
MOST_INDICATORS_IN_ALL = 2000
#: scikit-learn's trees hold values, and their sum, as float32.
LARGEST_VALUE = 1e30


def _is_category(features: pd.DataFrame) -> np.ndarray:
    return np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in features.dtypes], bool)


def _as_numbers(features: pd.DataFrame) -> np.ndarray:
    if not _is_category(features).any():
        return features.to_numpy(float)
    columns = (column.array for _, column in features.items())
    return np.array([getattr(column, "codes", column) for column in columns], float).T


def _clipped(numbers: np.ndarray) -> np.ndarray:
    return numbers.clip(-LARGEST_VALUE, LARGEST_VALUE)


def unchanged(features: pd.DataFrame) -> Any:
    return FunctionTransformer()


def category_codes(features: pd.DataFrame) -> Any:
    """For trees, which can cut any category out of a column of codes, and accept NaN.

    They take values within 1e-7 as equal, so even they need columns brought to a usual scale.
    """
    scaler = RobustScaler(quantile_range=(5, 95))
    return make_pipeline(FunctionTransformer(_as_numbers), scaler, FunctionTransformer(_clipped))


def filled_codes(features: pd.DataFrame) -> Any:
    """For scikit-learn's exact booster, which takes neither categories nor gaps."""
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return make_pipeline(category_codes(features), imputer)


def numbered(features: pd.DataFrame) -> Any:
    """For other libraries' boosters: no names that they could refuse, and no gap in a category."""
    sizes = {
        place: len(dtype.categories)
        for place, dtype in enumerate(features.dtypes)
        if dtype == "category"
    }

    def as_table(numbers: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(numbers)
        for place, size in sizes.items():
            table[place] = pd.Categorical(table[place].astype(int) + 1, range(size + 1))
        return table.add_prefix("x")

    return make_pipeline(
        FunctionTransformer(_as_numbers), _ScaledNumbers(list(sizes)), FunctionTransformer(as_table)
    )


def standardised(features: pd.DataFrame) -> Any:
    return Standardised()


def unit_square_spread(features: pd.DataFrame) -> Any:
    """Standardised, then spread like the unit square, so one gamma suits any number of columns."""
    return make_pipeline(standardised(features), TotalVariance(2 / 12))


class Standardised(TransformerMixin, BaseEstimator):
    """Numbers scaled, with the median in their gaps. Then indicators of gaps and of categories.

    scikit-learn's parts do the same, but on a small table take longer than the model's fit.
    """

    def fit(self, features: pd.DataFrame, y: object = None) -> Self:
        self.is_category_ = _is_category(features)
        numbers, codes = self._parts(features)
        gaps = np.isnan(numbers)
        numbers[:, gaps.all(axis=0)] = 0
        self.has_gaps_, self.mean_ = gaps.any(axis=0), np.nanmean(numbers, axis=0)
        spread, rounding = np.nanstd(numbers, axis=0), len(numbers) * np.spacing(abs(self.mean_))
        self.scale_ = np.where(spread > rounding, spread, 1.0)
        self.median_ = np.nanmedian(numbers, axis=0) if numbers.size else self.mean_
        most = min(MOST_INDICATORS, max(MOST_INDICATORS_IN_ALL // max(codes.shape[1], 1), 3))
        #: For each column, the codes that have an indicator, and whether the rest share one.
        self.indicated_ = []
        for column in codes.T:
            seen, counts = np.unique(column, return_counts=True)
            commonest = np.sort(seen[np.argsort(counts, kind="stable")[1 - most :]])
            self.indicated_.append((commonest, len(seen) >= most))
        return self

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        numbers, codes = self._parts(features)
        gaps = np.isnan(numbers)
        scaled = (np.where(gaps, self.median_, numbers) - self.mean_) / self.scale_
        blocks = [scaled, gaps[:, self.has_gaps_]]
        for column, (commonest, has_rest) in zip(codes.T, self.indicated_, strict=True):
            blocks.append(matches := column[:, None] == commonest)
            if has_rest:
                blocks.append(~matches.any(axis=1, keepdims=True))
        return np.hstack(blocks, dtype=float)

    def _parts(self, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        cells = _as_numbers(features)
        return cells[:, ~self.is_category_], cells[:, self.is_category_]


class TotalVariance(TransformerMixin, BaseEstimator):
    def __init__(self, variance: float) -> None:
        self.variance = variance

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        self.factor_ = np.sqrt(self.variance / (X.var(axis=0).sum() or 1.0))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X * self.factor_


class _ScaledNumbers(RobustScaler):
    """Brings all but the `kept` columns to a scale that float32 can hold."""

    def __init__(self, kept: list[int]) -> None:
        super().__init__(quantile_range=(5, 95))
        self.kept = kept

    def transform(self, X: np.ndarray) -> np.ndarray:
        scaled = _clipped(super().transform(X))
        scaled[:, self.kept] = X[:, self.kept]
        return scaled
