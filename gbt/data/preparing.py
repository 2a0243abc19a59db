"""From any DataFrame to a Dataset, with a note on everything that was left out or changed.

`Prepared.options` holds the choices that were made, so `prepare(table, **options.keywords())`
gives the same data set again.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from gbt.data.cells.columns import side_by_side
from gbt.data.cells.habits import AmbiguityError
from gbt.data.cells.labels import RESPELLED, respelling_note
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.features import MAX_CATEGORIES, OTHER, Feature, is_constant, reason_to_leave_out
from gbt.data.formats.layout import Cells, numbered_names
from gbt.data.frames import tidy, unique_names
from gbt.data.giveaways import copies_of, giveaways
from gbt.data.reading import Source, read_cells
from gbt.data.recipe import PrepareOptions, ReadOptions, Task
from gbt.data.targets import amounts_of, classes_of, suggest_target, suggest_task
from gbt.data.wording import counted, listed, quoted

Table: TypeAlias = pd.DataFrame | Cells | Source

MIN_ROWS = 10
REASONS = {
    "empty": "no values",
    "constant": "the same value in every row",
    "identifier": "identifiers, or too many different values to learn from",
    "free text": "free text",
    "copy of the target": "the target in another form, which would give the answer away",
    "not chosen": "not among the chosen columns",
}


@dataclass(frozen=True, eq=False)
class Prepared:
    dataset: Dataset
    #: Sentences on whatever was dropped, coerced or suspicious, from reading onwards.
    notes: tuple[str, ...]
    options: PrepareOptions
    #: The position in the table of each row of the data set.
    rows: np.ndarray
    #: Each unused column, with its key in REASONS.
    left_out: dict[str, str]
    #: Columns in use that predict the target almost perfectly alone.
    giveaways: tuple[str, ...]
    features: tuple[Feature, ...]
    table_columns: tuple[str, ...]
    read_as: ReadOptions

    def features_of(self, other: Table) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The same features for every row of another table, and notes on what did not fit.

        Give the file rather than a DataFrame where there is one: its cells are then typed as
        the first table's were, not by their own look.
        """
        cells = self.cells_of(other)
        names = self._matching_names(unique_names(cells.frame.columns))
        kinds = {feature.name: feature.kind for feature in self.features}
        if absent := [name for name in kinds if name not in names]:
            raise DataError(
                f"The table lacks {listed(absent)}, which the models use: give it the same "
                "columns as the first table."
            )
        given = cells.frame.set_axis(names, axis=1)[list(kinds)]
        try:
            table, notes, _ = tidy(given, cells.found, kinds)
        except AmbiguityError:  # A few rows may not settle what the first file did.
            habits = replace(self.read_as, separator=cells.found.separator)
            table, notes, _ = tidy(given, habits, kinds)
        encoded = _encode(self.features, table)
        # Labels end up spelled as in the first table, whichever spelling is commonest in this one.
        notes = [note for note in notes if not note.startswith(RESPELLED)]
        for feature in self.features:
            name = feature.name
            if feature.categories and len(changed := feature.respellings(given[name])):
                notes.append(respelling_note(name, len(changed), *changed.iloc[0]))
            if len(unseen := table[name][table[name].notna() & encoded[name].isna()]):
                notes.append(
                    f"Treated as missing {counted(len(unseen), 'value')} of {quoted(name)} that "
                    f"the first table does not have: {listed(unseen.unique(), 3)}."
                )
        return encoded, (*cells.notes, *notes)

    def cells_of(self, other: Table) -> Cells:
        """Another table as it was written, with a header if the first one had one."""
        if isinstance(other, Cells):
            return other
        if isinstance(other, pd.DataFrame):
            return Cells(other, list(other.attrs.get("notes", ())), ReadOptions())
        return read_cells(other, ReadOptions(header=self.read_as.header))

    def _matching_names(self, names: list[str]) -> list[str]:
        ours = list(self.table_columns)
        if names == numbered_names(len(names)):  # With no header, only positions can match.
            if len(names) == len(ours) - 1:
                ours.remove(self.dataset.target_name)
            if len(names) != len(ours):
                raise DataError(
                    f"The table has no header and {counted(len(names), 'column')}, where the "
                    f"first has {len(ours)}: give it the same columns, with or without the target."
                )
            return ours
        spelling = {name.casefold(): name for name in ours if name not in names}
        return [name if name in ours else spelling.pop(name.casefold(), name) for name in names]


def prepare(
    table: pd.DataFrame,
    target: Hashable | None = None,
    *,
    task: Task | None = None,
    positive_class: object = None,
    columns: Iterable[Hashable] | None = None,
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
    left_out = _unused_columns(whole, target, task, columns)
    used = tuple(column for column in table if column != target and column not in left_out)
    features = tuple(side_by_side(lambda column: Feature.of(table[column]), used).values())
    dates = tuple(feature.name for feature in features if feature.kind == "date")
    dataset = Dataset(
        name, _encode(features, table), values, classes, target, private=True, dates=dates
    )
    telling = tuple(column for column in giveaways(dataset) if column in used)
    notes += _column_notes(features, left_out)
    if telling:
        notes.append(giveaway_note(telling, target))
    options = PrepareOptions(target, task, classes[1] if len(classes) == 2 else None, used)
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


def _unused_columns(
    table: pd.DataFrame, target: str, task: Task, columns: Iterable[Hashable] | None
) -> dict[str, str]:
    """Each with its key in REASONS."""
    others = [name for name in table if name != target]
    wanted = [columns] if isinstance(columns, str) else columns
    chosen = set() if wanted is None else {_column_name(table, column) for column in wanted}
    judged = [name for name in others if name not in chosen or table[name].isna().all()]
    reasons = side_by_side(lambda name: reason_to_leave_out(table[name]), judged)
    useful = [name for name in judged if not reasons[name]]
    copies = copies_of(target, table[[*useful, target]], task == "regression")
    if chosen or copies != useful:  # With nothing else to learn from, they are the lesson: y = x³.
        reasons |= dict.fromkeys(copies, "copy of the target")
    default = None if columns is None else "not chosen"
    unused = {name: why for name in judged if (why := reasons[name] or default)}
    if len(unused) == len(others):
        raise DataError(
            f"No column is left to predict {quoted(target)} from, once identifiers, constants and "
            "free text are set aside: choose the columns to use, or add some."
        )
    return unused


def _encode(features: tuple[Feature, ...], table: pd.DataFrame) -> pd.DataFrame:
    named = {feature.name: feature for feature in features}
    encoded = side_by_side(lambda name: named[name].encode(table[name]), named)
    pairs = [pair for parts in encoded.values() for pair in parts]
    names = unique_names([name for name, _ in pairs])
    return pd.DataFrame(dict(zip(names, (column for _, column in pairs), strict=True)), copy=False)


def _column_notes(features: tuple[Feature, ...], left_out: dict[str, str]) -> list[str]:
    notes = [
        f"Left out {listed(names)}: {explanation}."
        for reason, explanation in REASONS.items()
        if (names := [name for name, why in left_out.items() if why == reason])
    ]
    for feature in features:
        if feature.kind == "date":
            parts = "".join(f" and its {part}" for part in feature.date_parts)
            notes.append(f"Turned the date {quoted(feature.name)} into a time in years{parts}.")
        elif len(feature.categories) >= MAX_CATEGORIES - 1 and feature.categories[-1] == OTHER:
            notes.append(
                f"Kept the {len(feature.categories) - 1} commonest values of "
                f"{quoted(feature.name)} and pooled the rest as {quoted(OTHER)}."
            )
    return notes
