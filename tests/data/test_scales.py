"""A second table whose numbers are written on another scale than the first's."""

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


@pytest.mark.parametrize(("first", "second"), [("{} €", "${}"), ("{} kg", "{} lb")])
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
