"""Files past a limit are refused before they are unpacked, and no input is worse than refused."""

import contextlib
import gzip
import io
import subprocess
import sys
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbt import DataError, limits, read_table
from gbt.data.preparing import prepare
from tests.data.files import arff, ods, rezipped, xls, zipped

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")
FORMATS = ("csv", "gzip", "excel", "parquet", "feather", "zip", "xls", "ods", "arff")


def saved(frame, kind):
    if kind == "gzip":
        return gzip.compress(saved(frame, "csv"), mtime=0)
    if kind == "zip":
        return zipped({"a.csv": saved(frame, "csv")})
    if kind == "arff":
        return arff(frame)
    if kind in ("xls", "ods"):
        return {"xls": xls, "ods": ods}[kind](Data=[list(frame), *frame.to_numpy().tolist()])
    options = {"index": False} if kind in ("csv", "excel") else {}
    getattr(frame, f"to_{kind}")(file := io.BytesIO(), **options)
    return file.getvalue()


def numbers(rows, columns):
    return pd.DataFrame(np.arange(rows * columns).reshape(rows, -1) % 7).add_prefix("x")


@pytest.mark.parametrize("kind", FORMATS)
def test_rows_and_columns_are_allowed_up_to_the_limit_and_no_further(kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    monkeypatch.setattr(limits, "MAX_COLUMNS", 5)
    assert read_table(saved(numbers(50, 5), kind)).shape == (50, 5)
    with pytest.raises(DataError, match="limit of 50 rows"):
        read_table(saved(numbers(51, 5), kind))
    with pytest.raises(DataError, match="limit of 5 columns"):
        read_table(saved(numbers(50, 6), kind))


def test_the_size_of_the_file_is_limited(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_UPLOAD_MB", 1)
    (tmp_path / "big.csv").write_bytes(content := b"1,2\n" * 300_000)
    for source in (content, tmp_path / "big.csv"):
        with pytest.raises(DataError, match="limit of 1 MB"):
            read_table(source)


def repeated(rows, columns, cell="x", sheets=1):
    """An ods file may say how often a row and a cell are repeated."""
    row = b'<table:table-row table:number-rows-repeated="%d">' % rows
    cells = b'<table:table-cell table:number-columns-repeated="%d" ' % columns
    return rezipped(
        ods(**{f"S{n}": [[cell]] for n in range(sheets)}),
        lambda xml: xml.replace(b"<table:table-row>", row).replace(b"<table:table-cell ", cells),
    )


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ9000"] = 1, 2
    book.save(file := io.BytesIO())
    return rezipped(file.getvalue(), lambda xml: xml.replace(b"A1:ZZ9000", b"A1:B2"))


def arrow(write, column, **options):
    write(pa.table({"x": column, "y": column}), file := io.BytesIO(), **options)
    return file.getvalue()


LONG = ["x" * 30_000] * 500
SMALL_BUT_HUGE = {
    "gzip": lambda: gzip.compress(b"1,2\n" * 5_000_000),
    "gzip in two parts": lambda: gzip.compress(b"1,2\n" * 5_000_000) + gzip.compress(b"1,2\n"),
    "short rows": lambda: b",".join(b"c%d" % i for i in range(999)) + b"\n1,2" * 9000,
    "xlsx text": lambda: saved(pd.DataFrame({"x": LONG, "y": 1}), "excel"),
    "xlsx far cell": far_cell,
    "zip": lambda: zipped({"a.csv": b"1,2\n" * 5_000_000}),
    "gzip in a zip": lambda: zipped({"a.csv.gz": gzip.compress(b"1,2\n" * 5_000_000)}),
    "xls text": lambda: xls(Data=[[cell, 1] for cell in LONG]),
    "xls far cell": lambda: xls(Data=[[1], *[[]] * 9000, [None] * 250 + [2]]),
    "ods repeats": lambda: repeated(1_000_000, 1000),
    "ods text": lambda: repeated(100, 100, LONG[0]),
    "ods sheets": lambda: repeated(1000, 100, 1, sheets=9),
    "sparse arff": lambda: (
        b"@relation r\n%b@data\n" % b"".join(b"@attribute a%d real\n" % n for n in range(999))
        + b"{}\n" * 9000
    ),
    "parquet zeros": lambda: arrow(pa.parquet.write_table, np.zeros(900_000)),
    "parquet dictionary": lambda: arrow(pa.parquet.write_table, LONG),
    "parquet text": lambda: arrow(pa.parquet.write_table, LONG, use_dictionary=False),
    "feather lz4": lambda: arrow(pa.feather.write_feather, LONG),
    "feather zstd": lambda: arrow(pa.feather.write_feather, LONG, compression="zstd"),
    "feather dictionary": lambda: arrow(
        pa.feather.write_feather, pa.array(LONG).dictionary_encode()
    ),
}


@pytest.mark.parametrize("kind", SMALL_BUT_HUGE)
def test_a_small_file_that_unpacks_to_a_huge_table_is_refused(kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 2)
    content = SMALL_BUT_HUGE[kind]()
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=r"Unpacked.*limit of 2 MB"):
            read_table(content)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_a_zip_that_understates_its_size_is_not_unpacked():
    content = zipped({"a.csv": b"1,2\n" * 5_000_000})
    content = content.replace((20_000_000).to_bytes(4, "little"), (99).to_bytes(4, "little"))
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="damaged"):
            read_table(content)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_the_empty_rest_of_an_ods_sheet_does_not_count():
    rest = (
        b'<table:table-row table:number-rows-repeated="1048570">\n'
        b'<table:table-cell table:number-columns-repeated="16384"/>\n</table:table-row>'
        b"</table:table>"
    )
    content = rezipped(saved(numbers(5, 2), "ods"), lambda x: x.replace(b"</table:table>", rest))
    assert read_table(content).shape == (5, 2)


