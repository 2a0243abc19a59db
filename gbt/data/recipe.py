"""Every choice that turns a file into a data set, so that code can repeat what the page did."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

Task = Literal["classification", "regression"]
Kind = Literal["number", "date", "category"]


@dataclass(frozen=True)
class Keywords:
    def keywords(self) -> dict[str, Any]:
        """The options that are set, as plain values whose `repr` is Python code."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class ReadOptions(Keywords):
    """The keywords of `read_table`. None means "work it out from the file"."""

    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    skip_rows: int | None = None
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class PrepareOptions(Keywords):
    """The keywords of `prepare`. None means "take the suggestion"."""

    target: str | None = None
    task: Task | None = None
    positive_class: str | None = None
    columns: tuple[str, ...] | dict[str, bool] | None = None
    split_by: str | Literal[False] | None = None

    def fits(self, names: Iterable[str]) -> bool:
        """Whether every column that it mentions is among these."""
        return set(filter(None, (self.target, self.split_by, *(self.columns or ())))) <= set(names)


@dataclass(frozen=True)
class Recipe:
    """`prepare(read_table(file_name, **reading.keywords()), **preparing.keywords())`."""

    file_name: str
    reading: ReadOptions
    preparing: PrepareOptions
    #: Whether `file_name` is a key of `catalogue.BUNDLED`, and so no file at all.
    bundled: bool = False

    def reading_code(self) -> str:
        """Lines of Python, with their import, that leave the table in the variable `table`."""
        if self.bundled:
            module, function = "gbt.data.catalogue", "bundled_table"
        else:
            module, function = "gbt", "read_table"
        options = (f", {name}={value!r}" for name, value in self.reading.keywords().items())
        call = f"{function}({self.file_name!r}{''.join(options)})"
        return f"from {module} import {function}\n\ntable = {call}"
