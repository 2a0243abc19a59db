"""Tuning's winners, and what it cuts to stay quick. Its studies are run in test_teaching.py."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from sklearn.metrics import log_loss

import gbt
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.settings import PARAMETERS, Settings
from gbt.experiments.studies.budget import Budget
from gbt.experiments.studies.search import SUSY_SETTINGS
from gbt.figures.curves import loss_text
from gbt.models.recipes import at_every_length, in_shorter_steps, own_recipes
from gbt.ui.controls import DEPTH, current_settings
from gbt.ui.links import as_link
from gbt.ui.runtime.visitor import Visitor, acting_as
from gbt.ui.studies.searches import BOOSTER_OPTIONS, DRAWS
from gbt.ui.studies.views import PATIENCE, STUDIES, VALIDATION
from tests.pages.test_model_page import message_of


@pytest.fixture
def given(monkeypatch):
    """The (rows, trees) of each run of a study that can afford 200 trees on 5,000 rows."""
    sizes = []
    study = replace(
        STUDIES["curves"],
        show=lambda split, settings: sizes.append((len(split.dataset), settings.trees)),
        budget=Budget(6_000_000),
    )
    monkeypatch.setitem(STUDIES, "curves", study)
    return sizes


def words(page):
    return " ".join(text.value for text in page.markdown)


def test_the_page_says_what_it_cut_and_each_cut_can_be_undone(open_page, given):
    page = open_page("tuning", points=20_000)
    assert given[-1] == (5000, 200)
    assert "5,000 of the 20,000 rows and at most 200 trees instead of 1,000" in words(page)
    page.select_slider(key="option_tuning_rows").set_value(20_000).run()
    assert given[-1] == (20_000, 50)
    page.toggle(key="option_tuning_all_trees").set_value(True).run()
    assert given[-1] == (20_000, 1000)
    assert "To stay quick" not in words(page)


def test_a_link_gets_the_rows_that_it_names(open_page, given):
    open_page("tuning", points=50_000, trees=10, tuning_rows=30_000)
    assert given[-1] == (30_000, 10)


def test_controls_without_effect_are_not_shown(open_page, given):
    def labels(page):
        return {control.label for control in (*page.select_slider, *page.toggle)}

    curves = labels(open_page("tuning", points=200, trees=100))
    assert "Trees" in curves
    assert not curves & {"Rows used", "All trees"}
    search = labels(open_page("tuning", points=50, study="search", draws=5))
    assert "Smallest leaf" in search
    assert not search & {"Learning rate", "Tree depth", "Trees"}


def linked_settings(page):
    return settings_in(page.get("page_link")[0].proto.query_string)


def settings_in(query):
    link, usual = dict(parse_qsl(query)), asdict(Settings())
    return Settings(**{name: type(usual[name])(link[name]) for name in link.keys() & usual.keys()})


def shown_loss(page):
    return float(re.search(r"log-loss (\d\.\d+)", words(page))[1])


@pytest.mark.slow
def test_the_search_names_compares_winner_whatever_the_visitors_booster(open_page):
    page = open_page("tuning", study="best", data="moons", points=400, seed=2, l2=90, min_leaf=99)
    data = generate("moons", 400, seed=2)
    found = gbt.compare(data.features.assign(y=data.target), "y", random_state=2)
    [booster] = [outcome for outcome in found.outcomes if outcome.name == "boosting"]
    expected = Settings(data="moons", points=400, seed=2).with_parameters(booster.parameters)
    assert linked_settings(page) == expected
    assert shown_loss(page) == pytest.approx(booster.scores["log_loss"], abs=6e-4)
    assert not [caption for caption in page.caption if "will differ" in caption.value]


@pytest.mark.parametrize("data", [{"data": "moons", "points": 400}, {"data": "diabetes"}])
@pytest.mark.slow
def test_the_winner_opens_on_the_model_page_with_its_held_out_score(open_page, data):
    page = open_page("tuning", study="best", seed=4, test=0.4, subsample=0.1, **data)
    link = dict(parse_qsl(page.get("page_link")[0].proto.query_string))
    losses = message_of(open_page("model", **link))["model"]["loss"]["test"]
    assert len(losses) - 1 == int(link["stage"]) == linked_settings(page).trees
    name, loss = ("log-loss", losses[-1]) if "points" in data else ("RMSE", losses[-1] ** 0.5)
    assert f"{name} {loss_text(loss)}" in words(page)


def test_every_setting_of_every_recipe_has_a_control_and_survives_a_link():
    data = generate("moons", 400)
    assert {option.name for option in BOOSTER_OPTIONS} == set(PARAMETERS)
    for tried in at_every_length(own_recipes(data)):
        winner = Settings().with_parameters(in_shorter_steps(data, tried, 300))
        with acting_as(Visitor(as_link(winner))):
            assert current_settings() == winner


@pytest.mark.slow
def test_the_winner_of_a_search_on_a_sample_is_fitted_and_scored_on_all_rows(open_page):
    page = open_page("tuning", study="search", points=4000, draws=5, tuning_rows=1000, l2=3)
    assert "a random 1,000 of the 4,000 rows" in words(page)
    winner, split = linked_settings(page), Split.of(generate("circle", 4000), 0.3, 0)
    model = winner.booster(split.train).fit(split.train.features, split.train.target)
    expected = log_loss(split.test.target, model.predict_proba(split.test.features))
    assert winner.l2 == 3
    assert shown_loss(page) == pytest.approx(expected, abs=6e-4)


def test_a_winner_beyond_the_hosts_limits_says_so(open_page, monkeypatch):
    monkeypatch.setattr("gbt.ui.studies.searches.BOOSTER_OPTIONS", [replace(DEPTH, stops=(1,))])
    page = open_page("tuning", study="search", points=100, draws=5)
    assert any("depth can only be 1 here" in caption.value for caption in page.caption)


def test_each_search_leads_to_the_other(open_page):
    page = open_page("tuning", study="best", points=100, draws=5)
    for study, title in (("search", "Random search"), ("best", "Search")):
        page.main.button[0].click().run()
        assert page.session_state["visitor"].choices["study"] == study
        assert page.button_group(key="option_study").options[-1] == title


def test_the_manuals_links_are_the_susy_experiment():
    """tests/experiments/test_studies.py runs it."""
    manual = (Path(__file__).parents[2] / "docs" / "tuning.md").read_text("utf-8")
    queries = re.findall(r"\[SUSY: [^]]*\]\([^?]*\?([^)]*)\)", manual)
    assert [settings_in(query) for query in queries] == [SUSY_SETTINGS] * 3
    assert (DRAWS.default, VALIDATION.default, PATIENCE.default) == (40, 0.2, 5)
