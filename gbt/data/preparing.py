"""From a table to a Dataset. Guesses fill in the roles that the schema leaves open."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbt.data.cells.surveys import side_by_side
from gbt.data.dataset import Dataset
from gbt.data.errors import AmbiguityError, DataError
from gbt.data.features import OTHER, as_feature, encode
from gbt.data.files.layout import Cells
from gbt.data.guesses.codes import suspect_code
from gbt.data.guesses.giveaways import copies_of, giveaways
from gbt.data.guesses.groups import groups_by, suggest_split
from gbt.data.guesses.identifiers import is_constant, reason_to_leave_out
from gbt.data.guesses.pairs import SAMPLE_ROWS, judged_rows, target_columns
from gbt.data.guesses.target import amounts_of, classes_of, suggest_target, suggest_task
from gbt.data.new_rows import cells_like, new_rows
from gbt.data.notes import Note, sentences
from gbt.data.phrases import counted, quoted
from gbt.data.reading import Source
from gbt.data.schema import Column, ReadOptions, Schema, Task, Types, column_name
from gbt.data.table import Table, check_types, labels_of, typed

#: All the columns to use or, as a mapping, whether to use some whatever is suggested.
type Columns = Iterable[Hashable] | Mapping[Hashable, bool] | None

MIN_ROWS = 10
JUDGED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Prepared:
    dataset: Dataset
    #: With every guess filled in.
    schema: Schema
    #: Whatever was dropped, changed or suspicious, from reading onwards.
    records: tuple[Note, ...]
    #: The position in the table of each row of the data set.
    rows: np.ndarray
    #: Each unused column, with the kind of note that says why.
    left_out: dict[str, str]

    @property
    def notes(self) -> tuple[str, ...]:
        return sentences(self.records)

    def features_of(
        self, other: pd.DataFrame | Source, **options: Any
    ) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The same features for every row of another table, and notes on what did not fit.

        Give the file rather than a DataFrame where there is one: its cells are then typed as
        the first table's were, not by their own look. `options` are those of `read_table`.
        """
        if isinstance(other, pd.DataFrame):
            table = Table.from_attrs(other)
            units = {name: column.unit for name, column in table.schema.columns.items()}
            cells = Cells(table.frame, list(table.notes), ReadOptions(**options))
        else:
            units, cells = {}, cells_like(self.schema, other, ReadOptions(**options))
        found = new_rows(self.schema, self.dataset.features, cells, units)
        return found.features, sentences(found.notes)


def prepare(
    table: pd.DataFrame,
    target: Hashable | None = None,
    *,
    task: Task | None = None,
    positive_class: object = None,
    columns: Columns = None,
    split_by: Hashable | None = None,
    types: Types | None = None,
    name: str = "Your table",
) -> Prepared:
    """Whatever is left as None is suggested. A number that names no column is a position."""
    if not isinstance(table, pd.DataFrame):
        raise DataError("The table must be a pandas DataFrame: read a file with read_table first.")
    _check_rows(len(table), "")
    read = Table.from_attrs(table)
    said = read.schema.with_types(types, names := read.frame.columns)
    for note in read.notes:
        if note.kind == "merged" and said[note.column].merge is False:
            raise DataError(f"{quoted(note.column)} was merged as it was read: tell read_table.")
    try:
        found = check_types(typed(read.frame, said, read.notes))
    except AmbiguityError as error:
        raise DataError(
            f"{error.doubt}: convert that column in pandas, or set its {error.option} in types."
        ) from error

    positive = None if positive_class is None else labels_of(pd.Series([positive_class]))[0]
    schema = replace(
        found.schema, task=task, positive_class=positive, random_split=split_by is False
    )
    if columns is not None:
        schema = _with_used(schema, [columns] if isinstance(columns, str) else columns)
    if target is not None:
        schema = schema.changed(column_name(names, target), role="target")
    if split_by is not None and split_by is not False:
        if (by := column_name(names, split_by)) == schema.target:
            raise DataError(f"{quoted(by)} is the target: split by another column.")
        if by != schema.split_by:
            schema = schema.changed(by, role="time" if schema[by].type == "date" else "group")
    return prepare_table(replace(found, schema=schema), name)


def _with_used(schema: Schema, columns: Iterable[Hashable]) -> Schema:
    names = schema.columns
    if isinstance(columns, Mapping):
        used = {column_name(names, name): bool(is_used) for name, is_used in columns.items()}
    else:
        used = dict.fromkeys(names, False) | {column_name(names, name): True for name in columns}
    changed = {name: replace(names[name], used=is_used) for name, is_used in used.items()}
    return replace(schema, columns={**names, **changed})


