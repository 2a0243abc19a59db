import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pytest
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


def dots_of(image, colour):
    (path,) = re.findall(f"d='([^']*)' stroke='{colour}'", unquote(image.source))
    across, down = np.array(re.findall(r"M(\d+) (\d+)", path), float).T / 1000
    return np.column_stack([image.x + across, image.y - down])


@given(arrays(np.uint8, (6, 6), elements=st.integers(0, 1)), st.sampled_from([1, 5]))
def test_merging_equal_rows_and_columns_loses_nothing(blocks, side):
    cells = blocks.repeat(side, 0).repeat(side, 1)
    x, y = np.meshgrid(*[(np.arange(len(cells)) + 0.5) / len(cells)] * 2)
    np.testing.assert_array_equal(value_at(heatmap(cells.ravel()), x, y), cells)


def test_in_every_panel_the_dots_lie_on_their_own_class_and_under_its_title():
    dataset = generate("diagonal", 200, noise=0)
    drawn = truth_figure(dataset, 5, points=dataset, per_row=3)
    panels = list(zip(drawn.data[:5], drawn.layout.images, drawn.layout.annotations, strict=True))
    for surface, image, title in panels:
        assert (title.x, title.y) == pytest.approx((surface.x.mean(), surface.y[-1]), abs=0.05)
        for label in (0, 1):
            x, y = dots_of(image, class_colour(label)).T
            assert len(x) == np.sum(dataset.target == label)
            assert np.median(value_at(surface, x - 1e-4, y - 1e-4)) == 100 * label
    first, second, _, below, _ = (title for *_, title in panels)
    assert first.x == below.x < second.x
    assert below.y < first.y == second.y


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
    dots = [dots_of(image, class_colour(k)) for image in drawn.layout.images for k in (0, 1)]
    assert sum(map(len, dots)) == MOST_POINTS
    assert len(drawn.to_json()) < 220_000


def test_titles_and_class_names_stay_text():
    drawn = truth_figure(replace(generate("circle"), classes=("no", "<i>$yes$</i>")))
    assert drawn.layout.annotations[0].text == "&lt;b&gt;0&lt;/b&gt;"
    assert not set("<$") & set(drawn.layout.coloraxis.colorbar.title.text)


def test_curves_mark_the_best_stage_and_the_floor():
    curve = Curve("Test", np.array([4.0, 3.0, 1.0, 2.0]), mark_best=True)
    line, best, floor = loss_curves([curve], "Loss", floor=0.5, log_stages=True).data
    assert (list(line.x), list(line.y)) == ([1, 2, 3], [3, 1, 2])
    assert (best.x, best.y, floor.x, floor.y) == ((2,), (1,), (1, 3), (0.5, 0.5))
