"""Time `gbt predict` and find its peak memory, beside a plain pandas script, as files grow.

python -m benchmarks.scoring [ROWS ...]
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.timing import print_table
from gbt import BoostingClassifier
from gbt.data.preparing import prepare
from gbt.data.schema import Schema
from gbt.projects.project import Project

BLOCK_ROWS = 50_000
OURS = "from gbt.launcher import main; main()"
#: It guesses no types, checks nothing, and holds the whole table.
PANDAS = """
import sys, gbt, pandas as pd
_, _, project, table, _, output = sys.argv
rows = (pd.read_csv if table.endswith("csv") else pd.read_parquet)(table)
rows.assign(chance=gbt.load_model(project).predict_proba(rows)[:, 1]).to_csv(output, index=False)
"""


def block() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(BLOCK_ROWS, 8)).round(4)).add_prefix("x")
    for name in "plan", "town":
        rows[name] = rng.choice([f"{name} {number}" for number in range(12)], BLOCK_ROWS)
    return rows.assign(y=np.where(rows["x0"] + rng.normal(size=BLOCK_ROWS) > 0, "yes", "no"))


def write(path: Path, table: pa.Table, n_rows: int) -> None:
    is_text = path.suffix == ".csv"
    writer = pyarrow.csv.CSVWriter if is_text else pyarrow.parquet.ParquetWriter
    with writer(path, table.schema) as file:
        for start in range(0, n_rows, BLOCK_ROWS):
            file.write_table(table[: n_rows - start])


def run(script: str, *arguments: object) -> tuple[float, float, float]:
    """Seconds on the clock and of the processor, and peak megabytes, of a new process."""
    start, command = time.perf_counter(), [sys.executable, "-c", script, *map(str, arguments)]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def measured(folder: Path, sizes: list[int]) -> Iterator[list[object]]:
    rows = block()
    prepared = prepare(rows.head(5000), "y")
    booster = BoostingClassifier(200).fit(prepared.dataset.features, prepared.dataset.target)
    (project := folder / "model.gbt").write_bytes(
        Project.of(prepared, Schema(), booster).to_bytes()
    )
    for n_rows in sizes:
        for kind in "csv", "parquet":
            write(path := folder / f"rows.{kind}", pa.table(rows.drop(columns="y")), n_rows)
            arguments = "predict", project, path, "-o", folder / "out.csv"
            (ours, cpu, memory), (theirs, _, their_memory) = (
                run(script, *arguments) for script in (OURS, PANDAS)
            )
            title = f"{n_rows:,} rows of {kind}, {path.stat().st_size / 1e6:,.0f} MB"
            yield [title, ours, cpu, n_rows / ours, memory, theirs, their_memory]


if __name__ == "__main__":
    header = ["file", "gbt (s)", "processor (s)", "rows/s", "peak MB", "pandas (s)", "its peak MB"]
    with TemporaryDirectory() as folder:
        print_table(header, measured(Path(folder), [*map(int, sys.argv[1:])] or [1000, 1_000_000]))