def prepare_table(table: Table, name: str) -> Prepared:
    _check_rows(len(table.frame), "")
    schema, notes, frame = table.schema, list(table.notes), table.frame
    sample = frame.iloc[judged := judged_rows(frame, JUDGED_ROWS)]
    target = schema.target or suggest_target(sample, schema)
    rows = np.flatnonzero(frame[target].notna())
    if len(rows) < len(frame):
        _check_rows(len(rows), f" with a value for {quoted(target)}")
        notes.append(Note("no target", target, numbers=(len(frame) - len(rows),)))
        frame = frame.iloc[rows].reset_index(drop=True)
        sample = frame.iloc[judged := judged_rows(frame, JUDGED_ROWS)]
    schema = schema.changed(target, role="target", used=False)
    schema, values, classes = _with_task(schema, frame[target])

    answers = target_columns(values[judged], len(classes))
    suggested = suggest_split(frame, sample.drop(columns=target), answers)
    if schema.random_split and (by := schema.split_by):
        schema = schema.changed(by, role=None)
    if suggested and schema.random_split:
        notes.append(Note("random split", suggested[0]))
    elif suggested and not schema.split_by:
        schema = schema.changed(suggested[0], role=suggested[1])
    groups = None
    if by := schema.split_by:
        groups = groups_by(frame[by], schema[by].role == "time")
        notes.append(Note(str(schema[by].role), by))

    left_out, copies = _left_out(table.frame, sample, schema)
    schema = _with_features(schema, frame, left_out)
    dates = tuple(column for column in schema.used if schema[column].type == "date")
    features = encode(frame, schema)
    dataset = Dataset(
        name, features, values, classes, target, private=True, dates=dates, groups=groups
    )

    few = judged[:: len(judged) // (SAMPLE_ROWS + 1) + 1]
    telling = {*copies, *giveaways(dataset.with_rows(few))}
    notes += [Note(why, column) for column, why in left_out.items() if why != "group"]
    notes += [Note("giveaway", column, (target,)) for column in schema.used if column in telling]
    notes += _column_notes(schema, sample)
    return Prepared(dataset, schema, tuple(dict.fromkeys(notes)), rows, left_out)


def _check_rows(count: int, which: str) -> None:
    if count < MIN_ROWS:
        raise DataError(
            f"The table has only {counted(count, 'row')}{which}, too few to train and test on: "
            f"bring at least {MIN_ROWS}."
        )


def _with_task(schema: Schema, answers: pd.Series) -> tuple[Schema, np.ndarray, tuple[str, ...]]:
    """The schema with its task and positive class, the target as numbers, and its classes."""
    if is_constant(answers):
        raise DataError(
            f"{quoted(answers.name)} has a single class, {quoted(answers.iloc[0])}, so there is "
            "nothing to tell apart: choose another target or add rows of another class."
        )
    if (task := schema.task or suggest_task(answers)) == "regression":
        return replace(schema, task=task, positive_class=None), amounts_of(answers), ()
    codes, classes = classes_of(answers, schema.positive_class)
    positive = classes[1] if len(classes) == 2 else None
    return replace(schema, task=task, positive_class=positive), codes, classes


def _left_out(
    whole: pd.DataFrame, sample: pd.DataFrame, schema: Schema
) -> tuple[dict[str, str], list[str]]:
    """Each unused column with its reason, and the copies of the target, used or not."""
    others = {name: column for name, column in schema.columns.items() if column.role != "target"}

    def reason(name: str) -> str | None:
        if others[name].used:
            return "empty" if whole[name].isna().all() else None
        is_group = others[name].role == "group"
        return "group" if is_group else reason_to_leave_out(whole[name], others[name].type)

    reasons = side_by_side(reason, others)
    useful = [name for name in others if not reasons[name]]
    copies = copies_of(sample[schema.target], sample[useful], schema.task == "regression")
    wanted = {name: column.used for name, column in others.items() if column.used is not None}
    # With nothing else to learn from, they are the lesson: y = x³.
    if any(wanted.get(name, name not in copies) for name in useful):
        reasons |= {name: "copy of the target" for name in copies if not wanted.get(name)}
    unused = {
        n: why or "not chosen" for n, why in reasons.items() if why or not wanted.get(n, True)
    }
    if len(unused) == len(others):
        raise DataError(
            f"No column is left to predict {quoted(schema.target)} from, once identifiers, "
            "constants and free text are set aside: choose the columns to use, or add some."
        )
    return unused, copies


def _with_features(schema: Schema, frame: pd.DataFrame, left_out: dict[str, str]) -> Schema:
    target, split_by = schema.target, schema.split_by

    def settled(name: str) -> Column:
        column, used = schema[name], name != target and name not in left_out
        if name not in (target, split_by):
            column = replace(column, role="feature" if used else "unused")
        return replace(as_feature(frame[name], column) if used else column, used=used)

    return replace(schema, columns=side_by_side(settled, frame.columns))


def _column_notes(schema: Schema, sample: pd.DataFrame) -> list[Note]:
    notes = []
    for name in (str(schema.target), *schema.used):
        column = schema[name]
        if column.type == "number" and (code := suspect_code(sample[name])) is not None:
            notes.append(Note("suspect code", name, (f"{code:.0f}",)))
        if column.type == "date" and column.used:
            notes.append(Note("dates", name))
        if column.date_parts:
            notes.append(Note("date parts", name, column.date_parts))
        if column.categories and column.categories[-1] == OTHER:
            notes.append(Note("pooled", name, (OTHER,), (len(column.categories) - 1,)))
    return notes
