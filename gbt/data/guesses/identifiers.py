"""Columns that name or number things, or are otherwise of no use to learn from."""

import re

import numpy as np
import pandas as pd

from gbt.data.schema import Type

PERSON = re.compile(
    r"(cust|customer|client|user|member|account|household|employee|person|patient|u?subj|subject"
    r"|participant|respondent|student)(id|no|nr|nbr|num|number|code|key|name)?"
)
ID_WORDS = {"id", "uuid", "guid"}
#: These also name measurements and categories, so they mark an id only if no value repeats.
SERIAL_WORDS = {"number", "no", "nr", "code", "key", "index", "phone"}
MOST_WORDS_IN_A_NAME = 5


def words_in(name: object) -> list[str]:
    """ "customerID", "Customer id" and "customer_id" all give ["customer", "id"]."""
    return re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name)).lower())


def names_a_person(name: object) -> bool:
    return bool(PERSON.fullmatch("".join(words_in(name))))


def names_an_id(name: object) -> bool:
    words = words_in(name)
    return bool(ID_WORDS.intersection(words[:1] + words[-1:])) or names_a_person(name)


def is_whole(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return column.dtype.kind in "iu"
    values = column.to_numpy()  # The first rows usually settle it.
    return not any((part > np.floor(part)).any() for part in (values[:100], values))


def is_constant(column: pd.Series) -> bool:
    # The first rows usually settle it.
    return all(part.isin(column.iloc[:1]).all() for part in (column.head(100), column))


def is_identifier(column: pd.Series) -> bool:
    """Named as an id and with many values, or whole numbers that never repeat and count rows."""
    if column.dtype.kind in "fM" and not is_whole(column):
        return False
    if names_an_id(column.name):  # A few values that recur, as a shop's id does, are a category.
        return bool(column.nunique() > min(100, max(column.count() / 5, 5)))
    if not is_whole(column) or column.count() <= 5:
        return False
    words = words_in(column.name)
    is_named = words[:1] == ["unnamed"] or SERIAL_WORDS.intersection(words[-1:])
    counts_rows = column.min() in (0, 1) and column.max() - column.min() == column.count() - 1
    return bool(is_named or counts_rows) and column.dropna().is_unique


def reason_to_leave_out(column: pd.Series, kind: Type | None) -> str | None:
    """The kind of note that says why."""
    if column.count() == 0:
        return "empty"
    if is_constant(column):
        return "constant"
    if kind == "text":
        return "identifier" if names_an_id(column.name) or _names_rows(column) else "free text"
    return "identifier" if is_identifier(column) else None


def _names_rows(texts: pd.Series) -> bool:
    """As codes and people's names do, and remarks do not."""
    sample = texts.iloc[:: len(texts) // 1000 + 1].dropna().astype("str")
    is_short = len(sample) > 0 and sample.str.split().str.len().median() <= MOST_WORDS_IN_A_NAME
    return bool(is_short and texts.count() > len(texts) / 2)
