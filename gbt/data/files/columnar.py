"""Parquet and Feather files, whose columns come with names and types."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq

from gbt.data.cells.text import spelled_out
from gbt.data.files.layout import ROW_NAMES, Cells
from gbt.data.files.refusals import damage_refused
from gbt.data.files.sizes import MEGABYTE, check_shape, check_unpacked_size
from gbt.data.notes import Note
from gbt.data.schema import ReadOptions

COLUMNAR = (b"PAR1\x15", b"ARROW1\0")
#: The first four bytes of an LZ4 and of a Zstandard frame.
COMPRESSED_FRAMES = (0x184D2204, 0xFD2FB528)
WHOLE_NUMBERS = pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32()
DAMAGED = "The Parquet or Feather file is damaged: save it again."


def read_columnar(content: bytes) -> Cells:
    with damage_refused(DAMAGED):
        return _cells_of(*(_parquet if content.startswith(b"PAR1") else _feather)(content))


def parquet_pieces(path: Path, n_cells: int) -> Iterator[tuple[Cells, float]]:
    """About so many cells at a time, each with the share of the file that has then been read."""
    with (
        damage_refused(DAMAGED),
        pq.ParquetFile(path, buffer_size=MEGABYTE, pre_buffer=False) as file,
    ):
        schema, done = file.schema_arrow, 0
        check_shape(0, len(schema))
        flat = [field.name for field in schema if _is_flat(field.type)]
        for batch in file.iter_batches(max(n_cells // len(schema), 1), columns=flat):
            done += len(batch)
            yield _cells_of(pa.table(batch), schema.names), done / file.metadata.num_rows


def _cells_of(table: pa.Table, names: list[str]) -> Cells:
    table.validate(full=True)
    whole = dict.fromkeys(WHOLE_NUMBERS, pd.Int64Dtype()).get  # A gap would make floats of them.
    columns = [x.to_pandas(date_as_object=False, types_mapper=whole) for x in table.columns]
    frame = pd.DataFrame(dict(enumerate(columns)))
    frame.columns = [ROW_NAMES if n == "__index_level_0__" else n for n in table.column_names]
    notes = [Note("not flat", name) for name in names if name not in table.column_names]
    return Cells(frame, notes, ReadOptions())


def _is_flat(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _is_flat(kind.value_type)
    is_special = isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    return not (pa.types.is_nested(kind) or is_special)


def _parquet(content: bytes) -> tuple[pa.Table, list[str]]:
    file = pq.ParquetFile(pa.BufferReader(content))
    metadata, schema = file.metadata, file.schema_arrow
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    check_shape(sum(group.num_rows for group in groups), len(schema))
    check_unpacked_size(sum(group.total_byte_size for group in groups))
    # Repeated text is stored once, so it is read that way and measured before it is spelled out.
    text = [field.name for field in schema if str(field.type).endswith("string")]
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=text)
    table = file.read([field.name for field in schema if _is_flat(field.type)])
    check_unpacked_size(sum(map(_spelled_out_size, table.columns)))
    columns = [
        pa.chunked_array(map(spelled_out, column.chunks), pa.large_string())
        if name in text
        else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return pa.table(columns, names=table.column_names), schema.names


def _spelled_out_size(column: pa.ChunkedArray) -> int:
    if not str(column.type).startswith(("dictionary<values=string", "dictionary<values=large_str")):
        return column.nbytes
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(length).as_py() or 0 for length in lengths)


def _feather(content: bytes) -> tuple[pa.Table, list[str]]:
    # Arrow does not tell the unpacked size, but each compressed buffer begins with its own.
    words = np.frombuffer(content, "<u8", len(content) // 8)
    sizes = words[:-1][np.isin(words[1:].view("<u4")[::2], COMPRESSED_FRAMES)]
    check_unpacked_size(int(sizes[sizes < 1 << 44].sum()))
    fragment = pyarrow.dataset.IpcFileFormat().make_fragment(pa.py_buffer(content))
    schema = fragment.physical_schema
    check_shape(fragment.count_rows(), len(schema))
    table = pa.ipc.open_file(pa.py_buffer(content)).read_all()
    table = table.select([i for i, field in enumerate(schema) if _is_flat(field.type)])
    check_unpacked_size(sum(map(_spelled_out_size, table.columns)))
    return table, schema.names
