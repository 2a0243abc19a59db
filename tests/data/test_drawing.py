import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbt.data.drawing import MOST_POINTS, PAINTS, as_table, drawn
from gbt.data.errors import DataError

places = st.floats(0, 1)


@given(st.lists(st.tuples(places, places, st.integers(0, PAINTS - 1)), max_size=8))
def test_a_drawing_keeps_its_points_and_is_always_a_private_classification(points):
    drawing = drawn(points)
    assert len(drawing.classes) >= 2
    assert drawing.private
    rows = as_table(drawing).itertuples(index=False)
    assert [(x1, x2, int(label)) for x1, x2, label in rows] == points


@pytest.mark.parametrize(
    "points",
    [[(1.5, 0, 0)], [(float("nan"), 0, 0)], [(0, 0, PAINTS)], [(0, 0, 0)] * (MOST_POINTS + 1)],
)
def test_impossible_drawings_are_refused(points):
    with pytest.raises(DataError):
        drawn(points)
