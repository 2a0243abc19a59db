"""A TOML file as an editor saved it, and the line of a key, which tomllib does not tell."""

import tomllib
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gbt.data.files.encodings import likeliest_encoding

#: The keys, and the positions in lists, that lead to a value.
type Place = tuple[str | int, ...]


def text_of(content: bytes) -> str:
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = content.decode(likeliest_encoding(content, None), "replace")
    text = text.removeprefix("\ufeff").replace("\N{NO-BREAK SPACE}", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@lru_cache(256)
def line_of(text: str, place: Place) -> int:
    """From 1: the first line with which the valid `text` holds `place`."""
    lines = text.split("\n")
    return bisect_left(range(len(lines)), True, key=lambda n: _holds(_start(lines, n), place))


def _start(lines: list[str], n_lines: int) -> dict[str, Any]:
    """What these first lines say, read on to the end of any value that they leave open."""
    for end in range(n_lines, len(lines)):
        for closing in ("", "\n]"):
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads("\n".join(lines[:end]) + closing)
    return tomllib.loads("\n".join(lines))


def _holds(value: Any, place: Place) -> bool:
    try:
        for step in place:
            value = value[step]
    except LookupError:
        return False
    return True
