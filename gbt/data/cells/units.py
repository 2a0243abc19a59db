"""A column's unit. It is kept in the table's notes, which go wherever the table goes."""

import re
from collections.abc import Iterable

from gbt.data.wording import quoted

PERCENT = "%"
#: Its groups are the quoted name of the column, and the unit.
AMOUNTS = re.compile(r"Read (“.*”) as amounts in (.+)\.")


def unit_note(name: str, unit: str) -> str:
    if unit == PERCENT:
        return f"Read the percentages in {quoted(name)} as fractions: 50% is 0.5."
    return f"Read {quoted(name)} as amounts in {unit}."


def unit_of(name: str, notes: Iterable[str]) -> str:
    for note in notes:
        if note == unit_note(name, PERCENT):
            return PERCENT
        if (read := AMOUNTS.fullmatch(note)) and read[1] == quoted(name):
            return read[2]
    return ""