ONE_LONG_CELL = """
import io, pandas, pyarrow
from gbt import read_table
from gbt.data.preparing import prepare
frame = pandas.DataFrame({"a": range(30_000), "b": ["no", "yes"] * 15_000, "y": [1, 2, 2] * 10_000})
frame.loc[5000, "b"] = "x" * 30_000 + " "
for write in (frame.to_csv, frame.to_parquet, frame.to_excel):
    write(file := io.BytesIO(), index=False)
    prepare(read_table(file.getvalue())).features_of(file.getvalue())
print(pyarrow.default_memory_pool().max_memory() >> 20)
"""


@pytest.mark.slow
def test_one_long_cell_does_not_reserve_its_length_for_every_row():
    assert int(subprocess.check_output([sys.executable, "-Wignore", "-c", ONE_LONG_CELL])) < 50


@pytest.mark.parametrize(
    "failure",
    [pa.ArrowMemoryError("malloc of size 64 failed"), OSError("LZ4: ERROR_allocation_failed")],
)
@pytest.mark.parametrize(
    ("kind", "reader"),
    [
        ("csv", "pyarrow.csv.read_csv"),
        ("parquet", "pyarrow.parquet.ParquetFile"),
        ("feather", "pyarrow.ipc.open_file"),
        ("xls", "xlrd.open_workbook"),
        ("zip", "zipfile.ZipFile.open"),
    ],
)
def test_lack_of_memory_is_not_called_damage(kind, reader, failure, monkeypatch):
    def fail(*_, **__):
        raise MemoryError if kind == "csv" else failure

    monkeypatch.setattr(reader, fail)
    with pytest.raises(DataError, match="does not fit in memory"):
        read_table(SOUND[kind])


def table_or_data_error(content, **options):
    with contextlib.suppress(DataError):
        table = read_table(content, **options)
        assert len(table) and table.columns.is_unique
        prepared = prepare(table)
        assert set(map(str, prepared.dataset.features.dtypes)) <= {"float64", "category"}
        assert np.isfinite(prepared.dataset.target).all()
        prepared.features_of(content)


CELLS = st.sampled_from(
    [
        *("", " ", "1", "0", "2.5", "1,5", "1.234", "1,234", "-", "?", "NA", "a", "A", "é", "x y"),
        *("$3", "4%", "(5)", "5.-", "1e999", "inf", "007", "3 kg", "9" * 25, "01/02/2024", "Total"),
        *(
            "2024-01-31",
            "0000-00-00",
            "31.12.99 25:61",
            "1 May 2024",
            '"',
            '"a,b"',
            "#",
            "\0",
            "\r",
        ),
    ]
) | st.text(max_size=4)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "separator": st.sampled_from([",", " ", "  ", "ab", '"']),
        "header": st.booleans(),
        "skip_rows": st.integers(-1, 30),
        "decimal": st.sampled_from(".,"),
        "day_first": st.booleans(),
        "encoding": st.sampled_from(["utf-8", "utf-16", "cp1252", "hex", "unknown"]),
    },
)


@st.composite
def messy_tables(draw):
    pools = draw(st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=1, max_size=5))
    random = draw(st.randoms(use_true_random=True))
    rows = [[random.choice(pool) for pool in pools] for _ in range(draw(st.integers(0, 30)))]
    for odd_row in draw(st.lists(st.lists(CELLS, max_size=6), max_size=3)):
        rows.insert(random.choice([0, len(rows), len(rows) // 2]), odd_row)
    return "\n".join(map(draw(st.sampled_from(",;\t| ")).join, rows)).encode()


@pytest.mark.slow
@settings(max_examples=300)
@given(messy_tables() | st.binary(), st.just({}) | OPTIONS)
def test_any_text_gives_a_table_or_a_data_error(content, options):
    table_or_data_error(content, **options)


SOUND = {kind: saved(numbers(12, 3).assign(y=["a", "b"] * 6), kind) for kind in FORMATS}


@pytest.mark.slow
@settings(max_examples=200)
@given(st.sampled_from(FORMATS), st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255))))
def test_any_damaged_file_gives_a_table_or_a_data_error(kind, damage):
    content = bytearray(SOUND[kind])
    for place, byte in damage[:3]:
        content[int(place * len(content))] = byte
    table_or_data_error(bytes(content))
