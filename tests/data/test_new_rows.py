"""A second table is read as the first was, or else refused."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gbt import DataError, read_table
from gbt.data.preparing import prepare

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")
VALUES = np.random.default_rng(0).uniform(2, 30, 60).round(1)


def csv(form, scale=1):
    cells = [form.format(value * scale) for value in VALUES]
    return pd.DataFrame({"x": cells, "z": VALUES[::-1], "y": np.arange(60) % 2}).to_csv().encode()


@pytest.mark.parametrize("first", [("{:g}%", 1), ("{:g}", 1), ("{:g}", 0.01)])
@pytest.mark.parametrize("second", [("{:g}%", 1), ("{:g}", 1), ("{:g}", 0.01)])
def test_percentages_match_with_or_without_their_sign(first, second):
    prepared = prepare(read_table(csv(*first)), "y")
    features, notes = prepared.features_of(csv(*second))
    is_doubted = any(note.startswith("Check the unit of “x”") for note in notes)
    if first == second or "%" in first[0] + second[0]:
        assert_allclose(features.x, prepared.dataset.features.x)
        assert not is_doubted
    else:
        assert is_doubted


@pytest.mark.parametrize(("first", "second"), [("{} €", "${}"), ("{} kg", "{} lb"), ("{}%", "${}")])
def test_another_unit_is_refused(first, second):
    with pytest.raises(DataError, match=r"“x” is in .* here and in .* in the first table"):
        prepare(read_table(csv(first)), "y").features_of(csv(second))


def test_a_unit_may_be_left_off_but_an_empty_column_is_pointed_out():
    prepared = prepare(read_table(csv("${}")), "y")
    assert_allclose(prepared.features_of(csv("{}"))[0].x, VALUES)
    assert "Check “x”: the models use it, but here it is empty." in prepared.features_of(csv(""))[1]


@pytest.mark.parametrize(("cell", "value"), [("3", 0.03), ("0.29", 0.29), ("25", 0.25), ("0", 0)])
def test_one_row_takes_the_scale_that_fits_and_says_so(cell, value):
    prepared = prepare(read_table(csv("{}%")), "y")
    features, notes = prepared.features_of(f"x,z\n{cell},5\n".encode())
    assert features.x.tolist() == [value]
    assert any(note.startswith("Check “x”") for note in notes) == (value != 0)


def test_a_few_rows_read_bounds_and_currency_codes_as_many_would():
    prepared = prepare(read_table(csv("${}")), "y")
    features, _ = prepared.features_of(b"x,z\nUSD 7,30+\nUSD 8,<5\n")
    assert features[["x", "z"]].to_numpy().tolist() == [[7, 30], [8, 5]]


def text(*rows, encoding="utf-8"):
    return "\n".join(rows).encode(encoding)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("mark", [".", ","])
@pytest.mark.parametrize("other", ["0.5", "7"])
def test_the_same_bytes_give_the_same_values_whatever_was_chosen(separator, mark, other):
    rows = [
        ["x", "z", "y"],
        *([f"12.{301 + n % 7}", other * (n % 3 > 0), "ab"[n % 2]] for n in range(20)),
    ]
    content = text(*map(separator.join, rows))
    for choice in ({"decimal": mark}, {"types": {"x": {"decimal": mark}}}):
        prepared = prepare(read_table(content, **choice), "y")
        assert prepared.features_of(content)[0].x[0] == {".": 12.301, ",": 12301}[mark]


def test_a_second_file_with_other_habits_is_not_read_by_the_firsts():
    prepared = prepare(read_table(csv("{}")), "y")
    assert prepared.features_of(b"x;z\n1.234;0,5\n")[0].x[0] == 1234
    assert prepared.features_of(b'x,z\n"1,5","0,5"\n')[0].x[0] == 1.5
    with pytest.raises(DataError, match="decimal or thousands"):
        prepared.features_of(b"x;z\n1,234;5\n")
    assert prepared.features_of(b"x;z\n1,234;5\n", decimal=",")[0].x[0] == 1.234


@pytest.mark.parametrize(
    ("encoding", "towns"), [("mac-roman", "Köln Zürich"), ("cp1250", "Győr Pécs")]
)
def test_the_first_encoding_comes_first_unless_the_second_is_unicode(encoding, towns):
    rows = ["town,y", *(f"{towns.split()[n % 2]},{n % 3}" for n in range(20))]
    prepared = prepare(read_table(text(*rows, encoding=encoding), encoding=encoding), "y")
    for second in (encoding, "utf-8", "utf-16"):
        assert (
            prepared.features_of(text(*rows[:3], encoding=second))[0].town.tolist() == towns.split()
        )


def test_doubtful_dates_follow_the_first_table_or_an_answer():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=60), "y": np.arange(60) % 2})
    new, second_of_january = b"day,y\n01/02/2024,0\n", 1

    def learned(style):
        return prepare(read_table(days.to_csv(index=False, date_format=style).encode()), "y")

    for style, row in (("%m/%d/%Y", second_of_january), ("%d/%m/%Y", 31)):
        prepared = learned(style)
        assert prepared.features_of(new)[0].day[0] == prepared.dataset.features.day[row]
    prepared = learned("%Y-%m-%d")
    with pytest.raises(DataError, match="day/month or month/day"):
        prepared.features_of(new)
    assert prepared.features_of(new, day_first=True)[0].day[0] == prepared.dataset.features.day[31]


def test_a_last_row_with_only_an_id_is_predicted():
    rows = ["id,x,y", *(f"C{n},{n / 2},{n % 2}" for n in range(19))]
    assert len(prepare(read_table(text(*rows)), "y").features_of(text(*rows, "C19,,"))[0]) == 20


@pytest.mark.parametrize("as_frame", [False, True])
def test_units_belong_to_their_column_however_long_its_name(as_frame):
    def file(*signs):
        rows = (f"{signs[0]}{n % 7},{signs[1]}{n % 5},{n % 2}" for n in range(20))
        return text(f"{'a' * 70}1,{'a' * 70}2,y", *rows)

    prepared = prepare(read_table(file("$", "$")), "y")
    for second in (file("£", "$"), file("$", "$") + "\n£1,$1,0".encode()):
        with pytest.raises(DataError, match=r"£ here and in \$"):
            prepared.features_of(read_table(second) if as_frame else second)


def two_sheets():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, rows in (("Large", 60), ("Small", 20)):
            frame = pd.DataFrame({"x": VALUES[-rows:], "y": np.arange(rows) % 2})
            frame.to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (text("x:y", *(f"{n / 2}:{n % 2}" for n in range(20))), {"separator": ":"}),
        (
            text("a,b", "c,d", "x,y", *(f"k{n % 3},{'no' * (n % 2)}." for n in range(20))),
            {"skip_rows": 2},
        ),
        (text("7,9", *(f"{n / 2},{n % 2}" for n in range(20))), {"header": True}),
        (two_sheets(), {"sheet": "Small"}),
    ],
    ids=["separator", "skip_rows", "header", "sheet"],
)
def test_a_layout_chosen_by_hand_holds_for_a_second_file(content, options):
    prepared = prepare(read_table(content, **options), -1)
    assert prepared.features_of(content)[0].equals(prepared.dataset.features)
