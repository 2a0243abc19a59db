"""XGBoost, LightGBM and CatBoost as rivals. None is needed, or imported until it is fitted."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.models.recipes import Parameters, own_recipes


@dataclass(frozen=True)
class Library:
    title: str
    module: str
    #: What the names of its estimators begin with.
    prefix: str
    #: One of our recipes -> the nearest that it has, under its own names.
    translated: Callable[[Parameters], Parameters]
    #: The table -> what it needs to run quietly on one thread, and to know the categories.
    housekeeping: Callable[[pd.DataFrame], Parameters]
    #: A number of trees -> the argument that makes it predict with no more.
    up_to: Callable[[int], Parameters]

    def recipes(self, data: Dataset) -> list[Parameters]:
        return [self.translated(recipe) for recipe in own_recipes(data)]

    def make(self, data: Dataset, seed: int, **parameters: Any) -> LibraryRegressor:
        kind = LibraryRegressor if data.is_regression else LibraryClassifier
        return kind(self, parameters | {"random_state": seed % 2**31})


class LibraryRegressor:
    suffix = "Regressor"

    def __init__(self, library: Library, parameters: Parameters) -> None:
        self.library, self.parameters = library, parameters
        self.n_estimators = parameters["n_estimators"]

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        # They hold targets as float32, which would blur large ones.
        self.centre, self.spread = y.mean(), y.std() or 1.0
        return self._fit(X, (y - self.centre) / self.spread)

    def _fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        library = self.library
        try:
            kind = getattr(importlib.import_module(library.module), library.prefix + self.suffix)
            self.fitted = kind(**self.parameters, **library.housekeeping(X)).fit(X, y)
        except Exception as error:  # Each library has errors of its own, even on import.
            reason = str(error).strip().partition("\n")[0]
            raise DataError(f"{library.title} failed; compare without it. {reason}") from error
        return self

    def predict(self, X: pd.DataFrame, **options: Any) -> np.ndarray:
        return self.centre + self.spread * self.fitted.predict(X, **options).astype(float)

    def prefixes(self, X: pd.DataFrame, counts: Sequence[int]) -> Iterator[np.ndarray]:
        predict = getattr(self, "predict_proba", self.predict)
        return (predict(X, **self.library.up_to(count)) for count in counts)

    @property
    def feature_importances_(self) -> np.ndarray:
        gains = np.asarray(self.fitted.feature_importances_, float)
        return gains / (gains.sum() or 1.0)


class LibraryClassifier(LibraryRegressor):
    suffix = "Classifier"

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        # A fold may lack a class, and XGBoost allows no gap in their numbers.
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(X, codes)

    def predict_proba(self, X: pd.DataFrame, **options: Any) -> np.ndarray:
        return self.fitted.predict_proba(X, **options).astype(float)


def _for_xgboost(recipe: Parameters) -> Parameters:
    # It has no random thresholds; few columns for each split are the nearest thing.
    columns = 0.3 if recipe["splitter"] == "random" else recipe["max_features"]
    return {
        "max_depth": recipe["max_depth"],
        "min_child_weight": 0.1 * recipe["min_samples_leaf"],
        "reg_lambda": recipe["l2_regularization"],
        "subsample": recipe["subsample"],
        "colsample_bynode": columns,
        "max_bin": recipe["max_bins"],
    }


def _for_lightgbm(recipe: Parameters) -> Parameters:
    return {
        "extra_trees": recipe["splitter"] == "random",
        "max_depth": recipe["max_depth"],
        "num_leaves": 2 ** recipe["max_depth"],
        "min_child_samples": recipe["min_samples_leaf"],
        "reg_lambda": recipe["l2_regularization"],
        "subsample": recipe["subsample"],
        "subsample_freq": 1,
        "feature_fraction_bynode": recipe["max_features"],
        "max_bin": recipe["max_bins"],
    }


def _for_catboost(recipe: Parameters) -> Parameters:
    return {
        "random_strength": 5 if recipe["splitter"] == "random" else 1,
        "max_depth": recipe["max_depth"],
        "reg_lambda": max(recipe["l2_regularization"], 1.0),
        "max_bin": recipe["max_bins"] - 1,
    }


def _catboost_housekeeping(X: pd.DataFrame) -> Parameters:
    quiet = {"thread_count": 1, "verbose": False, "allow_writing_files": False}
    return quiet | {"cat_features": list(X.select_dtypes("category"))}


LIBRARIES = (
    Library(
        "XGBoost",
        "xgboost",
        "XGB",
        _for_xgboost,
        lambda _: {"n_jobs": 1, "enable_categorical": True, "importance_type": "total_gain"},
        lambda count: {"iteration_range": (0, count)},
    ),
    Library(
        "LightGBM",
        "lightgbm",
        "LGBM",
        _for_lightgbm,
        lambda _: {"n_jobs": 1, "verbose": -1, "importance_type": "gain"},
        lambda count: {"num_iteration": count},
    ),
    Library(
        "CatBoost",
        "catboost",
        "CatBoost",
        _for_catboost,
        _catboost_housekeeping,
        lambda count: {"ntree_end": count, "thread_count": 1},
    ),
)
INSTALLED = [library for library in LIBRARIES if find_spec(library.module)]
