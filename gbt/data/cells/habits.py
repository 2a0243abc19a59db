"""How a file writes its values, which settles those that can be read in two ways."""

from dataclasses import dataclass

from gbt.data.errors import DataError
from gbt.data.recipe import ReadOptions


class AmbiguityError(DataError):
    """A value can be read in two ways. `option` is the keyword of `read_table` that settles it."""

    def __init__(self, doubt: str, option: str) -> None:
        super().__init__(doubt, option)
        self.doubt, self.option = doubt, option

    def __str__(self) -> str:
        choice = {"decimal": "decimal mark", "day_first": "date order"}[self.option]
        remedy = f"choose the {choice} ({self.option})"
        return f"{self.doubt}, and nothing in the file settles it: {remedy}."


@dataclass(frozen=True)
class Habits:
    """What the reader was told, and what the file's columns prove."""

    told: ReadOptions
    decimal_marks: set[str]
    #: Whether some column leaves no doubt that commas are never for thousands.
    has_european_style: bool
    #: True for day first.
    date_orders: set[bool]
    #: What its columns of numbers write for a missing value.
    missing_words: set[str]

    @property
    def decimal(self) -> str | None:
        return self.told.decimal or (
            min(self.decimal_marks) if len(self.decimal_marks) == 1 else None
        )

    @property
    def day_first(self) -> bool | None:
        if self.told.day_first is None and len(self.date_orders) == 1:
            return min(self.date_orders)
        return self.told.day_first
