"""The limits on a table, checked before the memory is spent."""

from gbt import limits
from gbt.data.errors import DataError

MEGABYTE = 1 << 20
#: What a cell takes in memory, however little it took in the file.
CELL_BYTES = 8
NO_MEMORY = "The table does not fit in memory: keep fewer rows or columns."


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
