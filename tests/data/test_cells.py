"""Numbers, dates and labels as people write them."""

from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbt import DataError, read_table

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")


def read(cells, beside="1", separator=";", **options):
    rows = [f'"{cell}"{separator}"{beside}"' for cell in cells]
    return read_table("\n".join([f"x{separator}other", *rows]).encode(), header=True, **options)


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "2,000", "-3"], [1234.5, 2000, -3]),
        (["1.234,5", "2.000", "-3"], [1234.5, 2000, -3]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["1,234", "0,567"], [1.234, 0.567]),
        (["1 234,5", "12\u00a0000", "1'000"], [1234.5, 12000, 1000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["$1,200.50", "-$3", "$-4", "($5.25)", "$ -6"], [1200.5, -3, -4, -5.25, -6]),
        (["1.200,50 €", "3 €", "R$ 4,5", "EUR 7"], [1200.5, 3, 4.5, 7]),
        (["7%", "12.5 %", "-1%"], [0.07, 0.125, -0.01]),
        (["7%", "12", "30"], [7, 12, 30]),
        (["−2.5", "+3", "4.5-", "1e-3", ".5", "\uff11\uff12"], [-2.5, 3, -4.5, 0.001, 0.5, 12]),
        (["1,5E-03", "2,5"], [0.0015, 2.5]),
        (["1.5 kg", "20 kg", ""], [1.5, 20, nan]),
        (["1", "?", "NA", "", " ", "n/a", "-", "#DIV/0!"], [1, *[nan] * 7]),
        (["1.5", "inf", "-Infinity", "1e999"], [1.5, nan, nan, nan]),
        (["$1.5", "inf", "-inf"], [1.5, nan, nan]),
        ([" $1,443.63 ", " $-   ", "$ -"], [1443.63, 0, 0]),
        (["12,50 €", " -   € "], [12.5, 0]),
        (["<5", *range(5, 30), "≥ 30", "1,000.5+"], [5, *range(5, 30), 30, 1000.5]),
        (["<1%", *(f"{n}%" for n in range(2, 20))], np.arange(1, 20) / 100),
        (["<1", *(f"{n}%" for n in range(2, 20))], [nan, *np.arange(2, 20) / 100]),
        ([*(f"${n}" for n in range(20)), "$1,000.00+"], [*range(20), 1000]),
        (["1.5", "2", "oops", "4"], [1.5, 2, nan, 4]),
        ([*range(30), *["refused"] * 9], [*range(30), *[nan] * 9]),
    ],
)
def test_numbers(cells, numbers):
    np.testing.assert_array_equal(read(cells)["x"], numbers)


def test_grades_with_a_plus_stay_labels():
    grades = [f"{n}{plus}" for n in range(1, 13) for plus in ("", "+")]
    assert read(grades)["x"].tolist() == grades


def test_long_whole_numbers_keep_every_digit():
    assert read([2**60 + 1, 2**60 + 2])["x"].tolist() == [2**60 + 1, 2**60 + 2]


def test_a_stray_word_far_down_is_named():
    table = read([*np.arange(3000) / 4, "twelve"])
    assert table["x"].isna().sum() == 1
    assert "“twelve”" in notes(table)


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "€{}", "{} $"]),
)
def test_any_amount_in_any_style_reads_back(cents, marks, style):
    spelled = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    assert read(map(style.format, spelled))["x"].tolist() == [c / 100 for c in cents]


@pytest.mark.parametrize(
    ("cells", "beside", "first"),
    [
        (["1,234", "987"], "0.5", 1234),
        (["1.234", "987"], "0,5", 1234),
        (["1.234", "2.500"], "0.5", 1.234),
        (["1,759", "1,819"], "0,5", 1.759),
    ],
)
def test_a_doubtful_number_is_settled_by_its_column_or_the_file(cells, beside, first):
    assert read(cells, beside)["x"][0] == first


