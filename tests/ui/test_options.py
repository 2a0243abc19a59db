import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbt.experiments.settings import Settings
from gbt.ui.controls import ALGORITHM, DEPTH, RATE


@given(st.text() | st.floats().map(str) | st.integers().map(str))
def test_any_text_in_a_link_gives_a_valid_value(text):
    assert DEPTH.parse(text) in DEPTH.stops
    assert 0.001 <= RATE.parse(text) <= 1
    assert ALGORITHM.parse(text) in ("histogram", "exact")


@pytest.mark.parametrize(("text", "rate"), [("0.123", 0.123), ("9e99", 1), ("nan", 0.1), ("", 0.1)])
def test_a_number_is_kept_clamped_or_replaced(text, rate):
    assert RATE.parse(text) == rate


def test_the_defaults_that_links_rely_on_do_not_change():
    released = ("circle", 10_000, 1, 0, 0.3, 0, 0.1, 2, 1000, "histogram", 1, 1, 256, 0, "newton")
    assert Settings() == Settings(*released)
