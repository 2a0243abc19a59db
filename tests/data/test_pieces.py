"""A file read in pieces, against the same file read whole."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from gbt import DataError
from gbt.data.errors import AmbiguityError
from gbt.data.new_rows import cells_like, extents, new_rows
from gbt.data.notes import sentences
from gbt.data.pieces import text
from gbt.data.pieces.rows import SecondTable
from gbt.data.preparing import prepare_table
from gbt.data.reading import read_cells, table_of
from gbt.data.schema import ReadOptions, Schema
from tests.projects.shop import customers, fitted

N_ROWS = 90


@pytest.fixture(autouse=True)
def short_head(monkeypatch):
    """Or else all of so short a file would be among the witnesses."""
    monkeypatch.setattr(text, "HEAD_ROWS", 8)


def csv_of(rows, **options):
    return rows.to_csv(index=False, **options).encode()


def with_cells(name, usual=None, **odd):
    """`odd` are cells by their row, as in row_70="x"."""
    rows = customers(N_ROWS, seed=1).astype(str)
    if usual:
        rows[name] = [usual(number) for number in range(N_ROWS)]
    for place, cell in odd.items():
        rows.loc[int(place.removeprefix("row_")), name] = cell
    return rows


def with_lines(**lines):
    written = csv_of(customers(N_ROWS, seed=1)).decode().splitlines()
    for place, line in sorted(lines.items(), reverse=True):
        written.insert(int(place.removeprefix("at_")), line)
    return "\n".join(written).encode()


def parquet():
    rows = customers(N_ROWS, seed=1).astype({"plan": "category"})
    rows["joined"] = pd.to_datetime(rows["joined"], dayfirst=True)
    rows["visits"] = pd.array([None, *range(N_ROWS - 1)], "Int32")
    rows.to_parquet(file := io.BytesIO(), row_group_size=25)
    return file.getvalue()


HEADER = "id,spend,discount,joined,plan,left"
FILES = {
    "plain": lambda: with_lines(),
    "gzip": lambda: gzip.compress(with_lines()),
    "parquet": parquet,
    "windows": lambda: b"\xef\xbb\xbf" + with_lines().replace(b"\n", b"\r\n"),
    "old mac": lambda: with_lines().replace(b"\n", b"\r"),
    "utf-16": lambda: with_lines().decode().encode("utf-16"),
    "western": lambda: with_lines().decode().encode("cp1252"),
    "semicolons": lambda: csv_of(customers(N_ROWS, seed=1), sep=";", decimal=","),
    "a late comma proves the mark": lambda: csv_of(
        with_cells("spend", lambda n: f"1.{n + 100}", row_70="12,5")
    ),
    "a late month proves the order": lambda: csv_of(
        with_cells("joined", lambda n: f"0{n % 9 + 1}/0{n % 7 + 1}/2021", row_70="03/25/2021")
    ),
    "a late number without its %": lambda: csv_of(with_cells("discount", row_70="15")),
    "a late % among fractions": lambda: csv_of(
        with_cells("discount", lambda n: "0.2", row_70="5%")
    ),
    "percentages without the sign": lambda: csv_of(
        with_cells("discount", lambda n: "0.5" if n < 35 else str(n))
    ),
    "a unit in all but one cell": lambda: csv_of(
        with_cells("spend", lambda n: f"{n + 200}kg", row_70="300")
    ),
    "a unit": lambda: csv_of(with_cells("spend", lambda n: f"{n + 200}kg")),
    "strays": lambda: csv_of(with_cells("spend", row_3="ask", row_50="tbd", row_70="ask")),
    "new labels": lambda: csv_of(with_cells("plan", row_3="gold", row_40="PRO", row_70="tin")),
    "quotes": lambda: csv_of(with_cells("id", lambda n: f'a "{n}",\nb\r\n"')),
    "inches": lambda: with_lines().replace(b"\nc1", b'\n5" c1'),
    "titles and totals": lambda: with_lines(at_0="Shop report\n", at_99="\nTotal,1,,,,\n\n"),
    "a total that is data": lambda: with_lines(
        at_40="Total,200,5%,20/02/2021,pro,no", at_99="Total,300,5%,20/02/2021,pro,no"
    ),
    "comments, blanks and headers": lambda: with_lines(
        at_20="# a remark", at_30="\n\n", at_45=HEADER, at_60="c,150", at_70=",,,,,"
    ),
    "a column with no name and one late value": lambda: (
        with_lines().replace(b"\n", b",\n").replace(b",\nc70,", b",x\nc70,") + b","
    ),
}


def read_both_ways(path, piece_bytes, prepared):
    first, learned = prepared.schema, extents(prepared.schema, prepared.dataset.features)
    cells = cells_like(first, path, ReadOptions())
    whole = new_rows(first, learned, cells, {})
    table = SecondTable(first, learned, path, piece_bytes=piece_bytes)
    pieces = list(table)
    assert len(pieces) > 2
    features = pd.concat([rows.features for _, rows in pieces], ignore_index=True)
    pd.testing.assert_frame_equal(features, whole.features, check_exact=True)
    written = pd.concat([frame for frame, _ in pieces], ignore_index=True)
    assert written.astype(str).fillna("").equals(cells.frame.astype(str).fillna(""))
    return table.notes, whole.notes


@pytest.mark.parametrize("name", FILES)
def test_pieces_give_what_the_whole_file_gives(name, tmp_path):
    (path := tmp_path / "new").write_bytes(FILES[name]())
    ours, theirs = read_both_ways(path, 1100, fitted()[2])
    assert {(n.kind, n.column, n.numbers) for n in ours} == {
        (n.kind, n.column, n.numbers) for n in theirs
    }
    assert len(sentences(ours)) == len(sentences(theirs))


def test_a_piece_may_end_at_any_character(tmp_path):
    rows = with_cells("id", row_1='"\r\n', row_2="\ufeffa").head(6)
    (path := tmp_path / "new").write_bytes(csv_of(rows, lineterminator="\r\n"))
    for piece_bytes in range(84, 96):
        read_both_ways(path, piece_bytes, fitted()[2])


def test_a_value_that_nothing_settles_is_refused(tmp_path):
    first = customers().assign(spend=np.arange(300) % 50)
    said = Schema().changed("left", role="target")
    prepared = prepare_table(table_of(read_cells(csv_of(first, sep=";"), ReadOptions()), said), "")
    (path := tmp_path / "new").write_bytes(
        csv_of(with_cells("spend", str, row_70="1.234"), sep=";")
    )
    learned = extents(prepared.schema, prepared.dataset.features)
    with pytest.raises(AmbiguityError, match=r"“1\.234” in “spend” could be"):
        list(SecondTable(prepared.schema, learned, path, piece_bytes=500))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_lines(at_70="c,1,2%,20/02/2021,pro,no,extra"), "Line 71 has 7 values"),
        (with_lines(at_70='"c,1,2%,20/02/2021,pro,no'), "quote on line 71"),
        (gzip.compress(with_lines())[:-20], "gzip file is damaged"),
        (with_lines().replace(b"spend", b"cost"), "lacks “spend”"),
        (parquet()[:-20], "damaged"),
    ],
    ids=range(5),
)
def test_faults_are_named_by_their_line_in_the_file(content, words, tmp_path):
    (path := tmp_path / "new").write_bytes(content)
    prepared = fitted()[2]
    learned = extents(prepared.schema, prepared.dataset.features)
    with pytest.raises(DataError, match=words):
        list(SecondTable(prepared.schema, learned, path, piece_bytes=500))
