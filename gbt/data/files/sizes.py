"""The limits on a table, checked before the memory is spent."""

import gzip
import io
import zlib

from gbt import limits
from gbt.data.errors import DataError

MEGABYTE = 1 << 20
#: What a cell takes in memory, however little it took in the file.
CELL_BYTES = 8
BEST_DEFLATE_RATIO = 1032


def check_file_size(size: int) -> None:
    if size > limits.MAX_UPLOAD_MB * MEGABYTE:
        raise DataError(
            f"The file is over the limit of {limits.MAX_UPLOAD_MB:,} MB: keep a sample of its rows."
        )


def check_unpacked_size(size: int) -> None:
    if size > limits.MAX_UNPACKED_MB * MEGABYTE:
        raise DataError(
            f"Unpacked, the table is over the limit of {limits.MAX_UNPACKED_MB:,} MB: keep fewer "
            "rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > limits.MAX_ROWS:
        raise DataError(
            f"The table is over the limit of {limits.MAX_ROWS:,} rows: keep a sample of them."
        )
    if columns > limits.MAX_COLUMNS:
        raise DataError(
            f"The table is over the limit of {limits.MAX_COLUMNS:,} columns: keep fewer of them."
        )
    check_unpacked_size(rows * columns * CELL_BYTES)


def gunzip(content: bytes) -> bytes:
    # The quick refusal: a file ends with its size, unless it was cut short and that is noise.
    if (declared := int.from_bytes(content[-4:], "little")) <= len(content) * BEST_DEFLATE_RATIO:
        check_unpacked_size(declared)
    try:
        with gzip.open(io.BytesIO(content)) as file:
            unpacked = file.read(limits.MAX_UNPACKED_MB * MEGABYTE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError("The gzip file is damaged or cut short: compress it again.") from error
    check_unpacked_size(len(unpacked))
    return unpacked
