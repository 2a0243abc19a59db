"""Counts and users' own words, as they appear in notes and errors."""

from collections.abc import Collection
from itertools import islice

LONGEST_QUOTE = 60


def quoted(text: object) -> str:
    words = str(text)
    return f"“{words[:LONGEST_QUOTE]}…”" if len(words) > LONGEST_QUOTE else f"“{words}”"


def listed(items: Collection[object], most: int = 8) -> str:
    shown = [quoted(item) for item in islice(items, most)]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
