"""Reading a CSV beside pandas' and pyarrow's readers, how that scales, and refusing huge files.

The others are told the separator and the decimal mark, and leave dates and stray words as text.
pandas uses one core on bytes, such as an upload, and several on a path.
"""

import gzip
import io
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet

from benchmarks.timing import best_time, print_table
from gbt import DataError, limits, read_table
from gbt.data.files.sizes import MEGABYTE
from gbt.data.preparing import prepare

SECONDS = 2.0


def numbers(rows: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(rows, 18)).round(6)
    return pd.DataFrame(values).add_prefix("x").assign(y=np.arange(rows) % 2)


def customers(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=1500).strftime("%Y-%m-%d")
    return pd.DataFrame(
        {
            "id": "C" + pd.Series(range(rows)).astype("str"),
            "joined": days[rng.integers(0, len(days), rows)],
            **{f"kind {i}": rng.choice(["basic", "plus", "family", ""], rows) for i in range(5)},
            **{f"count {i}": rng.poisson(30, rows) for i in range(3)},
            **{f"spent {i}": rng.lognormal(5, 1, rows).round(2) for i in range(3)},
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 90, rows)),
            "left": rng.choice(["yes", "no"], rows),
        }
    )


FILES = {
    "numbers": (numbers, ",", "."),
    "mixed columns": (customers, ",", "."),
    "mixed, decimal commas": (customers, ";", ","),
}


def as_csv(make: Callable[[int], pd.DataFrame], megabytes: int, sep: str, decimal: str) -> bytes:
    def text(rows: int) -> bytes:
        frame = pa.Table.from_pandas(make(rows), preserve_index=False)
        options = pyarrow.csv.WriteOptions(delimiter=sep, quoting_style="none")
        pyarrow.csv.write_csv(frame, file := io.BytesIO(), options)
        return file.getvalue().replace(b".", decimal.encode())

    return text(5000 * megabytes * MEGABYTE // len(text(5000)))


def with_pyarrow(content: bytes, sep: str, decimal: str) -> pd.DataFrame:
    return pyarrow.csv.read_csv(
        pa.BufferReader(content),
        parse_options=pyarrow.csv.ParseOptions(delimiter=sep),
        convert_options=pyarrow.csv.ConvertOptions(decimal_point=decimal),
    ).to_pandas()


def reading(name: str, make: Callable[[int], pd.DataFrame], sep: str, decimal: str) -> list[object]:
    content = as_csv(make, 100, sep, decimal)
    with_pandas = partial(pd.read_csv, sep=sep, decimal=decimal)
    ours = best_time(partial(read_table, content), SECONDS)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        Path(file.name).write_bytes(content)
        others = [
            best_time(lambda: with_pandas(io.BytesIO(content)), SECONDS),
            best_time(lambda: with_pandas(file.name), SECONDS),
            best_time(lambda: with_pyarrow(content, sep, decimal), SECONDS),
        ]
    preparing = best_time(partial(prepare, read_table(content)), SECONDS)
    tenth = best_time(partial(read_table, as_csv(make, 10, sep, decimal)))
    return [name, ours, *(theirs / ours for theirs in others), preparing, ours / tenth]


def refuse(content: bytes) -> None:
    with suppress(DataError):
        read_table(content)
        raise AssertionError("The file was not refused.")


def refusing() -> Iterator[list[object]]:
    pieces = limits.MAX_UNPACKED_MB + 1
    chunk = pa.table({"x": ["x" * 1024] * 1024})
    huge = pa.concat_tables([chunk] * pieces)
    pyarrow.parquet.write_table(huge, parquet := io.BytesIO())
    pyarrow.feather.write_feather(huge, feather := io.BytesIO())
    files = {
        "too many rows": b"1,2\n" * (limits.MAX_ROWS + 100),
        "too many columns": (b"1," * 100 * limits.MAX_COLUMNS + b"1\n") * 100,
        "gzip that hides its size": gzip.compress(b"1,2\n" * (MEGABYTE // 4)) * pieces,
        "Parquet of repeated text": parquet.getvalue(),
        "Feather of repeated text": feather.getvalue(),
    }
    for name, content in files.items():
        yield [name, len(content) / MEGABYTE, best_time(partial(refuse, content))]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    speeds = ["× pandas' speed", "× pandas' from a path", "× pyarrow's"]
    print_table(
        ["100 MB of", "read_table, s", *speeds, "prepare, s", "time ÷ 10 MB's"],
        (reading(name, *style) for name, style in FILES.items()),
    )
    print_table(["past a limit", "file, MB", "refused in, s"], refusing())
