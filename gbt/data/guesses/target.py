"""Which column to predict, whether it holds classes or amounts, and which class is positive."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from gbt import limits
from gbt.data.cells.labels import NO, YES
from gbt.data.errors import DataError
from gbt.data.guesses.identifiers import is_identifier, words_in
from gbt.data.phrases import listed, quoted
from gbt.data.schema import Schema, Task
from gbt.data.table import labels_of

#: Whole numbers with no more than this many values are taken for classes.
FEW_CLASSES = 10
CLASS_WORDS = {"class", "label"}
TARGET_NAMES = {"target", "outcome", "y", *CLASS_WORDS}
#: How the name of a target may end.
EVENT_WORDS = {"target", "label", "churn", "churned", "attrition", "survived", "diagnosis"}
EVENT_WORDS |= {"species", "fraud", "default"}
AMOUNT_WORDS = {"price", "value"}


def suggest_task(column: pd.Series) -> Task:
    if not pd.api.types.is_numeric_dtype(column):
        return "classification"
    values = column.dropna().unique()
    most = limits.MAX_CLASSES if CLASS_WORDS & set(words_in(column.name)) else FEW_CLASSES
    is_coded = len(values) <= min(most, column.count() / 2) and (values % 1 == 0).all()
    return "classification" if len(values) <= 2 or is_coded else "regression"


def suggest_target(sample: pd.DataFrame, schema: Schema) -> str:
    """By its name, or else the last column, unless the first is the only one with classes."""
    free = [name for name in sample if not (schema[name].role or schema[name].used is False)]
    is_point = "x" in map(str.lower, sample)
    exact = [name for name in free if name.lower() in TARGET_NAMES - ({"y"} if is_point else set())]
    if name := (exact[-1] if exact else _last_named(free, EVENT_WORDS)):
        return name
    names = [name for name in free if _could_be_target(sample[name], schema[name].type)]
    first, last = (names or list(sample))[0], (names or list(sample))[-1]
    if [sample[name].nunique() <= 2 for name in names[-2:]] == [False, True]:
        return last
    if amount := _last_named(names, AMOUNT_WORDS):
        return amount
    with_classes = (name for name in names if suggest_task(sample[name]) == "classification")
    return first if len(names) > 4 and list(islice(with_classes, 2)) == [first] else last


def _last_named(names: list[str], words: set[str]) -> str | None:
    return next((name for name in reversed(names) if words.intersection(words_in(name)[-1:])), None)


def _could_be_target(column: pd.Series, kind: str | None) -> bool:
    if kind in ("date", "text") or column.count() < len(column) / 2 or is_identifier(column):
        return False
    return kind == "number" or column.nunique() <= limits.MAX_CLASSES


def amounts_of(column: pd.Series) -> np.ndarray:
    if not pd.api.types.is_numeric_dtype(column):
        raise DataError(
            f"{quoted(column.name)} holds values such as {quoted(column.iloc[0])}, and regression "
            "needs numbers: choose classification or another target."
        )
    return column.to_numpy(float)


def classes_of(column: pd.Series, positive: str | None) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position in the classes, and their names; of two, the second is positive."""
    if (count := column.nunique()) > limits.MAX_CLASSES:
        remedy = "regression or " if pd.api.types.is_numeric_dtype(column) else ""
        raise DataError(
            f"{quoted(column.name)} has {count:,} classes and the limit is {limits.MAX_CLASSES}: "
            f"choose {remedy}another target."
        )
    labels = labels_of(column)
    codes, classes = labels.codes.astype(np.int64), tuple(labels.categories)
    if len(classes) == 2 and (counts := np.bincount(codes)).min() == 1:
        raise DataError(
            f"{quoted(column.name)} has only one row of {quoted(classes[counts.argmin()])}, which "
            "cannot be both learned and tested: choose another target, or add rows, as two "
            "classes need at least two different rows each."
        )
    if positive is not None and len(classes) != 2:
        raise DataError(
            f"A positive class needs two classes, and {quoted(column.name)} has {len(classes)}: "
            "leave it unset."
        )
    if len(classes) == 2 and _positive(classes, codes, positive) == 0:
        return 1 - codes, classes[::-1]
    return codes, classes


def _positive(classes: tuple[str, ...], codes: np.ndarray, asked: str | None) -> int:
    folded = [name.casefold() for name in classes]
    if asked is not None:
        label = asked.strip()
        if label.casefold() not in folded:
            raise DataError(f"There is no class {quoted(asked)}: choose from {listed(classes)}.")
        return classes.index(label) if label in classes else folded.index(label.casefold())
    for position, name in enumerate(folded):
        if name in YES or NO.intersection(re.findall(r"^\w+", folded[1 - position])):
            return position
    if all(re.fullmatch(r"-?[\d.]+", name) for name in classes):
        return 1
    return int(codes.mean() <= 0.5)  # The rarer class is usually the one sought.
