"""Tables turned into the numbers that scikit-learn's models need. Encoders are fitted per fold."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, RobustScaler, StandardScaler

#: Rarer categories than a column's most common ones share one indicator.
MOST_INDICATORS = 50
MOST_INDICATORS_IN_ALL = 2000
#: scikit-learn's trees hold values, and their sum, as float32.
LARGEST_VALUE = 1e30


def _as_numbers(features: pd.DataFrame) -> np.ndarray:
    numbers = features.copy(deep=False)
    for name, column in features.select_dtypes("category").items():
        numbers[name] = column.cat.codes
    return numbers.to_numpy(float)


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
    """Numbers imputed and scaled, and an indicator for each category."""
    is_category = (features.dtypes == "category").to_numpy()
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    most = min(MOST_INDICATORS, max(MOST_INDICATORS_IN_ALL // max(is_category.sum(), 1), 3))
    indicators = OneHotEncoder(
        max_categories=most, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    columns = make_column_transformer(
        (make_pipeline(StandardScaler(), imputer), ~is_category), (indicators, is_category)
    )
    return make_pipeline(FunctionTransformer(_as_numbers), columns)


def unit_square_spread(features: pd.DataFrame) -> Any:
    """Standardised, then spread like the unit square, so one gamma suits any number of columns."""
    return make_pipeline(standardised(features), TotalVariance(2 / 12))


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
