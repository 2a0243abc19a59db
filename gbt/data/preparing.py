"""From any DataFrame to a Dataset, with a note on everything that was left out or changed.

`Prepared.options` holds the choices that were made, so `prepare(table, **options.keywords())`
gives the same data set again.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from gbt.data.cells.columns import side_by_side
from gbt.data.cells.habits import AmbiguityError
from gbt.data.dataset import Dataset, Groups
from gbt.data.errors import DataError
from gbt.data.features import MAX_CATEGORIES, OTHER, Feature, is_constant, reason_to_leave_out
from gbt.data.frames import tidy
from gbt.data.guesses.giveaways import copies_of, giveaways
from gbt.data.guesses.groups import groups_by, suggest_split
from gbt.data.guesses.target import amounts_of, classes_of, suggest_target, suggest_task
from gbt.data.notes import grouping_note
from gbt.data.phrases import counted, joined, listed, quoted
from gbt.data.prepared import Prepared, encode
from gbt.data.recipe import PrepareOptions, ReadOptions, Task

#: All the columns to use or, as a mapping, whether to use some whatever is suggested.
Columns: TypeAlias = Iterable[Hashable] | Mapping[Hashable, bool] | None

MIN_ROWS = 10
REASONS = {
    "empty": "no values",
    "constant": "the same value in every row",
    "identifier": "identifiers, or too many different values to learn from",
    "free text": "free text",
    "copy of the target": "the target in another form, which would give the answer away",
    "not chosen": "not among the chosen columns",
}


def prepare(
    table: pd.DataFrame,
    target: Hashable | None = None,
    *,
    task: Task | None = None,
    positive_class: object = None,
    columns: Columns = None,
    split_by: Hashable | None = None,
    name: str = "Your table",
) -> Prepared:
    """Whatever is left as None is suggested. A number that names no column is a position."""
    if task not in (None, "classification", "regression"):
        raise DataError(f"There is no task {quoted(task)}: choose classification or regression.")
    if not isinstance(table, pd.DataFrame):
        raise DataError("The table must be a pandas DataFrame: read a file with read_table first.")
    _check_rows(len(table), "")
    earlier, read_as = table.attrs.get("notes", ()), ReadOptions(**table.attrs.get("read_as", {}))
    try:
        table, notes, _ = tidy(table, read_as)
    except AmbiguityError as error:
        raise DataError(
            f"{error.doubt}: convert that column in pandas, or use read_table."
        ) from error
    notes = list(dict.fromkeys([*earlier, *notes]))
    target = suggest_target(table) if target is None else _column_name(table, target)
    whole, rows = table, np.flatnonzero(table[target].notna())
    if len(rows) < len(table):
        _check_rows(len(rows), f" with a value for {quoted(target)}")
        notes.append(f"Left out {counted(len(table) - len(rows), 'row')} with no {quoted(target)}.")
        table = table.iloc[rows].reset_index(drop=True)

    answers = table[target]
    if is_constant(answers):
        raise DataError(
            f"{quoted(target)} has a single class, {quoted(answers.iloc[0])}, so there is nothing "
            "to tell apart: choose another target or add rows of another class."
        )
    task = task or suggest_task(answers)
    values, classes = (
        (amounts_of(answers), ()) if task == "regression" else classes_of(answers, positive_class)
    )
    groups = _groups(table, target, split_by, values, len(classes))
    left_out = _unused_columns(whole, target, task, _wanted(whole, columns), groups)
    used = tuple(column for column in table if column != target and column not in left_out)
    features = tuple(side_by_side(lambda column: Feature.of(table[column]), used).values())
    dates = tuple(feature.name for feature in features if feature.kind == "date")
    dataset = Dataset(
        name,
        encode(features, table),
        values,
        classes,
        target,
        private=True,
        dates=dates,
        groups=groups,
    )
    telling = tuple(column for column in giveaways(dataset) if column in used)
    notes += _column_notes(features, left_out)
    if groups:
        notes.append(grouping_note(groups))
    if telling:
        notes.append(giveaway_note(telling, target))
    positive = classes[1] if len(classes) == 2 else None
    options = PrepareOptions(target, task, positive, used, groups.column if groups else False)
    return Prepared(
        dataset, tuple(notes), options, rows, left_out, telling, features, tuple(table), read_as
    )


def giveaway_note(columns: tuple[str, ...], target: str) -> str:
    verb, them = ("predicts", "it") if len(columns) == 1 else ("each predict", "them")
    return (
        f"{listed(columns)} {verb} {quoted(target)} almost perfectly alone: leave {them} out "
        f"unless you would really know {them} before the answer."
    )


def _check_rows(count: int, which: str) -> None:
    if count < MIN_ROWS:
        raise DataError(
            f"The table has only {counted(count, 'row')}{which}, too few to train and test on: "
            f"bring at least {MIN_ROWS}."
        )


def _column_name(table: pd.DataFrame, wanted: Hashable) -> str:
    if (name := " ".join(str(wanted).split())) in table:
        return name
    if isinstance(wanted, int | np.integer) and -table.shape[1] <= wanted < table.shape[1]:
        return table.columns[wanted]
    raise DataError(
        f"There is no column {quoted(wanted)}: choose from {listed(table.columns, 20)}."
    )


def _groups(
    table: pd.DataFrame, target: str, split_by: Hashable | None, values: np.ndarray, n_classes: int
) -> Groups | None:
    if split_by is None:
        split_by = suggest_split(table.drop(columns=target), values, n_classes) or False
    if split_by is False:
        return None
    if (name := _column_name(table, split_by)) == target:
        raise DataError(f"{quoted(target)} is the target: split by another column.")
    return groups_by(table[name])


def _wanted(table: pd.DataFrame, columns: Columns) -> dict[str, bool]:
    """Whether to use each of the columns that are not left to the suggestion."""
    if columns is None:
        return {}
    if isinstance(columns, Mapping):
        return {_column_name(table, name): bool(is_used) for name, is_used in columns.items()}
    names = [columns] if isinstance(columns, str) else columns
    return dict.fromkeys(table, False) | {_column_name(table, name): True for name in names}


def _unused_columns(
    table: pd.DataFrame, target: str, task: Task, wanted: dict[str, bool], groups: Groups | None
) -> dict[str, str]:
    """Each with its key in REASONS."""
    others = [name for name in table if name != target]
    judged = [name for name in others if not wanted.get(name) or table[name].isna().all()]
    reasons = side_by_side(lambda name: reason_to_leave_out(table[name]), judged)
    if groups and not groups.are_periods and groups.column in judged:
        reasons[groups.column] = "identifier"
    useful = [name for name in others if not reasons.get(name)]
    copies = copies_of(target, table[[*useful, target]], task == "regression")
    # With nothing else to learn from, they are the lesson: y = x³.
    if any(wanted.get(name, name not in copies) for name in useful):
        reasons |= dict.fromkeys(copies, "copy of the target")
    unused = {
        name: reasons[name] or "not chosen"
        for name in judged
        if reasons[name] or not wanted.get(name, True)
    }
    if len(unused) == len(others):
        raise DataError(
            f"No column is left to predict {quoted(target)} from, once identifiers, constants and "
            "free text are set aside: choose the columns to use, or add some."
        )
    return unused


def _column_notes(features: tuple[Feature, ...], left_out: dict[str, str]) -> list[str]:
    notes = [
        f"Left out {listed(names)}: {explanation}."
        for reason, explanation in REASONS.items()
        if (names := [name for name, why in left_out.items() if why == reason])
    ]
    if dates := [feature for feature in features if feature.kind == "date"]:
        parts = list(dict.fromkeys(part for feature in dates for part in feature.date_parts))
        names, more = [feature.name for feature in dates], f", plus the {joined(parts)}"
        notes.append(f"Turned {listed(names)} into a time in years{more if parts else ''}.")
    for feature in features:
        if len(feature.categories) >= MAX_CATEGORIES - 1 and feature.categories[-1] == OTHER:
            notes.append(
                f"Kept the {len(feature.categories) - 1} commonest values of "
                f"{quoted(feature.name)} and pooled the rest as {quoted(OTHER)}."
            )
    return notes
