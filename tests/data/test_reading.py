"""One table, saved in the many ways that people save tables, must always read the same."""

import gzip
import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gbt import DataError, read_table
from gbt.data.preparing import prepare
from gbt.data.reading import TableNote
from tests.data.files import ods, xls, xlsx, zipped

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")

TABLE = pd.DataFrame(
    {
        "city": ["Zürich", "São Paulo", "Köln, Süd", "Zürich"] * 5,
        "income": [1234.5 + 310.25 * i for i in range(20)],
        "visits": [(7 * i) % 11 for i in range(20)],
        "bought": ["yes", "no", "no", "yes", "no"] * 4,
    }
)
CSV = TABLE.to_csv(index=False)
HEADER, *ROWS = CSV.splitlines()


def lines(*parts):
    return "\n".join(parts).encode()


def saved(method, frame=TABLE, **options):
    file = io.BytesIO()
    getattr(frame, method)(file, **options)
    return file.getvalue()


def notes(table):
    return " ".join(table.attrs["notes"])


GRID = [list(TABLE), *TABLE.to_numpy().tolist()]
ALIGNED = "\n".join("".join(f"{cell!s:>14}" for cell in row) for row in GRID)
SAME = {
    "plain": CSV.encode(),
    **{code: CSV.encode(code) for code in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "crlf": CSV.replace("\n", "\r\n").encode(),
    "cr": CSV.replace("\n", "\r").encode(),
    **{f"by {sep!r}": saved("to_csv", index=False, sep=sep) for sep in "\t;| "},
    "decimal commas": saved("to_csv", index=False, sep=";", decimal=","),
    "decimal commas, tabs": saved("to_csv", index=False, sep="\t", decimal=","),
    "decimal commas, quoted": saved("to_csv", index=False, decimal=","),
    "all quoted": saved("to_csv", index=False, quoting=1),
    "space before quotes": saved("to_csv", index=False, quoting=1).replace(b'","', b'", "'),
    "aligned": ALIGNED.encode(),
    "sep line": lines("sep=,", HEADER, *ROWS),
    "titles": lines("Sales report", "Made on 1 May, by Ann", "", HEADER, *ROWS),
    "padded titles": lines("Sales report,,,", "Year,2024,,", ",,,", HEADER, *ROWS),
    "comments": lines("# one, two, three, four", "# five", HEADER, *ROWS),
    "comments among rows": lines(
        HEADER, "#first", *ROWS[:9], "# second batch", "# a, b, c, d", "# a,b,c,d,e", *ROWS[9:], "#"
    ),
    "comments among spaces": saved("to_csv", index=False, sep=" ").replace(
        b" no\n", b" no\n# the next batch\n#and more\n", 2
    ),
    "doubled tabs": saved("to_csv", index=False, sep="\t").replace(b"5\t", b"5\t\t", 3),
    "mostly doubled tabs": saved("to_csv", index=False, sep="\t").replace(b"5\t", b"5\t\t"),
    "survey": lines(
        HEADER,
        'Where do you live?,"Your income, in EUR",Visits in 2024,Did you buy?',
        ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(4)),
        *ROWS,
    ),
    "words and units": lines(HEADER, "City,Net income,Visits,Bought", "-,EUR,count,-", *ROWS),
    "units": lines(HEADER, "-,EUR,count,-", *ROWS),
    "empty rows": lines("", HEADER, "", *ROWS[:5], ",,,", "  ", *ROWS[5:], "", ""),
    "footer": lines(HEADER, *ROWS, "Total,83637.5,99,", "", "Source: our shop"),
    "header again": lines(HEADER, *ROWS[:9], HEADER, *ROWS[9:]),
    "trailing on all": CSV.replace("\n", ",\n").encode(),
    "trailing on rows": lines(HEADER, *(f"{row}," for row in ROWS)),
    "trailing on header": lines(f"{HEADER},", *ROWS),
    "trailing on one": lines(HEADER, f"{ROWS[0]},,", *ROWS[1:]),
    "margin": lines(*(f",{row}" for row in (HEADER, *ROWS))),
    "case and padding": CSV.replace(",yes", ", YES ", 2).encode(),
    "decomposed accents": CSV.replace("ü", "u\u0308", 3).encode(),
    "gzip": gzip.compress(CSV.encode()),
    "gzip in two parts": gzip.compress(CSV[:99].encode()) + gzip.compress(CSV[99:].encode()),
    "parquet": saved("to_parquet"),
    "feather": saved("to_feather"),
    "xlsx": saved("to_excel", index=False),
    **{
        f"{book.__name__} with a cover": book(About=[["Read me"]], Data=[["Title"], [], *GRID])
        for book in (xlsx, xls, ods)
    },
    "ods": saved("to_excel", index=False, engine="odf"),
    **{
        f"{book.__name__} with margins": book(Data=[[], *([None, *row] for row in GRID)])
        for book in (xlsx, xls, ods)
    },
    "zip": zipped({"table.csv": CSV}),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_reads_as_the_clean_table(form):
    assert_frame_equal(read_table(SAME[form]), TABLE)


@pytest.mark.parametrize(
    "form",
    [
        *("titles", "units", "empty rows", "footer", "header again", "margin", "case and padding"),
        *("comments among rows", "doubled tabs", "survey"),
    ],
)
def test_python_callers_hear_of_every_change(form):
    with pytest.warns(TableNote) as heard:
        table = read_table(SAME[form])
    assert str(heard[0].message) == notes(table)
    assert set(table.attrs["notes"]) <= set(prepare(table).notes)


def test_a_guessed_encoding_is_named():
    assert "set the encoding" in notes(read_table(SAME["cp1252"]))


def test_a_clean_file_has_no_notes(tmp_path):
    (tmp_path / "a.csv").write_bytes(SAME["plain"])
    with warnings.catch_warnings(action="error"):
        assert read_table(tmp_path / "a.csv").attrs["notes"] == ()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2.5,a\n2,3.5,b\n3,1.5,a\n", None),
        ("1,5;2,5\n2,25;3,5\n3,1;1,5\n", None),
        ("1,5 2,5\n2,25 3,5\n3,1 1,5\n", None),
        ("?,2.5,a\n2,3.5,b\n3,1.5,a\n", None),
        ("5,,,,a\n" + "2,3.5,1,1,b\n3,1.5,2,2,a\n" * 3, None),
        ("oops,2.5,7,a\n" + "2,3.5,1,b\n3,1.5,2,a\n" * 3, None),
        ("x,s,n\n" + "x,y,n\nb,s,w\n" * 4, None),
        ("0,1,2\n" + "0,1,2\n1,0,0\n" * 4, None),
        ("cap,skin,colour\n" + "x,y,n\nb,s,w\n" * 4, ["cap", "skin", "colour"]),
        ("land,2019,2020\nPeru,1.5,2\nChad,2.5,3\nLaos,4,1\n", ["land", "2019", "2020"]),
        *(
            (f"land,{names}\nPeru,1.5,2,7\nChad,2.5,3,1\nLaos,4,1,2\n", ["land", *names.split(",")])
            for names in (
                "2020-08,2020-09,2020-10",
                "1/22/20,1/23/20,1/24/20",
                "01.08.2020,01.09.2020,01.10.2020",
                "0-14,15-64,65+",
                "06:00,12:00,18:00",
                "1990,2000,2005",
                "2022,2021,2020",
            )
        ),
        ("Peru,2020-08,2020-09\nChad,2020-01,2020-03\nLaos,2021-01,2021-02\n", None),
        ("1951,1961\n1952,1950\n1953,1940\n", None),
        ("# of rooms,price\n1,2\n3,4\n", ["# of rooms", "price"]),
        ("a,b,c\n" + "x,secret,secret\n" * 2 + "x,1,2\n" * 30, ["a", "b", "c"]),
        ("a,b,c\nq,r,s\n" + "x,y,x\ny,x,y\n" * 20, ["a", "b", "c"]),
        (
            "a,b,c\n" + "".join(f"r{n},{'1,2' if n % 9 else 'secret,secret'}\n" for n in range(30)),
            ["a", "b", "c"],
        ),
        ("400,402,404,y\n" + "1.5,2,1,a\n2.5,3,1,b\n" * 3, ["400", "402", "404", "y"]),
        ("0,1,2\n1.5,2.5,0\n2.5,3.5,1\n", ["0", "1", "2"]),
        ("# x y\n1.5 2\n2.5 3\n", ["x", "y"]),
        ("a,a,,a (2)\n1,2,3,4\n1,6,7,8\n", ["a", "a (3)", "column 3", "a (2)"]),
        ('"x" "y"\n"Fiat 128" 1.5 2\n"Volvo" 2.5 3\n', ["row id", "x", "y"]),
        ('"","x","y"\n"1",1.5,2\n"2",2.5,3\n', ["row id", "x", "y"]),
        (",y,sex\n" + "".join(f"{i},y,m\n" for i in range(9)), ["row id", "y", "sex"]),
        (",1,5,7\nlow,3,4,9\nhigh,5,6,1\n", ["row id", "1", "5", "7"]),
        (",text\nV1,one\nV2,two\n", ["row id", "text"]),
        (",2.5,a\n7,3.5,b\n3,1.5,a\n", None),
        (",,,y\n1,2,3,4\n1,6,7,8\n", ["column 1", "column 2", "column 3", "y"]),
    ],
)
def test_the_header_is_told_from_data(text, names):
    table = read_table(text.encode())
    assert list(table) == (names or [f"column {i + 1}" for i in range(table.shape[1])])
    assert len(table) == text.count("\n") - bool(names)
    assert table.shape[1] > 1