@pytest.mark.parametrize(
    ("other", "separator"),
    [("987", ";"), ("987", ","), ("987", "\t"), ("5,130", ","), ("5,130", "\t")],
)
def test_decimal_commas_elsewhere_do_not_make_thousands_into_decimals(other, separator):
    cells = [other, "3,393"]
    with pytest.raises(DataError, match=r"of “x” could be a decimal or thousands"):
        read(cells, "0,5", separator)
    assert read(cells, "0,5", separator, decimal=".").iloc[1].tolist() == [3393, 0.5]
    assert read(cells, "0,5", separator, decimal=",").iloc[1].tolist() == [3.393, 0.5]


@pytest.mark.parametrize("value", ["1.234", "1,234"])
def test_a_number_that_nothing_settles_is_named(value):
    with pytest.raises(DataError, match=f"“{value}” in row 2 of “x”.*decimal"):
        read(["987", value])


def test_a_code_for_missing_does_not_make_decimals_into_thousands():
    assert read(["1.250", "3.393", "999", "-999"], separator=",")["x"][0] == 1.25


def test_commas_between_cells_mean_decimal_points():
    assert read(["1,234", "987"], separator=",")["x"][0] == 1234
    table = read(["1.234", "987"], separator=",")
    assert table["x"][0] == 1.234
    assert "“1.234”" in notes(table)


@given(
    st.lists(st.datetimes(pd.Timestamp(1970, 1, 1), pd.Timestamp(2060, 1, 1)), max_size=9),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%f", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%y"),
            *("%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y"),
            *("%a, %d %b %Y %H:%M:%S GMT", "%Y-%m", "%b %Y"),
            "%a %b %d %H:%M:%S %Y",
            *("%Y%m%dT%H%M%S", "%d/%m/%Y %H.%M.%S", "%Y/%m/%d %I:%M:%S %p EST"),
        ]
    ),
)
def test_any_date_in_any_style_reads_as_pandas_does_when_told_the_style(moments, style):
    cells = [moment.strftime(style) for moment in [*moments, pd.Timestamp(2024, 3, 25, 15, 4)]]
    assert read(cells)["x"].tolist() == pd.to_datetime(cells, format=style).tolist()


def test_zones_and_impossible_days():
    table = read(["2024-01-01T12:00:00Z", "2024-01-01 12:00-00:30", "2024-02-30", "2024-03-01"])
    assert table["x"][:2].tolist() == [pd.Timestamp(2024, 1, 1, 12, m) for m in (0, 30)]
    assert pd.isna(table["x"][2])
    assert "“2024-02-30”" in notes(table)


def test_a_doubtful_date_is_settled_by_the_file_or_an_option_or_else_named():
    cells = ["01/02/2024", "03/04/2024"]
    assert read(cells, beside="25/12/2024")["x"][0].month == 2
    assert read(cells, beside="12/25/2024")["x"][0].month == 1
    assert read(cells, day_first=True)["x"][0].month == 2
    for doubtful in (cells, [*cells, "25/12/2024", "12/25/2024"]):
        with pytest.raises(DataError, match=r"“01/02/2024” in row 1 of “x”.*day_first"):
            read(doubtful)


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Mild", "Severe"],
        ["NA", "EU", "APAC"],
        ["+", "-", "+"],
        ["0", "1", "2", "3+", "0", "3+"],
        ["01234", "90210", "10001"],
        ["1a", "2a", "3a"],
        ["10-19", "20-29", "30-39"],
        ["1.2.10", "1.3.11", "2.0.12"],
        ["45-67-89", "55-66-77"],
        [*map(str, range(100, 140)), "207a", "207b", "c168"],
        ["500", "5k", "7k", "9k"],
        ["1234-56-78", "2345-67-89"],
        ["12345678901234567890123", "22345678901234567890123"],
        ["AA", "Aa", "aa"],
        ["AaBb", "AABB", "aabb", "unknown"],
        ["mW", "MW", "kW"],
    ],
)
@pytest.mark.parametrize("other", ["1", "NA"])
def test_labels_stay_as_they_are(cells, other):
    text = "\n".join(["x,n", f"{cells[0]},{other}", *(f"{cell},2" for cell in cells)])
    assert read_table(text.encode())["x"].tolist() == [cells[0], *cells]


