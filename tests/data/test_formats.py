"""What is particular to workbooks, ARFF and zip files, and naming the formats that are not read."""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import zipfile
from datetime import date, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import xlwt
from pandas.testing import assert_frame_equal

from gbt import DataError, read_table
from gbt.data.files.workbooks import sheet_names
from gbt.data.preparing import prepare
from tests.data.files import as_bytes, ods, rezipped, xls, xlsx, zipped

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")
each_workbook = pytest.mark.parametrize("workbook", [xlsx, xls, ods])
ROWS = [["a", "b"], [1, "x"], [2, "y"], [3, "x"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CSV = FRAME.to_csv(index=False)


def notes(table):
    return " ".join(table.attrs["notes"])


@each_workbook
def test_a_workbook_keeps_its_own_numbers_dates_and_times(workbook):
    rows = [
        ["when", "x", "typed", "at", "took", "ok"],
        [date(2024, 2, 1), 1.234, "1,5", time(8, 30), timedelta(hours=26), True],
        [date(2024, 3, 1), 2, "2,25", time(17), timedelta(minutes=15), False],
    ]
    assert read_table(workbook(Data=rows)).to_numpy().tolist() == [
        [pd.Timestamp(2024, 2, 1), 1.234, 1.5, 8.5, 26, "True"],
        [pd.Timestamp(2024, 3, 1), 2, 2.25, 17, 0.25, "False"],
    ]


@each_workbook
def test_the_fullest_visible_sheet_is_read_unless_another_is_asked_for(workbook):
    lookup = [["code", "n"], *([f"c{n}", n] for n in range(50))]
    content = workbook(hidden=["Lookup"], About=[["Read me"]], Lookup=lookup, Data=ROWS)
    assert_frame_equal(table := read_table(content), FRAME)
    assert "“Data”, not “About” and “Lookup”" in notes(table)
    assert len(read_table(content, sheet="Lookup")) == len(read_table(content, sheet=1)) == 50
    assert sheet_names(zipped({"a.xlsx": content})) == ("About", "Lookup", "Data")
    with pytest.raises(DataError, match="is empty"):
        read_table(workbook(Data=[]))


def test_a_cell_merged_down_belongs_to_every_row():
    rows = [["b", "a"], ["tall", 1], [None, 2], ["x", 3]]
    new = openpyxl.load_workbook(io.BytesIO(xlsx(Data=rows)))
    new["Data"].merge_cells("A2:A3")
    sheet = (old := xlwt.Workbook()).add_sheet("Data", cell_overwrite_ok=True)
    for place, cell in np.ndenumerate(np.array(rows)):
        sheet.write(*place, cell)
    sheet.write_merge(1, 2, 0, 0, "tall")
    spanned = b' table:number-rows-spanned="2"><text:p>tall'
    libre = rezipped(ods(Data=rows), lambda xml: xml.replace(b"><text:p>tall", spanned))
    for content in (as_bytes(new.save), as_bytes(old.save), libre):
        assert read_table(content)["b"].tolist() == ["tall", "tall", "x"]


def test_a_small_xls_is_read_unless_its_sectors_form_a_loop():
    content = Path(__file__).with_name("libreoffice.xls").read_bytes()
    assert_frame_equal(read_table(content), FRAME)
    chain, loop = (np.array(links, "<i4").tobytes() for links in ([1, 2, 3, 4], [1, 2, 3, 1]))
    with pytest.raises(DataError, match="damaged"):
        read_table(content.replace(chain, loop))


def with_results(content, result):
    return rezipped(content, lambda xml: xml.replace(b"<v></v>", result).replace(b"<v />", result))


@pytest.mark.parametrize("result", [b"<v></v>", b"<v/>", b"", b"<v>0</v>"])
def test_formulas_that_were_never_calculated_are_missing_and_pointed_out(result):
    rows = [["a", "b", "twice"], *([n, n % 2, f"=A{n}*2"] for n in range(2, 6))]
    content = with_results(xlsx(Plain=ROWS, Sums=rows), result)
    table = read_table(content, sheet="Sums")
    assert table["twice"].isna().all()
    assert "4 formulas with no stored result, first in row 2" in notes(table)
    assert read_table(content, sheet="Plain").attrs["notes"] == ()
    with pytest.raises(DataError, match="no stored results"):
        read_table(with_results(xlsx(Data=[["a", "b"], ["=1+1", "=2+2"]]), result))


def test_formulas_with_results_are_their_results():
    content = with_results(xlsx(Data=[["a", "b"], [1, "=3+4"], [2, "=4+3"]]), b"<v>7</v>")
    assert (table := read_table(content))["b"].tolist() == [7, 7]
    assert table.attrs["notes"] == ()


@pytest.mark.parametrize("days", [2e9, -1e20])
def test_a_duration_beyond_all_time_is_named_as_the_cause(days):
    new = openpyxl.load_workbook(io.BytesIO(xlsx(Data=[["a", "b"], [1, days]])))
    new["Data"]["B2"].number_format = "[h]:mm:ss"
    old = xlwt.Workbook()
    old.add_sheet("Data").write(0, 0, days, xlwt.easyxf(num_format_str="[h]:mm:ss"))
    for book in (new, old):
        with pytest.raises(DataError, match="“Data” is formatted as a date or duration"):
            read_table(as_bytes(book.save))


WEATHER = r"""% Made up.

@RELATION	my weather
@ATTRIBUTE	'the sky'	{sunny, 'très gris', "it's wet"} % as seen
@attribute grade{3,1,2}
@attribute heat integer [0, 40]
@attribute remark string
@attribute day date "dd/MM/yyyy"

@DATA
sunny, 1, 1.234, 'one, two', 01/02/2024
% A remark.
'très gris',?,?,'it\'s 5%',02/02/2024
"it's wet",3,20,?,?
{2 7, 3 none, 4 03/02/2024}
"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_arff_is_read_as_it_is_declared(encoding, end):
    table = read_table(WEATHER.replace("\n", end).encode(encoding))
    assert table.astype(object).where(table.notna(), None).to_dict("list") == {
        "the sky": ["sunny", "très gris", "it's wet", "sunny"],
        "grade": ["1", None, "3", "3"],
        "heat": [1.234, None, 20, 7],
        "remark": ["one, two", "it's 5%", None, "none"],
        "day": [*pd.to_datetime(["2024-02-01", "2024-02-02"]), None, pd.Timestamp(2024, 2, 3)],
    }


def test_nominal_digits_stay_categories_for_the_models_and_in_a_second_file():
    head = "@relation r\n@attribute k {1,2,3}\n@attribute x real\n@attribute class {0,1}\n@data\n"
    content = (head + "".join(f"{n % 3 + 1},{n * 7 % 11},{n % 2}\n" for n in range(40))).encode()
    prepared = prepare(read_table(content))
    assert list(prepared.dataset.features["k"].cat.categories) == ["1", "2", "3"]
    assert_frame_equal(prepared.features_of(content)[0], prepared.dataset.features)
    assert read_table(content, types={"k": "number"})["k"].sum() == 79


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ("sunny, 1,", "foggy, 1,", 11),
        ("3,20,?,?", "3,20,?", 14),
        ("3,20,", "3,warm,", 14),
        ("remark string", "remark relational", 7),
    ],
)
def test_a_faulty_arff_line_is_named(right, wrong, line):
    with pytest.raises(DataError, match=f"Line {line} of the ARFF file"):
        read_table(WEATHER.replace(right, wrong).encode())


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_the_real_xls_and_arff_files(shared_data):
    concrete = shared_data / "more" / "concrete_data.xls"
    expected = pd.read_excel(concrete, engine="calamine")
    assert expected.shape == (1030, 9)
    assert np.array_equal(read_table(concrete), expected)
    credit = shared_data / "more" / "credit-g.arff"
    table, expected = read_table(credit), pd.DataFrame(scipy.io.arff.loadarff(credit)[0])
    assert table.shape == (1000, 21) and list(table) == list(expected)
    assert table["purpose"].tolist() == [cell.decode().strip("'") for cell in expected["purpose"]]
    assert table["age"].tolist() == expected["age"].tolist()


@pytest.mark.parametrize(
    ("files", "others"),
    [
        ({"a.csv": CSV}, ""),
        ({"no suffix": CSV}, ""),
        ({"d/": "", "d/a.csv": CSV, "d/.DS_Store": "\0", "__MACOSX/d/._a.csv": "\0\5"}, ""),
        ({"a.xlsx": xlsx(Data=ROWS)}, ""),
        ({"a.csv.gz": gzip.compress(CSV.encode())}, ""),
        ({"Readme.txt": "x,y\n1,2", "a.data": CSV, "a.names": ""}, "“Readme.txt” and “a.names”"),
    ],
)
def test_a_zip_of_one_table_is_that_table(files, others):
    assert_frame_equal(table := read_table(zipped(files)), FRAME)
    assert others in notes(table) and bool(others) == bool(notes(table))


def locked(content):
    flags = content.index(b"PK\x01\x02") + 8
    return content[:flags] + b"\x01" + content[flags + 1 :]


def sqlite():
    database = sqlite3.connect(":memory:")
    FRAME.to_sql("t", database)
    return database.serialize()


REFUSED = {
    "“train.csv” and “test.csv”": zipped({"train.csv": CSV, "test.csv": CSV}),
    "zip file is empty": zipped({}),
    "another zip": zipped({"a.zip": zipped({"a.csv": CSV})}),
    "has a password": locked(zipped({"a.csv": CSV})),
    "unusual compression": zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2),
    "cut short": zipped({"a.csv": CSV})[:-9],
    "workbook has a password": b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
    "Word": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
    "xlsb": zipped({"[Content_Types].xml": "", "xl/workbook.bin": ""}),
    "SPSS": b"$FL2@(#) IBM SPSS STATISTICS" + bytes(99),
    "SAS": b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!" + b"0" * 30,
    "a Stata": as_bytes(FRAME.to_stata),
    "Stata file": as_bytes(lambda file: FRAME.to_stata(file, version=118)),
    "R data": gzip.compress(b"RDX3\nX\n\0\0\0\3"),
    "MATLAB": as_bytes(lambda file: scipy.io.savemat(file, {"a": [1, 2]})),
    "NumPy": as_bytes(lambda file: np.savez(file, np.eye(2))),
    "pickle": pickle.dumps(FRAME),
    "SQLite": sqlite(),
    "a JSON": FRAME.to_json(orient="records", indent=1).encode(),
    "JSON file": FRAME.to_json(orient="records", lines=True).encode("utf-16"),
    "JSON file,": zipped({"a.json": FRAME.to_json()}),
    "web page": FRAME.to_html().encode(),
    "XML": FRAME.to_xml(parser="etree").encode(),
    "LIBSVM": b"+1 1:0.5 3:12\n-1 2:0.25 3:10 14:1\n+1 1:1\n",
    "picture": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_is_not_read_is_named(name):
    with pytest.raises(DataError, match=name):
        read_table(REFUSED[name])


@pytest.mark.parametrize(
    "text",
    ["1 8:30\n2 9:15\n3 10:45\n", "1 8:30 9:45\n2 9:15 9:30\n", "CDF,x\n1,2\n", "X\tY\n1\t2\n"],
)
def test_a_table_is_not_taken_for_another_format(text):
    assert read_table(text.encode()).shape[1] >= 2
