import json

import numpy as np
import pandas as pd
import pytest

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.drawing import drawn


def players(page):
    return [element for element in page.get("bidi_component") if element.key == "player"]


def sent(page):
    """The header of what the player receives."""
    assert not page.exception
    (player,) = players(page)
    message = player.proto.bytes
    return json.loads(message[4 : 4 + int.from_bytes(message[:4], "little")])


def stages(header):
    return header["model"]["loss"]["test"]["length"] - 1


def bring(page, dataset, kind="uploaded"):
    page.session_state.visitor.work.own_data[kind] = dataset
    page.session_state.visitor.choices["data"] = kind
    return page.run()


def table(columns, classes=(), rows=300):
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(rows, columns)), columns=list("abcd"[:columns]))
    features.iloc[:5, 0] = np.nan
    target = rng.integers(len(classes), size=rows) if classes else rng.normal(size=rows)
    return Dataset("table", features, target, classes, private=True)


def test_the_playgrounds_defaults_are_the_noisy_circle(open_page):
    header = sent(open_page("playground"))
    assert (header["name"], header["rows"], stages(header)) == ("Noisy circle", 10_000, 1000)
    assert header["floor"] == pytest.approx(0.404, abs=0.02)


def test_a_damaged_link_falls_back_to_valid_values(open_page):
    header = sent(open_page("playground", data="nope", trees="-4", points="1e2", rate="fast"))
    assert (header["name"], header["rows"], stages(header)) == ("Noisy circle", 100, 1)


def test_the_page_says_when_it_fits_fewer_stages(open_page, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PLAYER_LEAVES", 40)
    header = sent(open_page("playground", points=200))
    assert stages(header) == 10
    assert "first 10 of 1,000 stages" in header["notes"][0]


@pytest.mark.parametrize("columns", [1, 2, 4])
@pytest.mark.parametrize("classes", [(), ("no", "yes"), tuple(map(str, range(50)))])
def test_any_table_can_be_played(open_page, columns, classes):
    header = sent(bring(open_page("playground", trees=5, points=50), table(columns, classes)))
    assert header["source"] == "uploaded"
    assert len(header["model"]["sides"]) == min(columns, 2)
    assert header["isCurve"] == (columns == 1 and not classes)
    assert header["rows"] >= 290


def test_points_and_cuts_keep_to_the_bands_of_their_categories(open_page):
    # The middle category is absent, so the booster cuts at its very code.
    kinds = pd.Categorical(["a", "c"] * 20, categories=["a", "b", "c"])
    data = Dataset("table", pd.DataFrame({"kind": kinds}), np.arange(40) % 2, ("x", "y"))
    page = bring(open_page("playground", trees=1, points=50), data)
    header, message = sent(page), players(page)[0].proto.bytes
    body = message[4 + int.from_bytes(message[:4], "little") :]
    places, across = (
        np.frombuffer(body, part["dtype"], part["length"], part["offset"])
        for part in (header["model"]["sides"][0]["places"], header["dots"]["x"])
    )
    assert 3 * places == pytest.approx(np.round(3 * places))
    assert np.array_equal(np.floor(3 * across), kinds.codes)
    assert len(np.unique(across)) == 40


def test_a_long_table_is_sampled_and_the_page_says_so(open_page, monkeypatch):
    page = open_page("playground", trees=5, points=50)
    monkeypatch.setattr(limits, "MAX_POINTS", 500)
    header = sent(bring(page, table(2, ("no", "yes"), rows=2005)))
    assert header["rows"] == 500
    assert "random 500 of 2,000 rows" in header["notes"][0]


@pytest.mark.parametrize("points", [[], [(0.1, 0.1, 1)], [(0.1, 0.1, 0), (0.9, 0.9, 1)]])
def test_a_drawing_that_cannot_be_fitted_stays_on_the_page(open_page, points):
    header = sent(bring(open_page("playground", points=50), drawn(points), "drawn"))
    assert header["model"] is None
    assert header["dots"]["x"]["length"] == len(points)
    assert header["notes"]


def test_a_preset_replaces_the_choices_in_the_link(open_page):
    page = open_page("regression", curve="sine", l2=3)
    next(button for button in page.button if button.label == "Three trees").click().run()
    header = sent(page)
    assert (header["name"], stages(header)) == ("Parabola", 3)
    named = {name for name, text in page.query_params.items() if text not in ("", [""])}
    assert named == {"rate", "trees", "algorithm", "stage", "check"}


def test_regression_takes_the_visitors_numeric_target_as_a_curve_or_a_surface(open_page):
    page = bring(open_page("regression", trees=5), table(4))
    assert (sent(page)["source"], sent(page)["isCurve"]) == ("uploaded", True)
    page.session_state.visitor.choices["curve_columns"] = "two"
    assert (sent(page.run())["source"], sent(page)["isCurve"]) == ("uploaded", False)


def test_regression_says_why_a_table_of_classes_is_not_shown(open_page):
    header = sent(bring(open_page("regression", trees=5), table(2, ("no", "yes"))))
    assert header["name"] == "Parabola"
    assert "not a number" in header["notes"][0]


@pytest.mark.parametrize(
    ("name", "link"),
    [
        *((name, {"data": "uploaded"}) for name in ("compare", "stages", "tuning", "regression")),
        ("playground", {"data": "drawn"}),
        ("regression", {"curve": "uploaded"}),
    ],
)
def test_no_other_data_stands_in_for_the_visitors_own(open_page, name, link):
    page = open_page(name, **link)
    page.session_state.visitor.tab_report = "closed"
    assert "is not here" in page.run().title[0].value
    assert "had been closed" in page.markdown[0].value
    assert not players(page) and not page.get("plotly_chart")
