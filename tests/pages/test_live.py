"""What the server answers while a control is held."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbt.data.errors import DataError
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.experiments.settings import Settings
from gbt.ui.player import fits
from gbt.ui.runtime.visitor import Visitor, acting_as
from tests.pages.test_player_pages import bring, sent, stages, table

LINK = {"data": "moons", "points": 300, "trees": 40}


def ask(page, **question):
    state = page.session_state.visitor
    with acting_as(state):
        message = state.answers["live"](question)
    return json.loads(message[4 : 4 + int.from_bytes(message[:4], "little")])


@pytest.fixture
def fits_made(monkeypatch):
    made = []
    monkeypatch.setattr(fits, "fit_run", lambda *a, **k: made.append(a[1]) or fit_run(*a, **k))
    return made


@pytest.mark.parametrize(
    ("name", "slider", "text"),
    [
        ("playground", "rate", "0.35"),
        ("playground", "trees", "1,100"),
        ("playground", "noise", "2"),
        ("playground", "rotation", "31"),
        ("regression", "depth", "4"),
        ("regression", "outliers", "0.1"),
    ],
)
def test_a_held_slider_shows_what_its_link_would_and_chooses_nothing(open_page, name, slider, text):
    page = open_page(name, **LINK)
    answer = ask(page, sliders={slider: text})
    linked = sent(open_page(name, **LINK | {slider: text.replace(",", "")}))
    assert answer["signs"] == linked["signs"] != sent(page)["signs"]
    assert page.session_state.visitor.choices == {key: str(value) for key, value in LINK.items()}


def test_only_what_has_changed_is_sent(open_page):
    page = open_page("playground", **LINK)
    has = sent(page)["signs"]
    refit, turned = (ask(page, sliders={name: "0.5"}, has=has) for name in ("rate", "noise"))
    assert "model" in refit and not {"dots", "truth", "axes"} & refit.keys()
    assert {"model", "dots", "truth"} <= turned.keys()


def test_a_links_digits_outlast_a_slider_that_shows_fewer(open_page):
    page = open_page("playground", rate="0.100000012", **LINK)
    assert page.select_slider(key="option_rate").options.count("0.1") == 1
    assert ask(page, sliders={"rate": "0.1", "depth": "3"})["model"]["rate"] == 0.100000012


@pytest.mark.parametrize("sliders", [None, 3, {"rate": "fast", "data": "xor", "depth": [1]}])
def test_a_damaged_question_gets_the_picture_as_it_is(open_page, sliders):
    page = open_page("playground", **LINK)
    assert ask(page, sliders=sliders, has=sliders)["signs"] == sent(page)["signs"]


def test_a_stroke_is_fitted_but_not_kept(open_page):
    page = open_page("playground", **LINK)
    points = [[x, x, int(x > 0.5)] for x in np.linspace(0, 1, 30)]
    answer = ask(page, drawing=points)
    assert (answer["source"], answer["rows"], stages(answer)) == ("drawn", 30, 40)
    assert ask(page, drawing=points[:2])["model"] is None
    assert not page.session_state.visitor.work.own_data
    for damaged in ([[2, 0, 0]], "points", [[0.5, 0.5]], {"x": 1}):
        with pytest.raises(DataError):
            ask(page, drawing=damaged)


def test_a_tables_columns_hold_while_a_slider_does(open_page):
    page = bring(open_page("regression", trees=5), table(4))
    assert ask(page, sliders={"rate": "1"})["signs"]["axes"] == sent(page)["signs"]["axes"]


def test_letting_go_and_fewer_trees_need_no_fit(open_page, fits_made):
    page = open_page("playground", **LINK, seed=71)
    ask(page, sliders={"rate": "0.5"})
    page.select_slider(key="option_rate").set_value(0.5).run()
    assert stages(ask(page, sliders={"trees": "12"})) == 12
    assert [made.rate for made in fits_made] == [0.1, 0.5]


def test_a_long_fit_waits_until_the_slider_is_let_go(open_page, monkeypatch):
    monkeypatch.setattr(fits, "HELD_SECONDS", 0)
    page = open_page("playground", **LINK, seed=72)
    with pytest.raises(DataError, match="too long"):
        ask(page, sliders={"trees": "50"})
    assert stages(ask(page, sliders={"trees": "30"})) == 30
    assert stages(sent(page.select_slider(key="option_trees").set_value(50).run())) == 50


@settings(max_examples=20)
@given(
    data=st.sampled_from(["moons", "blobs"]),
    trees=st.integers(1, 29),
    subsample=st.sampled_from([0.5, 1.0]),
    algorithm=st.sampled_from(["exact", "histogram"]),
)
def test_a_run_cut_short_is_the_shorter_fit(data, trees, subsample, algorithm):
    scatter = split_scatter(Split.of(generate(data, 200), 0.3, 0))
    long, short = (Settings(trees=n, subsample=subsample, algorithm=algorithm) for n in (30, trees))
    with acting_as(Visitor()):
        fits.fitted(scatter, long)
        cut, fresh = fits.fitted(scatter, short), fit_run(scatter, short)
    points = scatter.test.features.to_numpy()
    assert np.array_equal(cut.model.predict_proba(points), fresh.model.predict_proba(points))
    assert cut.model.get_params() == fresh.model.get_params()
    assert (cut.digest, cut.best_stage) == (fresh.digest, fresh.best_stage)
    assert cut.train_loss == pytest.approx(fresh.train_loss)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "huber"])
def test_the_training_curve_is_the_squared_error_whatever_is_minimised(loss):
    data = replace(generate("moons", 200), classes=(), truth=None)
    data = replace(data, target=data.target + data.features["x1"].to_numpy())
    scatter = split_scatter(Split.of(data, 0.3, 0))
    run = fit_run(scatter, Settings(trees=9), loss=loss)
    stages = run.model.staged_predict(run.train.features.to_numpy())
    assert run.train_loss[1:] == pytest.approx(
        [np.mean((run.train.target - p) ** 2) for p in stages]
    )
