"""The kinds of choice a visitor can make. Each knows its name in links and its valid values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Option[Value]:
    name: str
    label: str
    help: str
    default: Value
    #: Kept for the visitor, but never shown in a link.
    is_private: bool = field(default=False, kw_only=True)

    def parse(self, text: str) -> Value:
        """The nearest valid value, or the default: a link may have been damaged on its way."""
        raise NotImplementedError


@dataclass(frozen=True)
class Number[Amount: (int, float)](Option[Amount]):
    """A slider with these stops. A link may give any number between the first and the last."""

    stops: Sequence[Amount]

    def parse(self, text: str) -> Amount:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if math.isnan(number):
            number = self.default
        return type(self.default)(min(max(number, self.stops[0]), self.stops[-1]))

    def text(self, value: Amount) -> str:
        """As its slider shows it."""
        return f"{value:,g}"


@dataclass(frozen=True)
class Choice(Option[str]):
    #: The stable name of each alternative, with the words that are shown for it.
    titles: Mapping[str, str]

    def parse(self, text: str) -> str:
        return text if text in self.titles else self.default


@dataclass(frozen=True)
class Switch(Option[bool]):
    def parse(self, text: str) -> bool:
        return {"true": True, "false": False}.get(text.lower(), self.default)
