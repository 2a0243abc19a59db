"""Counts and users' own words, as they appear in notes and errors."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import islice

LONGEST_QUOTE = 60


def quoted(text: object) -> str:
    words = str(text)
    return f"“{words[:LONGEST_QUOTE]}…”" if len(words) > LONGEST_QUOTE else f"“{words}”"


def listed(items: Collection[object], most: int = 8) -> str:
    shown = [quoted(item) for item in islice(items, most)]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return joined(shown)


def joined(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def amount(value: float, digits: int = 3) -> str:
    """A measured number as people write it: 0.0123, 12,300 or 12.3M."""
    rounded = float(f"{value:.{digits}g}") + 0
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if size <= abs(rounded) < 1000 * size:
            return f"{rounded / size:g}{letter}"
    # Zeros are easier to read than an exponent, until they are too many to count.
    return f"{Decimal(f'{rounded:g}'):f}" if 1e-7 <= abs(rounded) < 1e-4 else f"{rounded:,g}"