def test_na_is_missing_among_labels_when_the_numbers_use_it_so():
    table = read_table(b"sex,mass\nmale,3.5\nNA,NA\nfemale,4\nNA,5\n")
    assert table["sex"].isna().tolist() == [False, True, False, True]


def test_labels_take_their_commonest_spelling():
    assert read(["yes ", "Yes", "Yes", "NO", " YES"])["x"].tolist() == [*["Yes"] * 3, "NO", "Yes"]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["yes", "Yes", "Yes", "no", "No", "No"], {"Yes", "No"}),
        (["y", "Y", "Y", "n", "N", "N"], {"Y", "N"}),
        (["male", "Male", "Male", "FEMALE", "Female", "Female"], {"Male", "Female"}),
        (["NY"] * 30 + ["ny", "CA"], {"NY", "CA"}),
        (["AA"] * 97 + ["Aa"] * 3, {"AA", "Aa"}),
    ],
)
def test_case_is_a_slip_in_words_but_may_matter_in_codes(cells, labels):
    assert set(read(cells)["x"]) == labels


@pytest.mark.parametrize("gap", ["", "NA", "?"])
def test_long_ids_keep_every_digit_beside_a_gap(gap):
    ids = [202400000000000001 + n for n in range(5)]
    assert read([*ids, gap])["x"].dropna().tolist() == ids
    assert read([*ids, "lost"])["x"].tolist() == [*map(str, ids), "lost"]


@pytest.mark.parametrize(
    "odd", ["02134", "1.5", "1,5", "$4", "202400000000000001", "oops", "NA", "2024-01-01"]
)
def test_where_a_cell_stands_never_changes_its_column(odd):
    cells = [*range(10000, 10700), odd]
    first, last = read(cells[::-1]), read(cells)
    assert first["x"][::-1].reset_index(drop=True).equals(last["x"])
    assert first.attrs == last.attrs


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["08:30", "17:45", "0:00"], [8.5, 17.75, 0]),
        (["18.00.00", "19.30.00", "10.00.00"], [18, 19.5, 10]),
        (["12:15 AM", "12:30 pm", "6:00PM"], [0.25, 12.5, 18]),
        (["36:00:00", "-0:30:00", "0:00:36"], [36, -0.5, 0.01]),
        (["1 day, 2:00:00", "2 days 00:30:00", "-1 day, 23:00:00"], [26, 48.5, -1]),
        (["45:00", "1:30:00", "15:00"], [0.75, 1.5, 0.25]),
    ],
)
def test_times_and_durations_are_hours(cells, hours):
    np.testing.assert_allclose(read(cells)["x"], hours)


def test_a_forms_timestamp_is_given_in_utc():
    cells = ["2024/07/02 7:01:00 AM GMT+8", "2024/07/02 7:01:00 PM GMT-3:30"]
    expected = [pd.Timestamp(2024, 7, 1, 23, 1), pd.Timestamp(2024, 7, 2, 22, 31)]
    assert read(cells)["x"].tolist() == expected


@given(
    st.lists(
        st.from_regex(r"\d\d([-./:])\d\d\1\d\d", fullmatch=True, alphabet="0123456789-./:"),
        min_size=1,
    )
)
def test_no_type_loses_most_of_a_column(cells):
    assert read(cells, day_first=True)["x"].count() >= len(cells) / 2


def test_a_postcode_far_down_keeps_its_zero():
    assert read([*range(10000, 10700), "02134"])["x"].iloc[-1] == "02134"
