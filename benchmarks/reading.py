"""Reading a CSV beside pandas' and pyarrow's readers, how that scales, and refusing huge files.

The others are told the separator and the decimal mark, and leave dates and stray words as text.
"""

import gzip
import io
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet

from gbt import DataError, limits, read_table
from gbt.data.formats.sizes import MEGABYTE
from gbt.data.preparing import prepare


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(3))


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


def with_pandas(content: bytes, sep: str, decimal: str) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content), sep=sep, decimal=decimal)


def reading() -> None:
    print("| 100 MB of | read_table | × pandas' speed | × pyarrow's | prepare | time ÷ 10 MB's |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, make, *style in [
        ("numbers", numbers, ",", "."),
        ("mixed columns", customers, ",", "."),
        ("mixed, decimal commas", customers, ";", ","),
    ]:
        content = as_csv(make, 100, *style)
        ours = seconds(partial(read_table, content))
        pandas, arrow = (seconds(partial(f, content, *style)) for f in (with_pandas, with_pyarrow))
        preparing = seconds(partial(prepare, read_table(content)))
        tenth = seconds(partial(read_table, as_csv(make, 10, *style)))
        print(
            f"| {name} | {ours:.2f} s | {pandas / ours:.2f} | {arrow / ours:.2f} "
            f"| {preparing:.2f} s | {ours / tenth:.1f} |"
        )


def refuse(content: bytes) -> None:
    with suppress(DataError):
        read_table(content)
        raise AssertionError("The file was not refused.")


def refusing() -> None:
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
    print("\n| past a limit | file | refused in |\n|---|--:|--:|")
    for name, content in files.items():
        taken = seconds(partial(refuse, content))
        print(f"| {name} | {len(content) / MEGABYTE:.1f} MB | {taken:.2f} s |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    reading()
    refusing()
