"""The errors that users are meant to read."""


class DataError(ValueError):
    """The data cannot be used. The message names the cause and the remedy."""


class AmbiguityError(DataError):
    """A value can be read in two ways. `option` is the keyword of `read_table` that settles it."""

    def __init__(self, doubt: str, option: str) -> None:
        super().__init__(doubt, option)
        self.doubt, self.option = doubt, option

    def __str__(self) -> str:
        choice = {"decimal": "decimal mark", "day_first": "date order"}[self.option]
        remedy = f"choose the {choice} ({self.option})"
        return f"{self.doubt}, and nothing in the file settles it: {remedy}."
