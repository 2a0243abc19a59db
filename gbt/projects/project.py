"""A project: how a table was read, the settings and the model, kept in one .gbt file."""

import io
import math
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.features import DATE_PARTS
from gbt.data.files.sizes import MEGABYTE, check_file_size, check_shape
from gbt.data.new_rows import Extent, extents
from gbt.data.preparing import Prepared
from gbt.data.schema import Schema
from gbt.ensembles.exchange import TreeModel, load_model
from gbt.ensembles.exchange.archive import INDEX, Archive, Part, packed
from gbt.ensembles.exchange.checks import DAMAGE, reading
from gbt.ensembles.exchange.model_part import MODEL, as_part, model_in

PROJECT, TABLE = "project", "table"


class TableFile(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Project:
    #: With every guess filled in. It reads any later table as the first was read.
    schema: Schema
    #: Only what the user said.
    said: Schema
    learned: Mapping[str, Extent]
    #: As in a link.
    settings: dict[str, str] = field(default_factory=dict)
    model: TreeModel | None = None
    #: The probability from which the second of two classes is predicted.
    threshold: float | None = None
    table: TableFile | None = None
    #: Whatever else is kept, such as a comparison's results.
    parts: Mapping[str, Part] = field(default_factory=dict)

    @classmethod
    def of(cls, prepared: Prepared, said: Schema, model: Any, **others: Any) -> Self:
        """A model's classes, if they are whole numbers, are positions among the data set's."""
        dataset, model = prepared.dataset, None if model is None else load_model(model)
        if model and model.classes is not None and model.classes.dtype.kind in "iu":
            model = replace(model, classes=np.array(dataset.classes, object)[model.classes])
        learned = extents(prepared.schema, dataset.features)
        return cls(prepared.schema, said, learned, model=model, **others)

    def to_bytes(self) -> bytes:
        facts = {
            "schema": self.schema.as_dict(),
            "said": self.said.as_dict(),
            # JSON has no NaN.
            "learned": {n: [x if x == x else None for x in xs] for n, xs in self.learned.items()},
            "settings": self.settings,
            "threshold": None if self.threshold is None else float(self.threshold),
        }
        parts = {**self.parts, PROJECT: Part(facts)}
        if self.model:
            parts[MODEL] = as_part(self.model)
        if self.table:
            content = np.frombuffer(self.table.content, np.uint8)
            parts[TABLE] = Part({"name": self.table.name}, {"content": content})
        return packed(parts)


def is_project(content: bytes) -> bool:
    """Whether this is a .gbt file, and not a workbook or a zipped table."""
    try:
        return (
            content.startswith(b"PK") and INDEX in zipfile.ZipFile(io.BytesIO(content)).namelist()
        )
    except DAMAGE:  # One that is cut short still begins with its index.
        return content[30:].startswith(INDEX.encode())


def open_project(source: str | os.PathLike[str] | bytes, only_model: bool = False) -> Project:
    """With `only_model`, the table and the further parts stay packed. Raises DataError."""
    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
        return _project_in(file, only_model)


def _project_in(file: IO[bytes], only_model: bool) -> Project:
    if file.read(2) != b"PK":
        raise DataError("The file is not a project: choose one that ends in .gbt.")
    archive = Archive(file)
    if PROJECT not in archive:
        raise DataError(
            "The file holds a model, but not how its table was read: open it as a model, or save "
            "a project from the dashboard or with gbt compare."
        )
    others = [] if only_model else [name for name in archive if name not in (PROJECT, MODEL)]
    if sum(map(archive.n_bytes, others)) > limits.MAX_UNPACKED_MB * MEGABYTE:
        raise DataError(
            f"Unpacked, the project is over the limit of {limits.MAX_UNPACKED_MB:,} MB."
        )
    if TABLE in others:
        check_file_size(archive.n_bytes(TABLE))
    parts = {name: archive.part(name) for name in others}
    facts, table = archive.part(PROJECT).facts, parts.pop(TABLE, None)
    with reading("project"):
        schema, said = _schema(facts["schema"]), _schema(facts["said"])
        learned = {name: _extent(*facts["learned"][name]) for name in schema.used}
        threshold = None if facts["threshold"] is None else float(facts["threshold"])
        _expect(schema.used and schema.target and not math.isnan(threshold or 0))
        for column in map(schema.__getitem__, schema.used):
            _expect(column.type in ("number", "date") or (column.type and column.categories))
        return Project(
            schema,
            said,
            learned,
            {str(name): str(value) for name, value in facts["settings"].items()},
            model_in(archive) if MODEL in archive else None,
            threshold,
            table and TableFile(str(table.facts["name"]), table.arrays["content"].tobytes()),
            parts,
        )


def _expect(is_so: object) -> None:
    if not is_so:
        raise ValueError("This is not as gbt writes it.")


def _extent(is_filled: object, *numbers: float | None) -> Extent:
    return Extent(bool(is_filled), *(math.nan if x is None else float(x) for x in numbers))


def _schema(stored: Any) -> Schema:
    """A schema checks its own choices. This checks its free fields too."""
    schema = Schema.from_dict(stored)
    check_shape(0, len(schema.columns))
    options = schema.reading
    texts = [options.separator, options.encoding, schema.positive_class]
    for column in schema.columns.values():
        texts.append(column.unit)
        _expect(set(column.date_parts or ()) <= set(DATE_PARTS))
        _expect(len(set(labels := column.categories or ())) == len(labels))
    _expect(all(isinstance(text, str | None) for text in texts))
    _expect(isinstance(options.skip_rows, int | None))
    _expect(isinstance(options.sheet, str | int | None))
    return schema
