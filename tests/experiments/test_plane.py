import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gbt.data.preparing import prepare
from gbt.experiments.plane import Axis, Plane, axes_of


@given(st.integers(0, 99), st.integers(-9, 12), st.sampled_from([0.1, 1, 3]))
def test_an_axis_spreads_any_units_and_its_ticks_tell_the_truth(seed, power, skew):
    column = pd.Series(np.random.default_rng(seed).lognormal(0, skew, 500) * 10.0**power, name="x")
    axis = Axis.of(column)
    positions = axis.positions(column)
    assert positions.min() > 0 and positions.max() < 1
    assert np.ptp(np.percentile(positions, [5, 95])) > 0.13
    assert_allclose(axis.values(positions), column, atol=1e-9 * column.max())
    at, labels = axis.ticks()
    assert len(set(labels)) == len(labels) >= 2
    assert_allclose(
        axis.positions([float(label.replace(",", "")) for label in labels]), at, atol=1e-6
    )


@given(st.integers(1900, 2100), st.sampled_from(["s", "min", "h", "D", "W"]), st.integers(12, 600))
def test_a_date_axis_is_ticked_with_the_dates_that_lie_there(year, step, count):
    dates = pd.date_range(f"{year}-03-05 10:17:03", periods=count, freq=step)
    dataset = prepare(pd.DataFrame({"when": dates, "y": np.arange(count) % 2}), "y").dataset
    [axis] = axes_of(dataset, ("when",))
    first, last = axis.positions(dataset.features["when"])[[0, -1]]
    at, labels = axis.ticks()
    assert 2 <= len(set(labels)) == len(labels) <= 7
    forms = ("%b %Y", "%d %b %Y", "%d %b %H:%M", "%H:%M", "%H:%M:%S")
    for position, label in zip(at, labels, strict=True):
        there = dates[0] + (dates[-1] - dates[0]) * ((position - first) / (last - first))
        assert 0 <= position <= 1
        if label.isdecimal():  # A year's length is an average, so it may start a day off.
            assert abs(there - pd.Timestamp(label)) < pd.Timedelta(days=2)
        else:
            assert label in map(there.round("s").strftime, forms)


def test_the_grid_runs_from_the_bottom_left():
    kinds = Axis.of(pd.Series(["a", "b"], dtype="category", name="kind"))
    grid = Plane(Axis("x", 0, 4), kinds).grid(2)
    assert grid.to_numpy().tolist() == [[1, "a"], [3, "a"], [1, "b"], [3, "b"]]
