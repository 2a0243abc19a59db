"""Times of day and durations, as hours: 18:30, 6:30 PM, 18.30.00 and 1 day, 2:00:00."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from gbt.data.cells.text import Text, matches

HOURS = "hours"
DOTTED = r"^([012]?\d)\.([0-5]\d)\.([0-5]\d)$"
TIME = (
    r"^(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<first>\d+):(?P<second>[0-5]\d(?:\.\d+)?)"
    r"(?::(?P<third>[0-5]\d(?:\.\d+)?))? ?(?P<half>(?i:[ap]m))?$"
)


@dataclass(frozen=True)
class Times:
    text: Text
    is_read: np.ndarray

    @classmethod
    def of(cls, text: Text) -> Self:
        return cls(text, matches(text.values, f"{TIME}|{DOTTED}"))

    def read(self) -> np.ndarray:
        """The hours of each distinct value."""
        values = pc.replace_substring_regex(self.text.values, DOTTED, r"\1:\2:\3")
        parts = pc.extract_regex(pc.if_else(self.is_read, values, "0:00"), TIME)
        days, first, second, third = (
            pc.replace_substring_regex(parts.field(name), "^$", "0").cast("float64").to_numpy()
            for name in ("days", "first", "second", "third")
        )
        half = parts.field("half")
        first = np.where(matches(half, "."), first % 12 + 12 * matches(half, "[pP]"), first)
        hours = first + second / 60 + third / 3600
        # Beside 1:02:03, a 59:30 is minutes and seconds.
        is_short = self.is_read & ~matches(parts.field("third"), ".")
        if (first[is_short] > 24).any() and (self.is_read & ~is_short).any():
            hours = np.where(is_short, hours / 60, hours)
        hours = np.where(matches(parts.field("sign"), "-"), -hours, hours) + 24 * days
        return np.where(self.is_read, hours, np.nan)
