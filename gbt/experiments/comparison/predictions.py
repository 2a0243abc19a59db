"""Predictions as tables, in the user's own labels: for held-out rows and for new ones."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.table import unique_names
from gbt.experiments.comparison.decision import USUAL_THRESHOLD, Goal, guesses
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.comparison.steps import refit
from gbt.models.fitted import parallel_map
from gbt.models.metrics import row_losses

WORST_ROWS = 20


def prediction_columns(
    title: str, predicted: np.ndarray, classes: Sequence[str], threshold: float = USUAL_THRESHOLD
) -> pd.DataFrame:
    if not classes:
        return pd.DataFrame({f"{title} prediction": predicted})
    labels = {f"{title} prediction": np.array(classes)[guesses(predicted, threshold)]}
    shown = [1] if len(classes) == 2 else range(len(classes))
    return pd.DataFrame(labels | {f"{title} P({classes[k]})": predicted[:, k] for k in shown})


def side_by_side(*tables: pd.DataFrame) -> pd.DataFrame:
    joined = pd.concat([table.reset_index(drop=True) for table in tables], axis=1)
    return joined.set_axis(unique_names([str(name) for name in joined.columns]), axis=1)


def as_table(dataset: Dataset) -> pd.DataFrame:
    target = dataset.target if dataset.is_regression else np.array(dataset.classes)[dataset.target]
    return side_by_side(dataset.features, pd.DataFrame({dataset.target_name: target}))


def held_out_predictions(
    found: Comparison, dataset: Dataset, rows: pd.DataFrame, goal: Goal
) -> pd.DataFrame:
    """`rows` are the held-out rows as the user knows them, indexed by their place in the table."""
    predictions = (
        prediction_columns(o.title, o.predicted, found.classes, found.threshold(o, goal, dataset))
        for o in found.ranking
    )
    return side_by_side(pd.DataFrame({"Row": rows.index + 1}), rows, *predictions)


def worst_places(found: Comparison, outcome: Outcome) -> np.ndarray:
    """Among the held-out rows, the worst first."""
    return np.argsort(-row_losses(found.target, outcome.predicted), kind="stable")[:WORST_ROWS]


def worst_rows(
    found: Comparison, outcome: Outcome, rows: pd.DataFrame, threshold: float = USUAL_THRESHOLD
) -> pd.DataFrame:
    worst = worst_places(found, outcome)
    target, predicted = found.target[worst], outcome.predicted[worst]
    if found.classes:
        labels = np.array(found.classes)
        told = {"Actual": labels[target], "Predicted": labels[guesses(predicted, threshold)]}
        told["P(actual)"] = predicted[np.arange(len(worst)), target]
    else:
        told = {"Actual": target, "Predicted": predicted, "Error": predicted - target}
    return side_by_side(pd.DataFrame({"Row": rows.index[worst] + 1} | told), rows.iloc[worst])


def predict_new_rows(
    dataset: Dataset, request: Request, outcome: Outcome, new: Dataset
) -> Iterator[np.ndarray]:
    """A job of one step: the very model that was scored, fitted again and given `new`'s rows."""
    split = capped_split(dataset, request)
    with parallel_map() as map_:
        yield refit(outcome, split, request, map_).predict(new.features, map_)
