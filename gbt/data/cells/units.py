"""A column's unit. It is kept in the table's notes, which go wherever the table goes."""

import re
from collections.abc import Iterable

from gbt.data.phrases import quoted

PERCENT = "%"
#: Its groups are the quoted name of the column, and the unit.
AMOUNTS = re.compile(r"Read (“.*”) as amounts in (.+)\.")
PERCENTAGES = re.compile(r"Read the percentages in (“.*”) as fractions")


def unit_note(name: str, unit: str) -> str:
    if unit == PERCENT:
        return f"Read the percentages in {quoted(name)} as fractions: 50% is 0.5."
    return f"Read {quoted(name)} as amounts in {unit}."


def units_in(notes: Iterable[str]) -> dict[str, str]:
    """By the quoted name of the column."""
    units = {}
    for note in notes:
        if read := AMOUNTS.fullmatch(note):
            units[read[1]] = read[2]
        elif read := PERCENTAGES.match(note):
            units[read[1]] = PERCENT
    return units
