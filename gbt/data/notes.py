"""What was noticed, changed or left out in a table: records, and the words for them."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from gbt.data.dataset import Groups
from gbt.data.phrases import amount, listed, quoted


class Severity(IntEnum):
    #: The results may be wrong unless the user acts.
    DOUBT = 0
    #: Rows, columns or values are not used as they came.
    CHANGE = 1
    DETAIL = 2


#: By kind. {0} and {1} are a note's values, {n} and {m} its numbers, and {s} makes a plural of {n}.
WORDS = {
    Severity.DOUBT: {
        "giveaway": "{0} can be told almost perfectly from {columns}: leave out whatever you "
        "would not really know before the answer.",
        "suspect code": "{0} stands apart from the other values of {columns}. If it means “not "
        "measured”, name it as a missing-value code.",
        "random split": "Rows are held out at random, though {columns} shows that they belong "
        "together, so the scores may be too good.",
        "unreadable": "Check {columns}: most of its values, such as {values}, cannot be read.",
        "uncomputed": "Treated as missing {n} formula{s} with no stored result, first in row {m}: "
        "open the workbook in a spreadsheet program and save it.",
        "empty here": "Check {columns}: the models use it, but here it is empty.",
        "far off": "Check the unit of {columns}: most of its values are far from the first "
        "table's, which run from {n} to {m}.",
        "few percentages": "Check {columns}: only one of the tables writes it with a %, and so few "
        "values may not show their scale. Write it as the first table does.",
    },
    Severity.CHANGE: {
        "group": "Held out whole groups of {columns}, to score as for new ones.",
        "time": "Held out the latest rows by {columns}, to score as for the future.",
        "copy of the target": "Left out {columns}: the target in another form, which would give "
        "the answer away.",
        "identifier": "Left out {columns}: identifiers or names.",
        "free text": "Left out {columns}: free text.",
        "constant": "Left out {columns}: the same value in every row.",
        "empty": "Left out {columns}: no values.",
        "not chosen": "Left out {columns}: not among the chosen columns.",
        "not flat": "Left out {columns}: lists, records or raw bytes.",
        "no target": "Left out {n} row{s} with no {columns}.",
        "strays": "Treated as missing {n} unreadable value{s} in {columns}: {values}.",
        "enormous": "Treated as missing {n} infinite or enormous value{s} in {columns}.",
        "unseen": "Treated as missing {n} value{s} of {columns} that the first table does not "
        "have: {values}.",
        "pooled": "Kept the {n} commonest values of {columns} and pooled the rest as {0}.",
        "kept word": "Kept {values} as a category of {columns}.",
        "kept apart": "Kept {values} apart in {columns}, though they differ only in case.",
        "merged": "Respelled {n} label{s} in {columns} for case or spacing, such as {0} as {1}.",
        "mixed units": "Did not convert the amounts in {columns}, which mix {values}.",
        "divided": "Divided {columns} by 100, as only one of the tables writes it with a %.",
        "multiplied": "Multiplied {columns} by 100, as only one of the tables writes it with a %.",
    },
    Severity.DETAIL: {
        "dates": "Turned {columns} into a time in years.",
        "date parts": "Also took {values} from {columns}.",
        "encoding": "Took the text for {0}: set the encoding if letters look wrong.",
        "sheet": "Read the fullest visible sheet, {columns}, not {values}.",
        "zip": "Read {columns} from the zip file, not {values}.",
        "comments": "Skipped {n} comment line{s} among the rows: {values}.",
        "doubled tabs": "Took several tabs in a row for one, as no row lacks a value.",
        "titles": "Skipped {n} line{s} above the data: {values}.",
        "footer": "Skipped a line below the data: {0}.",
        "empty rows": "Skipped {n} empty row{s}.",
        "repeated header": "Skipped {n} row{s} repeating the header.",
        "short rows": "Filled the end of {n} short row{s} with missing values, first on line {m}.",
        "blank columns": "Left out {n} column{s} with no name or values.",
        "no header": "The first row was read as data, not as names, so the columns are numbered.",
        "renamed": "Gave blank or repeated column names new ones: {columns}.",
        "missing words": "Read {values} as missing in {columns}.",
        "unit": "Read {columns} as amounts in {0}.",
        "percentages": "Read the percentages in {columns} as fractions: 50% is 0.5.",
        "some percentages": "Dropped the % sign that only some values of {columns} have.",
        "bounds": "Read {values} in {columns} as the bound itself.",
        "decimals": "Took values like {0} in {columns} to have a decimal mark.",
        "thousands": "Took values like {0} in {columns} to have a thousands separator.",
        "day first": "Took dates like {0} in {columns} for day/month.",
        "month first": "Took dates like {0} in {columns} for month/day.",
    },
}
_SEVERITIES = {kind: severity for severity, kinds in WORDS.items() for kind in kinds}


class Note(NamedTuple):
    #: A key in WORDS.
    kind: str
    column: str = ""
    values: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()

    @property
    def severity(self) -> Severity:
        return _SEVERITIES[self.kind]


def gathered(notes: Iterable[Note]) -> dict[Note, list[str]]:
    """The columns of each note, where several differ in nothing else."""
    columns: dict[Note, list[str]] = {}
    for note in dict.fromkeys(notes):
        columns.setdefault(note._replace(column=""), []).append(note.column)
    return columns


def sentence(note: Note, columns: list[str]) -> str:
    numbers = [f"{x:,}" if isinstance(x, int) else amount(x, 6) for x in note.numbers]
    return WORDS[note.severity][note.kind].format(
        *map(quoted, note.values),
        **dict(zip("nm", numbers, strict=False)),
        columns=listed(columns),
        values=listed(note.values, 3),
        s="" if note.numbers[:1] == (1,) else "s",
    )


def sentences(notes: Iterable[Note]) -> tuple[str, ...]:
    return tuple(sentence(note, columns) for note, columns in gathered(notes).items())


def grouping_note(groups: Groups) -> str:
    return sentence(Note("time" if groups.are_periods else "group"), [groups.column])