def test_a_header_of_months_is_found_below_other_lines():
    rows = (f"r{n},{n},{n % 3}" for n in range(9))
    table = read_table(lines("Exported,today", "", "region,2020-08,2020-09", *rows))
    assert (list(table), len(table)) == (["region", "2020-08", "2020-09"], 9)


def test_options_overrule_what_is_worked_out():
    assert list(read_table(b"1,2\n3,4\n", header=True)) == ["1", "2"]
    assert len(read_table(SAME["plain"], header=False)) == 21
    assert list(read_table(b"a,b;c\n1,2;3\n", separator=",")) == ["a", "b;c"]
    assert list(read_table(b"a,b\nc,d\n1,2\n", skip_rows=1)) == ["c", "d"]
    assert list(read_table("ł,b\n1,2\n".encode("cp1250"), encoding="cp1250")) == ["ł", "b"]


def test_a_short_row_keeps_its_place():
    table = read_table(lines(HEADER, *ROWS[:3], "Bern,5.5", *ROWS[3:]))
    assert table.iloc[3].tolist()[:2] == ["Bern", 5.5]
    assert table.iloc[3, 2:].isna().all()
    assert table["income"].drop(3).tolist() == TABLE["income"].tolist()
    assert "line 5" in notes(table)


def test_cells_may_span_lines_and_hold_quotes():
    frame = TABLE.assign(city=['One\n"two", three', "4 in. wide"] * 10)
    assert_frame_equal(read_table(saved("to_csv", frame, index=False)), frame)
    assert read_table(b'size,n\n5" disk,1\n3" disk,2\n')["size"].tolist() == ['5" disk', '3" disk']


