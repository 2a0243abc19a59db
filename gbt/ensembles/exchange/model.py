"""An ensemble with what it takes to use it on a table: its columns, categories and classes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from gbt.booster.ensemble import Ensemble
from gbt.booster.inputs import Categories, as_numbers, as_table
from gbt.data.errors import DataError
from gbt.data.phrases import counted, listed, quoted

Library = Literal["gbt", "XGBoost", "LightGBM", "scikit-learn", "CatBoost"]


class Source(NamedTuple):
    library: Library
    #: The loss that it was trained on, as that library calls it.
    objective: str


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel:
    """A fitted model of any library. It holds only plain data, so it can pass between processes."""

    ensemble: Ensemble
    #: None if it was trained without names. Columns then go by position.
    names: tuple[str, ...] | None
    #: For each column, its labels in the order that the trees number them, or None for numbers.
    categories: Categories
    #: None if it predicts an amount.
    classes: np.ndarray | None
    source: Source

    @property
    def n_stages(self) -> int:
        return self.ensemble.n_stages

    def at_stage(self, stage: int) -> Self:
        """This model as it was after `stage` stages."""
        return replace(self, ensemble=self.ensemble.at_stage(stage))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class, or its amount."""
        scores = self.ensemble.scores(self.numbers(X))
        if self.classes is None:
            return self.ensemble.amounts(scores)
        return self.classes[self.ensemble.likeliest(scores)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(row, class)"""
        if self.classes is None:
            raise DataError("This model predicts amounts, not classes: use predict.")
        return self.ensemble.probabilities(self.ensemble.scores(self.numbers(X)))

    def contributions(self, X: Any) -> np.ndarray:
        """The SHAP value of each of the model's columns, and then the base value.

        (row, column + 1), or with several scores (row, class, column + 1).
        """
        return self.ensemble.contributions(self.numbers(X))

    def numbers(self, X: Any) -> np.ndarray:
        """Any table as the ensemble takes it. A category that it does not know becomes missing."""
        is_array, X = isinstance(X, np.ndarray), as_table(X)
        if isinstance(X, pd.DataFrame) and not is_array:
            X = X.iloc[:, self.columns_in(X.columns)]
            for place, known in enumerate(self.categories):
                if known is not None and known.inferred_type == "string":
                    X.isetitem(place, _with_plain_labels(X.iloc[:, place]))
        elif len(shape := np.shape(X)) == 2:
            self._check_width(shape[1])
        try:
            return as_numbers(X, self.categories)
        except ValueError as error:
            raise DataError(str(error)) from error

    def columns_in(self, labels: Iterable[object]) -> list[int]:
        """Where each of the model's columns is, in a table whose columns have these labels."""
        texts = [str(label) for label in labels]
        if self.names is None:
            self._check_width(len(texts))
            return list(range(len(texts)))
        exactly, loosely = defaultdict(list), defaultdict(list)
        for place, text in enumerate(texts):
            exactly[text].append(place)
            loosely[plain_name(text)].append(place)
        found = {name: exactly[name] or loosely[plain_name(name)] for name in self.names}
        if absent := [name for name, places in found.items() if not places]:
            raise DataError(f"The model needs columns that the table lacks: {listed(absent)}.")
        for name, places in found.items():
            if len(places) > 1:
                raise DataError(f"More than one column could be the model's {quoted(name)}.")
        return [found[name][0] for name in self.names]

    def _check_width(self, n_columns: int) -> None:
        if n_columns != len(self.categories):
            raise DataError(
                f"The model takes {counted(len(self.categories), 'column')}, which go by position "
                f"here, but the table has {n_columns:,}."
            )

    def __repr__(self) -> str:
        target = "an amount" if self.classes is None else f"{len(self.classes)} classes"
        size = f"{counted(self.n_stages, 'stage')}, {counted(len(self.categories), 'column')}"
        return f"<TreeModel from {self.source.library}: {size}, {target}>"


def plain_name(name: str) -> str:
    """A name as LightGBM can keep it."""
    return re.sub(r'[\s\x00-\x1f",:\[\]{}\\]', "_", name)


def plain_label(label: object) -> str | int | float:
    """A label as a file can keep it: an interval or a date becomes its text."""
    label = label.item() if isinstance(label, np.number | np.bool) else label
    return label if isinstance(label, str | int | float) else str(label)


def _with_plain_labels(column: pd.Series) -> pd.Series:
    has_labels = isinstance(column.dtype, pd.CategoricalDtype | pd.IntervalDtype | pd.PeriodDtype)
    if not (has_labels or column.dtype.kind in "mM"):
        return column
    coded = column.astype("category")
    is_text = coded.cat.categories.inferred_type == "string"
    return coded if is_text else coded.cat.rename_categories(plain_label)
