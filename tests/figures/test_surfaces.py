from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from plotly.colors import hex_to_rgb

from gbt.data.generators import generate
from gbt.experiments.plane import Plane
from gbt.figures.curves import Curve, loss_curves
from gbt.figures.surfaces import MOST_POINTS, heatmap, prediction_surfaces
from gbt.figures.theme import class_colour


def value_at(trace, x, y):
    return trace["z"][np.searchsorted(trace["y"], y) - 1, np.searchsorted(trace["x"], x) - 1]


def truth_figure(dataset, n_panels=1, **extra):
    plane = Plane.of(dataset)
    surface = dataset.truth(plane.grid(50).to_numpy())
    panels = {f"<b>{n}</b>": surface for n in range(n_panels)}
    return prediction_surfaces(plane, panels, dataset, **extra)


@given(arrays(np.uint8, (6, 6), elements=st.integers(0, 1)))
def test_merging_equal_rows_and_columns_loses_nothing(cells):
    x, y = np.meshgrid(*[(np.arange(6) + 0.5) / 6] * 2)
    np.testing.assert_array_equal(value_at(heatmap(cells.ravel()), x, y), cells)


def test_a_surface_is_the_right_way_up():
    surface = truth_figure(generate("diagonal")).data[0]
    assert (value_at(surface, 0.1, 0.9), value_at(surface, 0.9, 0.1)) == (100, 0)


def test_with_three_classes_a_region_has_its_points_colour():
    blobs = generate("blobs")
    drawn = truth_figure(blobs)
    scale = drawn.layout.coloraxis
    for label in range(3):
        x, y = blobs.features[blobs.target == label].mean()
        share = value_at(drawn.data[0], x, y) / scale.cmax
        colour = next(colour for stop, colour in scale.colorscale if stop >= share)
        assert colour.startswith("rgba({},{},{}".format(*hex_to_rgb(class_colour(label))))


def test_a_gallery_of_a_large_table_stays_light():
    dataset = generate("circle", 100_000)
    drawn = truth_figure(dataset, 9, points=dataset, per_row=3)
    assert sum(len(trace.x) for trace in drawn.data if trace.type == "scatter") == MOST_POINTS
    assert len(drawn.to_json()) < 150_000


def test_titles_and_class_names_stay_text():
    drawn = truth_figure(replace(generate("circle"), classes=("no", "<i>$yes$</i>")))
    assert drawn.layout.annotations[0].text == "&lt;b&gt;0&lt;/b&gt;"
    assert not set("<$") & set(drawn.layout.coloraxis.colorbar.title.text)


def test_curves_mark_the_best_stage_and_the_floor():
    curve = Curve("Test", np.array([4.0, 3.0, 1.0, 2.0]), mark_best=True)
    line, best, floor = loss_curves([curve], "Loss", floor=0.5, log_stages=True).data
    assert (list(line.x), list(line.y)) == ([1, 2, 3], [3, 1, 2])
    assert (best.x, best.y, floor.x, floor.y) == ((2,), (1,), (1, 3), (0.5, 0.5))
