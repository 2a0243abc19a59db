"""The .gbt file: a zip of named parts, each some JSON facts and some arrays. It holds no pickle.

`index.json` has the version and, for each part, its facts and the type and shape of its arrays.
An array's bytes are the member `<part>/<array>`, little-endian, last axis fastest.
"""

import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.files.sizes import MEGABYTE
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.checks import reading

#: New parts and new facts leave this alone. Raise it only if an older gbt would misread the file.
VERSION = 1
INDEX = "index.json"
#: JSON takes many times its size in memory, so whatever is large belongs in an array.
MOST_INDEX_MB = 16
TYPES = ("|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f4", "<f8")


class Part(NamedTuple):
    #: Anything that JSON can hold.
    facts: Any
    #: Of numbers. Other bytes, such as a table's, go in as an array of uint8.
    arrays: Mapping[str, np.ndarray] = {}


def packed(parts: Mapping[str, Part]) -> bytes:
    """The same parts always give the same file."""
    index: dict[str, Any] = {}
    members = {}
    for name, part in parts.items():
        index[name] = {"facts": part.facts, "arrays": {}}
        for key, array in part.arrays.items():
            if (kind := array.dtype.newbyteorder("<").str) not in TYPES:
                raise TypeError(f"The array {name}/{key} holds {array.dtype}, not plain numbers.")
            index[name]["arrays"][key] = {"type": kind, "shape": array.shape}
            members[f"{name}/{key}"] = array.astype(kind, copy=False).tobytes()
    text = json.dumps({"format": "gbt", "version": VERSION, "parts": index}).encode()
    if len(text) > MOST_INDEX_MB * MEGABYTE:
        raise DataError(f"Names and labels take over {MOST_INDEX_MB} MB, too much for a .gbt file.")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in ({INDEX: text} | members).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


class Archive:
    """An open .gbt file. Only the parts that are asked for are unpacked."""

    def __init__(self, file: IO[bytes]) -> None:
        with reading(".gbt file"):
            self._zip = zipfile.ZipFile(file)
            has_index = INDEX in self._zip.namelist()
            index = json.loads(self._member(INDEX, MOST_INDEX_MB * MEGABYTE)) if has_index else {}
            if index.get("format") != "gbt":
                raise DataError("The file is a zip, but not a .gbt file: unzip it first.")
            if index["version"] > VERSION:
                raise DataError("The file was saved by a newer gbt: upgrade gbt to open it.")
            self._parts: dict[str, Any] = dict(index["parts"])

    def __contains__(self, name: str) -> bool:
        return name in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def n_bytes(self, name: str) -> int:
        """What a part's arrays take when they are unpacked."""
        if name not in self:
            raise DataError(f"The .gbt file has no {quoted(name)} in it.")
        with reading(".gbt file"):
            return sum(map(_n_bytes, self._parts[name]["arrays"].values()))

    def part(self, name: str) -> Part:
        """Its arrays are read-only."""
        if self.n_bytes(name) > limits.MAX_UNPACKED_MB * MEGABYTE:
            raise DataError(
                f"Unpacked, the file is over the limit of {limits.MAX_UNPACKED_MB:,} MB, set by "
                "GBT_MAX_UNPACKED_MB."
            )
        with reading(".gbt file"):
            arrays = {}
            for key, about in self._parts[name]["arrays"].items():
                data = self._member(f"{name}/{key}", _n_bytes(about))
                arrays[key] = np.frombuffer(data, about["type"]).reshape(about["shape"])
            return Part(self._parts[name]["facts"], arrays)

    def _member(self, name: str, most_bytes: int) -> bytes:
        about = self._zip.getinfo(name)
        # Other methods of compression cannot be stopped at a given size.
        is_plain = about.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not is_plain or about.file_size > most_bytes or about.header_offset < 0:
            raise ValueError(f"{name} is not as gbt writes it.")
        with self._zip.open(about) as member:
            return member.read(most_bytes + 1)


def _n_bytes(about: Any) -> int:
    kind, shape = about["type"], about["shape"]
    if kind not in TYPES or len(shape) > 8 or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("An array is not as gbt writes it.")
    return np.dtype(kind).itemsize * math.prod(shape)
