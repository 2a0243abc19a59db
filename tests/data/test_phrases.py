import pytest

from gbt.data.phrases import amount


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.01234, "0.0123"),
        (7812.0, "7,810"),
        (999_999.0, "1M"),
        (-5.34e8, "-534M"),
        (-0.0, "0"),
        (5.8e-5, "0.000058"),
    ],
)
def test_amounts_are_written_as_people_write_them(value, text):
    assert amount(value) == text
