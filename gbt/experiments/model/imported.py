"""A model that was fitted elsewhere, laid over a table. Only its owner knows what it has seen."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from gbt import limits
from gbt.booster import Ensemble
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.phrases import counted, listed, quoted
from gbt.data.preparing import Prepared
from gbt.data.split import Split
from gbt.data.table import labels_of
from gbt.ensembles.exchange import TreeModel
from gbt.experiments.model.matrix import Matrix, Standing

MOST_ROWS = 30_000
#: A column with at most this many values may mark the training rows.
MOST_MARKS = 5


class Marked(NamedTuple):
    """The rows that have this value in this column."""

    column: str
    value: str


#: Which of a table's rows a model was trained on.
type Trained = Literal["unknown", "all", "none"] | Marked
STANDINGS: dict[Hashable, Standing] = {"unknown": "unknown", "all": "training", "none": "held out"}


class Laid(NamedTuple):
    matrix: Matrix
    ensemble: Ensemble
    #: What had to be assumed or left out.
    notes: list[str]


def lay_over(model: TreeModel, frame: pd.DataFrame, prepared: Prepared, trained: Trained) -> Laid:
    """`frame` is the table that was prepared."""
    dataset, table = prepared.dataset, _all_columns(frame, prepared)
    features, notes = _features(
        model, table.iloc[:, _places(model, table, prepared)], dataset.dates
    )
    dataset, class_notes = _with_classes(model, replace(dataset, features=features, private=True))
    rows = np.arange(len(dataset))
    parts = rows, rows
    if isinstance(trained, Marked):
        is_marked = np.asarray(labels_of(table[trained.column]) == trained.value)
        parts = rows[is_marked], rows[~is_marked]
    whole = Split(dataset, rows, *parts, test_share=0.0, seed=0)
    train, test = (whole.sample(part, MOST_ROWS) for part in parts)
    matrix = Matrix.of(
        replace(whole, train_rows=train, test_rows=test),
        model.categories,
        tuple(range(len(dataset.classes))),
        STANDINGS.get(trained),
    )
    ensemble, size_notes = _playable(model.ensemble)
    return Laid(matrix, ensemble, [*size_notes, *class_notes, *notes])


def _all_columns(frame: pd.DataFrame, prepared: Prepared) -> pd.DataFrame:
    """The features, and the columns that were left out, for instance as ids. Never the target."""
    features = prepared.dataset.features.reset_index(drop=True)
    unused = frame.columns.difference([*features, prepared.dataset.target_name], sort=False)
    return pd.concat([features, frame[unused].iloc[prepared.rows].reset_index(drop=True)], axis=1)


def possible_marks(model: TreeModel, frame: pd.DataFrame, prepared: Prepared) -> list[Marked]:
    table = _all_columns(frame, prepared)
    others = table.drop(columns=table.columns[_places(model, table, prepared)])
    few = (name for name, column in others.items() if 1 < column.nunique() <= MOST_MARKS)
    return [Marked(name, value) for name in few for value in labels_of(others[name]).categories]


def _places(model: TreeModel, table: pd.DataFrame, prepared: Prepared) -> list[int]:
    """A model without names takes the features in their order."""
    return model.columns_in(table.columns if model.names else prepared.dataset.features.columns)


def _features(
    model: TreeModel, table: pd.DataFrame, date_columns: tuple[str, ...]
) -> tuple[pd.DataFrame, list[str]]:
    """The model's columns, as numbers and as its own categories."""
    if model.source.library != "gbt" and (dates := set(table) & set(date_columns)):
        raise DataError(
            f"The model takes {listed(sorted(dates))} as it was written, but it was read as a "
            "date. Change its type on Your data."
        )
    for (name, column), known in zip(table.items(), model.categories, strict=True):
        if known is None and column.dtype == "category":
            table[name] = column.astype(object).replace({"False": 0.0, "True": 1.0})
    numbers, notes = model.numbers(table), []
    if not model.names:
        notes.append(f"The model has no names, so its columns are taken to be {listed(table, 4)}.")
    is_unknown = np.isnan(numbers) & table.notna().to_numpy()
    if n_rows := int(is_unknown.any(axis=1).sum()):
        where = f"{counted(n_rows, 'row')}, in {listed(table.columns[is_unknown.any(axis=0)], 3)}"
        notes.append(f"Categories that the model lacks count as missing: {where}.")
    features = pd.DataFrame(numbers, columns=table.columns)
    for name, known in zip(table, model.categories, strict=True):
        if known is not None:
            features[name] = pd.Categorical.from_codes(features[name].fillna(-1).astype(int), known)
    return features, notes


def _with_classes(model: TreeModel, dataset: Dataset) -> tuple[Dataset, list[str]]:
    """With the classes in the model's order."""
    target = quoted(dataset.target_name)
    if (model.classes is None) != dataset.is_regression:
        kinds = ["a class", "an amount"]
        raise DataError(
            f"The model predicts {kinds[model.classes is None]}, but {target} is "
            f"{kinds[dataset.is_regression]}. Change the target or its task on Your data."
        )
    if model.classes is None:
        return dataset, []
    labels = tuple(labels_of(pd.Series(model.classes)))
    if set(dataset.classes) <= set(labels):
        places = np.array([labels.index(name) for name in dataset.classes])
        return replace(dataset, classes=labels, target=places[dataset.target]), []
    is_numbered = labels in (tuple(map(str, range(len(labels)))), ("False", "True"))
    if not is_numbered or len(labels) != len(dataset.classes):
        raise DataError(
            f"The model's classes are {listed(labels)}, but {target} has {listed(dataset.classes)}."
        )
    if len(labels) == 2:
        words = f"Its class 1 is taken to be the positive one, {quoted(dataset.classes[1])}."
    else:
        words = f"Its classes 0, 1 and so on are taken to be {listed(dataset.classes, 4)}."
    return dataset, [f"The model has no labels. {words}"]


def _playable(ensemble: Ensemble) -> tuple[Ensemble, list[str]]:
    nodes_by_stage = ensemble.trees.starts[:: ensemble.n_scores]
    stages = int(nodes_by_stage.searchsorted(2 * limits.MAX_PLAYER_LEAVES, "right")) - 1
    if stages >= ensemble.n_stages:
        return ensemble, []
    if not stages:
        raise DataError(f"One stage of this model has over {limits.MAX_PLAYER_LEAVES:,} leaves.")
    words = f"Only the first {stages:,} of {ensemble.n_stages:,} stages are shown, to stay quick."
    return ensemble.at_stage(stages), [words]