def test_parquet_columns_that_are_not_flat_are_named_and_left_out():
    frame = TABLE.assign(tags=[[1, 2]] * 20, flag=[True, False] * 10, x=np.float32(0.5))
    table = read_table(saved("to_parquet", frame))
    assert list(table) == [*TABLE, "flag", "x"]
    assert "“tags”" in notes(table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a,b,c\n", "no rows"),
        (b"1\n2\n3\n", "two columns"),
        (b"Dear Ann,\nIt has been a long time since we met.\nHow are you?\nWrite soon\n", "table"),
        (bytes(range(256)) * 9, "not a table"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "xlsx"),
        (SAME["gzip"][:-30], "cut short"),
        (SAME["xlsx"][:-300], "damaged"),
        (SAME["parquet"][:-30], "damaged"),
        (SAME["feather"][:-30], "damaged"),
        (lines(HEADER, *ROWS[:3], "Bern,Nord,5.5,1,no", *ROWS[3:]), "Line 5 has 5 values"),
        (lines(HEADER, *ROWS[:3], '"Bern,5.5,1,no', *ROWS[3:]), "quote on line 5"),
        (b"a b c\n1 2 3\n4 6\n7 8 9\n1 2 3\n4 5 6\n", "Line 3 has 2 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_its_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        read_table(content)


def test_a_missing_file_is_named_without_its_folder(tmp_path):
    with pytest.raises(DataError, match=r"“nothing\.csv”") as caught:
        read_table(tmp_path / "nothing.csv")
    assert str(tmp_path) not in str(caught.value)


def test_the_real_files_load_with_no_options(shared_data):
    for about in json.loads((shared_data / "real" / "manifest.json").read_text()):
        table = read_table(shared_data / "real" / about["file"])
        assert table.shape == (about["rows"], about["columns"]), about["file"]
        dataset = prepare(table).dataset
        target = about["target"] if about["has_header"] else table.columns[about["target"]]
        task = {0: "regression", 2: "binary"}.get(len(dataset.classes), "multiclass")
        assert (dataset.target_name, task, len(dataset)) == (target, about["task"], about["rows"])


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("titanic_train.csv", {}),
        ("penguins.csv", {}),
        ("california_housing.csv", {}),
        ("telco_churn.csv", {"na_values": " "}),
        ("atlas_brasil_write_csv2.csv", {"sep": ";", "decimal": ","}),
        ("adult.data", {"header": None, "skipinitialspace": True, "na_values": "?"}),
        ("ecoli.data", {"header": None, "sep": r"\s+"}),
    ],
)
def test_real_cells_match_pandas_given_the_right_options(shared_data, file, options):
    table = read_table(shared_data / "real" / file)
    expected = pd.read_csv(shared_data / "real" / file, **options).set_axis(table.columns, axis=1)
    expected = expected.apply(
        lambda column: column.str.strip() if column.dtype == "str" else column
    )
    assert_frame_equal(table, expected, check_dtype=False)


