"""How a file is read and what each column is, as plain data.

None means "not said". The user's choices are a schema with few fields set; guesses fill in the
rest; and the full schema then reads any later table as the first was read.
"""

import unicodedata
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any, Literal, Self, get_args

from gbt.data.errors import DataError
from gbt.data.phrases import listed, quoted

Task = Literal["classification", "regression"]
Type = Literal["number", "date", "category", "text"]
Role = Literal["feature", "target", "group", "time", "unused"]
#: A column that takes one of these roles takes it from whichever column has these.
SOLE_ROLES = {"target": ("target",), "group": ("group", "time"), "time": ("group", "time")}
#: The `types=` of the Python API: for each column a type, a role, or several fields of Column.
Types = Mapping[Any, str | Mapping[str, Any]]


@dataclass(frozen=True)
class Choices:
    def keywords(self) -> dict[str, Any]:
        """The fields that are set, as plain values whose `repr` is Python code."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def __post_init__(self) -> None:
        for name, value in self.keywords().items():
            if name in ALLOWED and (value not in ALLOWED[name] or type(value) not in (str, bool)):
                raise DataError(f"{name} must be one of {ALLOWED[name]}, not {value!r}.")


ALLOWED: dict[str, tuple[object, ...]] = {
    "type": get_args(Type),
    "role": get_args(Role),
    "task": get_args(Task),
    "decimal": (".", ","),
    **dict.fromkeys(("header", "day_first", "merge", "used"), (True, False)),
}


@dataclass(frozen=True)
class ReadOptions(Choices):
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    skip_rows: int | None = None
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Column(Choices):
    type: Type | None = None
    unit: str | None = None
    #: The codes that stand for a missing value, such as "-999".
    missing: tuple[str, ...] | None = None
    #: Whether labels that differ only in case or spacing are one label.
    merge: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None

    role: Role | None = None
    #: Whether the models learn from it. A time usually is used, and a group usually is not.
    used: bool | None = None
    categories: tuple[str, ...] | None = None
    date_parts: tuple[str, ...] | None = None

    @property
    def cells(self) -> Self:
        """Only the fields that decide how its cells are read."""
        return replace(self, role=None, used=None, categories=None, date_parts=None)


@dataclass(frozen=True)
class Schema(Choices):
    reading: ReadOptions = field(default_factory=ReadOptions)
    columns: Mapping[str, Column] = field(default_factory=dict)
    task: Task | None = None
    positive_class: str | None = None
    #: Whether rows are held out at random, even if they seem to belong together.
    random_split: bool = False

    def __getitem__(self, name: str) -> Column:
        return self.columns.get(name) or Column()

    def holder_of(self, *roles: str) -> str | None:
        return next((name for name, column in self.columns.items() if column.role in roles), None)

    @property
    def target(self) -> str | None:
        return self.holder_of("target")

    @property
    def split_by(self) -> str | None:
        return self.holder_of("group", "time")

    @property
    def used(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.used]

    @property
    def cell_types(self) -> dict[str, dict[str, Any]]:
        """What it says about reading cells, as `types=` takes it."""
        return {name: said for name in self.columns if (said := self[name].cells.keywords())}

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        columns = {name: column.keywords() for name, column in self.columns.items()}
        return self.keywords() | {"reading": self.reading.keywords(), "columns": columns}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        columns = {name: Column(**_fields(said)) for name, said in stored["columns"].items()}
        return cls(**{**stored, "reading": ReadOptions(**stored["reading"]), "columns": columns})

    def changed(self, name: str, /, **changes: Any) -> Self:
        columns, role = dict(self.columns), changes.get("role")
        if role in SOLE_ROLES and (holder := self.holder_of(*SOLE_ROLES[role])):
            columns[holder] = replace(self[holder], role=None)
        if role in ("feature", "unused"):
            changes["used"] = role == "feature"
        return replace(self, columns=columns | {name: replace(self[name], **changes)})

    def with_types(self, types: Types | None, names: Collection[str]) -> Self:
        schema = self
        for wanted, said in (types or {}).items():
            schema = schema.changed(column_name(names, wanted), **_fields(said))
        roles = [f["role"] for f in map(_fields, (types or {}).values()) if "role" in f]
        if roles.count("target") > 1 or roles.count("group") + roles.count("time") > 1:
            raise DataError("Only one column can be the target, and one the group or the time.")
        return schema


def _fields(said: str | Mapping[str, Any]) -> dict[str, Any]:
    words, known = ALLOWED["type"] + ALLOWED["role"], [each.name for each in fields(Column)]
    if not isinstance(said, Mapping):
        if said not in words:
            raise DataError(f"There is no type {quoted(said)}: choose from {listed(words, 9)}.")
        return {"type" if said in ALLOWED["type"] else "role": said}
    if unknown := set(said) - set(known):
        raise DataError(f"A column has no {listed(unknown)}: choose from {listed(known, 10)}.")
    changes = dict(said)
    for name in ("missing", "categories", "date_parts"):
        if (value := said.get(name)) is not None:
            is_one = isinstance(value, str) or not isinstance(value, Collection)
            changes[name] = tuple(map(str, [value] if is_one else value))
    return changes


def clean_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).split())


def column_name(names: Collection[str], wanted: Hashable) -> str:
    """A number that names no column is a position."""
    if (name := clean_name(wanted)) in names:
        return name
    if isinstance(wanted, Integral) and -len(names) <= int(wanted) < len(names):
        return list(names)[wanted]
    raise DataError(f"There is no column {quoted(wanted)}: choose from {listed(names, 20)}.")
