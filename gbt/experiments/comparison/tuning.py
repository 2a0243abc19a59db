"""`gbt.tune`: the booster's part of a comparison, on the caller's own rows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.booster.inputs import as_numbers, as_table, find_categories
from gbt.data.dataset import Dataset, Groups
from gbt.data.errors import DataError
from gbt.data.guesses.target import amounts_of, classes_of, suggest_task
from gbt.data.schema import Task
from gbt.data.split import Split
from gbt.experiments.comparison.plan import capped
from gbt.experiments.comparison.steps import search
from gbt.experiments.progress import last_result
from gbt.models.fitted import parallel_map
from gbt.models.registry import MODELS


def tune(
    X: Any, y: Any, *, task: Task | None = None, groups: Any = None, random_state: int = 0
) -> BoostingClassifier | BoostingRegressor:
    """The booster that Compare and Tuning choose for these training rows, fitted to them all.

    X is whatever the boosters take. `task` is "classification" or "regression", and is guessed
    from y if left out. Rows with the same value in `groups` stay in the same fold.
    """
    dataset = _as_dataset(X, y, task, groups)
    rows, model = np.arange(len(dataset)), MODELS["boosting"]
    split = capped(Split(dataset, dataset.copies, rows, rows[:0], 0.0, random_state))
    with parallel_map() as map_:
        parameters = last_result(search(model, split, False, map_)).parameters
    assert parameters
    return model.make(dataset, random_state, n_jobs=None, **parameters).fit(X, y)


def _as_dataset(X: Any, y: Any, task: Task | None, groups: Any) -> Dataset:
    if task not in (None, "classification", "regression"):
        raise ValueError(f"task must be 'classification', 'regression' or None, not {task!r}.")
    features = _as_features(X)
    answers = _as_column(y, "y", len(features))
    if answers.isin([-np.inf, np.inf]).any():
        raise ValueError("y contains infinity: leave those rows out.")
    if answers.nunique() < 2:
        raise DataError("y has a single value, so there is nothing to learn.")
    if (task or suggest_task(answers)) == "regression":
        target, classes = amounts_of(answers), tuple[str, ...]()
    else:
        target, classes = classes_of(answers, None)
    if groups is not None:
        numbers, _ = pd.factorize(_as_column(groups, "groups", len(features)))
        groups = Groups("groups", numbers, are_periods=False)
    return Dataset("X", features, target, classes, groups=groups)


def _as_features(X: Any) -> pd.DataFrame:
    """X as the booster reads it."""
    categories = find_categories(table := as_table(X))
    features = pd.DataFrame(as_numbers(table, categories), dtype=float)
    for place, known in enumerate(categories):
        if known is not None:
            features[place] = features[place].astype("category")
    return features


def _as_column(values: Any, name: str, n_rows: int) -> pd.Series:
    if not isinstance(values, pd.Series):
        values = pd.Series(column_or_1d(values, input_name=name), name=name)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(values)}.")
    if values.isna().any():
        raise ValueError(f"{name} has missing values: leave those rows out.")
    return values.infer_objects().rename(name if values.name is None else str(values.name))
