"""Which column to predict, whether it holds classes or amounts, and which class is positive."""

import re

import numpy as np
import pandas as pd

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.features import labels_of, reason_to_leave_out, words_in
from gbt.data.phrases import listed, quoted
from gbt.data.recipe import Task

#: Whole numbers with no more than this many values are taken for classes.
FEW_CLASSES = 10
CLASS_WORDS = {"class", "classes", "label", "labels"}
TARGET_WORDS = CLASS_WORDS | {"target", "outcome", "response", "result", "y"}
#: What people set out to predict: something that happened, or an amount.
EVENT_WORDS = {
    *("churn", "churned", "attrition", "exited", "left", "cancelled", "canceled", "retained"),
    *("default", "defaulted", "fraud", "fraudulent", "spam", "anomaly", "failure", "failed"),
    *("survived", "survive", "survival", "died", "dead", "death", "diagnosis", "disease"),
    *("purchase", "purchased", "bought", "sold", "clicked", "converted", "subscribed", "responded"),
    *("approved", "approve", "accepted", "accept", "admitted", "admit", "denied", "deny", "hired"),
    *("passed", "won", "success", "choice", "decision", "vote", "species", "quality", "status"),
}
AMOUNT_WORDS = {
    *("price", "value", "cost", "charges", "sales", "revenue", "profit", "salary", "wage"),
    *("yield", "score", "strength", "demand", "tip"),
}
#: These describe a row, and are seldom what anyone wants predicted.
BACKGROUND_WORDS = {
    *("sex", "gender", "age", "year", "month", "day", "date"),
    *("id", "num", "code", "zip", "fold", "split", "lat", "lon", "latitude", "longitude"),
}
AFFIRMATIVE = {"yes", "y", "true", "t", "positive", "pos", "+", "ja", "oui", "si", "sí", "sim"}
NEGATIVE = r"(no|not|non|none|n|false|negative|neg|nein|não)\b"


def suggest_task(column: pd.Series) -> Task:
    if not pd.api.types.is_numeric_dtype(column):
        return "classification"
    values = column.dropna().unique()
    most = limits.MAX_CLASSES if CLASS_WORDS & set(words_in(column.name)) else FEW_CLASSES
    is_coded = len(values) <= min(most, column.count() / 2) and (values % 1 == 0).all()
    return "classification" if len(values) <= 2 or is_coded else "regression"


def suggest_target(table: pd.DataFrame) -> str:
    """Tables put their target last or first, name it so, fill it in, and often give two classes."""
    sample = table.sample(min(len(table), 20_000), random_state=0).sort_index()
    names = [name for name, column in sample.items() if _could_be_target(column)]
    has_coordinates = {"x", "y"} <= {name.lower() for name in table}

    is_flag = {name: sample[name].nunique() == 2 for name in names}
    # The last of a run of yes-or-no columns is likelier one more of them than the target.
    ends_in_flags = len(names) > 3 and all(is_flag[name] for name in names[-2:])

    def score(name: str) -> float:
        column, words = sample[name], words_in(name)
        has_classes = suggest_task(column) == "classification"
        is_named = " ".join(words) in TARGET_WORDS - ({"y"} if has_coordinates else set())
        is_familiar = bool((EVENT_WORDS if has_classes else AMOUNT_WORDS).intersection(words[-1:]))
        is_qualified = words[1:][-1:] == ["status"]  # "Marital status" says less than "Status".
        by_name = (
            10 * (is_named or "target" in words)
            + 1.5 * bool(TARGET_WORDS.intersection(words))
            + (1.5 if is_qualified else 3.5) * is_familiar
            + 0.5 * (is_familiar and len(words) == 1)
            - 3 * bool(BACKGROUND_WORDS.intersection(words))
        )
        by_place = (
            (2.25 if ends_in_flags else 3) * (name == names[-1])
            + 1 * (name in names[-2:-1] and not has_classes)
            + 1.75 * (name in names[:2] and has_classes and len(names) > 4)
            + (0.25 if has_classes else 0.75) * (name == names[0])
        )
        by_values = has_classes + is_flag[name] - column.hasnans - 4 * column.isna().mean()
        return by_name + by_place + by_values

    best, last = max(reversed(names), key=score, default=None), table.columns[-1]
    # A last column that never varies is likelier a target with one class than a poor candidate is.
    if best is None or (score(best) < 4 and reason_to_leave_out(table[last]) == "constant"):
        return last
    return best


def _could_be_target(column: pd.Series) -> bool:
    if TARGET_WORDS.intersection([str(column.name).lower()]):
        return True  # Even with one class or too many: the visitor must hear of that.
    if column.dtype.kind == "M" or reason_to_leave_out(column):
        return False
    return pd.api.types.is_numeric_dtype(column) or column.nunique() <= limits.MAX_CLASSES


def amounts_of(column: pd.Series) -> np.ndarray:
    if not pd.api.types.is_numeric_dtype(column):
        raise DataError(
            f"{quoted(column.name)} holds values such as {quoted(column.iloc[0])}, and regression "
            "needs numbers: choose classification or another target."
        )
    return column.to_numpy(float)


def classes_of(column: pd.Series, positive: object = None) -> tuple[np.ndarray, tuple[str, ...]]:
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


def _positive(classes: tuple[str, ...], codes: np.ndarray, asked: object) -> int:
    folded = [name.casefold() for name in classes]
    if asked is not None:
        label = labels_of(pd.Series([asked])).categories[0].strip()
        if label.casefold() not in folded:
            raise DataError(f"There is no class {quoted(asked)}: choose from {listed(classes)}.")
        return classes.index(label) if label in classes else folded.index(label.casefold())
    for position, name in enumerate(folded):
        if name in AFFIRMATIVE or re.match(NEGATIVE, folded[1 - position]):
            return position
    if all(re.fullmatch(r"-?[\d.]+", name) for name in classes):
        return 1
    return int(codes.mean() <= 0.5)  # The rarer class is usually the one sought.