def test_a_long_file_reads_as_it_was_written():
    rng, rows = np.random.default_rng(0), 150_000
    frame = pd.DataFrame(
        {
            "id": [f"C{i}" for i in range(rows)],
            "note": rng.choice(["two\nlines", "one; line", None], rows),
            "amount": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "late": [*[1.0] * (rows - 1), 0.5],
        }
    )
    content = saved("to_csv", frame, index=False, sep=";", decimal=",", float_format="%.17g")
    assert_frame_equal(read_table(content), frame, check_exact=True)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_on_the_last_line_of_a_long_file_is_read(encoding):
    table = read_table(("name,n\n" + "Ann,1\n" * 200_000 + "José,2\n").encode(encoding))
    assert table["name"].iloc[-1] == "José"


@pytest.mark.parametrize(
    ("encoding", "cell"),
    [
        *(("cp1252", cell) for cell in ("£683.37", "5 µg", "Malmö or Århus or Tromsø")),
        *(("cp1251", "Москва"), ("cp1250", "Łódź Kraków Gdańsk Poznań"), ("cp1253", "Αθήνα")),
    ],
)
def test_western_excel_is_presumed_only_where_the_text_says_little(encoding, cell):
    rows = (f"{20 + n % 50},{cell},{['Yes', 'No'][n % 2]}" for n in range(200))
    content = "\n".join(["Age,Price,Churn", *rows]).encode(encoding)
    assert set(read_table(content, types={"Price": "text"})["Price"]) == {cell}


