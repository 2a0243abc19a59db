"""UBJSON, XGBoost's binary JSON, for the facts that treelite does not pass on."""

import re
import struct
from typing import Any

import numpy as np

from gbt.ensembles.exchange.checks import check_parts, require

CODES = {b"i": "b", b"U": "B", b"I": "h", b"l": "i", b"L": "q", b"d": "f", b"D": "d"}
NUMBERS = {marker: struct.Struct(f">{code}") for marker, code in CODES.items()}
TYPES = {marker: np.dtype(number.format) for marker, number in NUMBERS.items()}
#: Nearly all of a model is members like this: a short key, and an array of one type.
USUAL_MEMBER = re.compile(rb"L\0{7}([\1-\x20])(\w+)\[\$([iUIlLdD])#L(.{8})", re.DOTALL)
CONSTANTS = {b"T": True, b"F": False, b"Z": None}


class Document:
    """The decoded `value`. An array of one type is a view of the bytes, so it costs nothing."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at, self.n_values = data, 0, 0
        #: Where the last object under each key lies.
        self.spans: dict[str, slice] = {}
        self.value = self._value()
        require(self.at == len(data), "something follows its end")

    def _take(self, n_bytes: int) -> bytes:
        start, self.at = self.at, self.at + n_bytes
        if not start <= self.at <= len(self.data):
            raise EOFError
        return self.data[start : self.at]

    def _skips(self, marker: bytes) -> bool:
        is_next = self.data.startswith(marker, self.at)
        self.at += is_next
        return is_next

    def _number(self, marker: bytes) -> Any:
        number = NUMBERS[marker]
        return number.unpack(self._take(number.size))[0]

    def _length(self) -> int:
        length = self._number(self._take(1))
        if not 0 <= length <= len(self.data) - self.at:
            raise EOFError
        return length

    def _text(self) -> str:
        return self._take(self._length()).decode()

    def _count_value(self) -> None:
        self.n_values += 1
        if self.n_values % 1000 == 0:
            check_parts(2 * self.n_values)  # Most come with a key.

    def _value(self) -> Any:
        self._count_value()
        match marker := self._take(1):
            case b"[":
                return self._array()
            case b"{":
                return self._object()
            case b"S":
                return self._text()
        return CONSTANTS[marker] if marker in CONSTANTS else self._number(marker)

    def _array(self) -> Any:
        if self._skips(b"$"):
            number = NUMBERS[self._take(1)]
            require(self._skips(b"#"), "an array has no length")
            array = np.frombuffer(self.data, number.format, self._length(), self.at)
            self.at += array.nbytes
            return array
        if self._skips(b"#"):
            check_parts(length := self._length())
            return [self._value() for _ in range(length)]
        items = []
        while not self._skips(b"]"):
            items.append(self._value())
        return items

    def _object(self) -> dict[str, Any]:
        members: dict[str, Any] = {}
        while True:
            self._take_usual(members)
            if self._skips(b"}"):
                return members
            key, start = self._text(), self.at
            require(key not in members, "a part appears twice")
            members[key] = self._value()
            if isinstance(members[key], dict):
                self.spans[key] = slice(start, self.at)

    def _take_usual(self, members: dict[str, Any]) -> None:
        """A short cut past the methods above. Whatever is amiss is left for them to refuse."""
        while found := USUAL_MEMBER.match(self.data, self.at):
            n_letters, name, marker, count = found.groups()
            key, length, dtype = name.decode(), int.from_bytes(count), TYPES[marker]
            end = found.end() + length * dtype.itemsize
            if n_letters[0] != len(name) or key in members or end > len(self.data):
                return
            members[key] = np.frombuffer(self.data, dtype, length, found.end())
            self.at = end
            self._count_value()