def test_long_ids_in_parquet_keep_every_digit_beside_a_gap():
    frame = pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64"), "x": 1})
    assert read_table(saved("to_parquet", frame))["id"][0] == 2**60 + 1


def test_commas_that_pad_a_semicolon_file_are_no_column():
    table = read_table(b"a;b;;,,\n1,5;2;;\n2,5;3;;,\n;;;,,\n")
    assert table.to_dict("list") == {"a": [1.5, 2.5], "b": [2, 3]}


@pytest.mark.parametrize(
    ("last", "is_row"),
    [("C9,,", True), ("C9", True), ("Confidential,,", False), ("Printed on 1 May", False)],
)
def test_a_lone_last_cell_is_a_row_if_it_looks_like_an_id(last, is_row):
    rows = [f"C{n},{n / 2},a" for n in range(9)]
    assert len(read_table(lines("id,x,y", *rows, last))) == 9 + is_row


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("form", ["Thu Jan {} 00:00:00 2024", "{} Jan 2024 10:30", "Jan {} 2024"])
def test_blanks_within_a_cell_do_not_separate(form, separator, header):
    rows = [f"{form.format(day)}{separator}{day / 50}" for day in range(10, 30)]
    table = read_table(lines(*[f"when{separator}z"] * header, *rows))
    assert table.shape == (20, 2)
    assert table.iloc[:, 1].tolist() == [day / 50 for day in range(10, 30)]


@pytest.mark.parametrize("ids", [True, False])
def test_a_survey_of_words_alone_keeps_only_its_answers(ids):
    answers = [
        [("Yes", "No")[n % 2], ("Often", "Never")[n % 3 > 0], "ab"[n > 9]] for n in range(30)
    ]
    heads = ["Q1,Q2,Q3", "Do you?,How often?,Which?", *[",".join(['{"ImportId":"Q"}'] * 3)] * ids]
    table = read_table(lines(*heads, *map(",".join, answers)))
    assert (list(table), table.to_numpy().tolist()) == (["Q1", "Q2", "Q3"], answers)


def test_rows_may_begin_with_a_hash():
    rows = ["#1001,1.5,a", "#1002,oops,b", "# a remark", "#1003,2.5", "#1004", "#1 fan,3,a"]
    table = read_table(lines("#,x,y", *rows, *(f"#{n},{n},b" for n in range(20))))
    assert table["#"][:5].tolist() == ["#1001", "#1002", "#1003", "#1004", "#1 fan"]
    assert table["x"][2] == 2.5
    assert len(read_table(b"x,y\n1,2\n#N/A,\n3,4\n")) == 3


def test_a_doubled_tab_is_a_gap_if_its_row_lacks_a_value_wherever_that_row_is():
    rows = ["a\tb\tc", *(f"{n}\t{n % 3}\t{n % 7}" for n in range(300))]
    assert read_table(lines(*rows, "1\t\t2\t3")).iloc[-1].tolist() == [1, 2, 3]
    assert read_table(lines(*rows, "1\t\t2")).iloc[-1].fillna(-1).tolist() == [1, -1, 2]
    spaced = read_table(lines(*(row.replace("\t", "\t\t", 1) for row in rows)))
    assert list(spaced) == ["a", "b", "c"]
    with pytest.raises(DataError, match="Line 302 has 4 values"):
        read_table(lines(*rows, "1\t\t2\t3", "1\t\t2"))


@pytest.mark.parametrize("place", [3, 400])
def test_a_long_cell_is_read_wherever_it_is(place):
    rows = [f"{n},short,{n % 2}" for n in range(500)]
    rows[place] = f"7,{'x' * 200_000},1"
    assert len(read_table(lines("a,b,c", *rows))["b"][place]) == 200_000
    rows[place] = f"7,{'x' * 9_000_000},1"
    with pytest.raises(DataError, match="too long"):
        read_table(lines("a,b,c", *rows))
