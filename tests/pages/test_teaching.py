"""The Stages, Tuning and Learn pages."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.experiments.settings import Settings
from gbt.ui.controls import generated_data
from gbt.ui.lessons import program
from gbt.ui.lessons.course import LESSONS, lesson_text
from gbt.ui.lessons.played import PLAYED
from gbt.ui.lessons.studies import LESSON_STUDIES
from gbt.ui.lessons.worked import WORKED
from gbt.ui.playground.challenge_file import built_in
from tests.pages.test_player_pages import sent


def table(kind):
    rng = np.random.default_rng(0)
    size = rng.lognormal(10, 2, 150)
    features = pd.DataFrame(
        {
            "<b>size</b>": np.where(rng.random(150) < 0.1, np.nan, size),
            "$kind$": pd.Categorical(rng.choice(["a", "*b*", "c"], 150)),
            "noise": rng.random(150),
        }
    )
    signal = np.log(size) + features["$kind$"].cat.codes.to_numpy() + rng.normal(size=150)
    if kind == "regression":
        return Dataset("t", features, signal, target_name="**y**", private=True)
    if kind == "one column":
        return Dataset("t", features.iloc[:, :1], 1 * (signal > 11), ("no", "yes"), private=True)
    # The first class has one row, and the last has none.
    labels = np.r_[0, 1 + (signal[1:] > 11)]
    return Dataset("t", features, labels, ("rare", "[a](b)", "c", "absent"), private=True)


def upload(page, dataset):
    visitor = page.session_state["visitor"]
    visitor.work.own_data["uploaded"] = dataset
    visitor.choices["data"] = "uploaded"
    page.run()
    assert not page.exception
    return page


def titles(chart):
    return re.findall(r'"text":"((?:Tree|Stage) [\d,]+)', chart.proto.spec)


def words(page):
    return " ".join(text.value for text in (*page.markdown, *page.caption)).replace("\\", "")


def playground_links(page):
    return [dict(parse_qsl(link.proto.query_string)) for link in page.get("page_link")]


def press(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception


def test_the_circle_preset_shows_the_first_trees_and_the_cubes(open_page):
    page = open_page("stages", data="moons", trees=50, first_tree=42)
    assert titles(page.get("plotly_chart")[0]) == [f"Tree {n}" for n in range(42, 51)]
    press(page, "Noisy circle experiment")
    trees, sums, losses = page.get("plotly_chart")
    assert titles(trees) == [f"Tree {n}" for n in range(1, 10)]
    assert titles(sums) == [f"Stage {n**3:,}" for n in range(1, 11)]
    assert "Best stage" in losses.proto.spec
    assert "Achievable floor" in losses.proto.spec


@pytest.mark.parametrize("trees", [1, 9, 10])
def test_stages_with_few_trees(open_page, trees):
    page = open_page("stages", data="blobs", points=50, trees=trees, first_tree=500, tree_class=2)
    assert titles(page.get("plotly_chart")[0])[-1] == f"Tree {trees}"
    assert "class 2" in words(page)


@pytest.mark.parametrize("kind", ["classes", "regression", "one column"])
@pytest.mark.slow
def test_stages_and_every_study_work_on_an_uploaded_table(open_page, kind):
    page = upload(open_page("stages", points=50, trees=12), table(kind))
    assert len(page.get("plotly_chart")) == 3
    assert "<b>" not in page.get("plotly_chart")[0].proto.spec.replace("\\u003c", "<")
    # The map is slow, and shares its cross-validation with the search.
    studies = ["curves", "best", "search", "stopping", *["map"] * (kind == "regression")]
    links = [("tuning", {"study": study}) for study in studies]
    for name, link in links + [("learn", {"lesson": lesson}) for lesson in LESSON_STUDIES]:
        page = upload(open_page(name, points=50, trees=12, draws=5, **link), table(kind))
        assert not page.error
        assert page.get("plotly_chart")
        assert not re.search(r"\bnan\b", words(page))


def test_a_large_table_is_sampled_and_the_page_says_so(open_page):
    large = replace(generate("circle", 30_000), truth=None, extent=None, private=True)
    page = upload(open_page("tuning", study="stopping", points=50, trees=5), large)
    assert "a random 20,000 of the 30,000 rows" in words(page)


def test_the_winners_link_holds_its_settings_and_the_visitors_data(open_page):
    page = open_page("tuning", study="search", data="moons", points=200, draws=5, stage=3)
    _, link = playground_links(page)
    winner = "rate {rate}, depth {depth} and {trees} trees"
    assert winner.format_map(asdict(Settings()) | link) in words(page).replace("1,000", "1000")
    assert (link["data"], link["points"], "stage" in link) == ("moons", "200", False)
    assert len(page.dataframe[0].value) == 5


@pytest.mark.parametrize("name", WORKED)
def test_a_lesson_has_formulas_one_figure_and_a_link_to_its_example(open_page, name):
    page, lesson = open_page("learn", lesson=name), WORKED[name]
    assert "$$" in page.markdown[0].value
    assert len(page.get("plotly_chart")) == 1
    *pointers, link = playground_links(page)
    assert [pointer["trees"] for pointer in pointers] == ["3"] * (name == "additive")
    assert (link["data"], link["points"]) == (lesson.settings.data, str(lesson.settings.points))
    run = fit_run(
        split_scatter(Split.of(generated_data(lesson.settings), lesson.settings.test, 0)),
        lesson.settings,
    )
    first, last = (lesson.example(run, lesson.option.stops[end]) for end in (0, -1))
    assert first.worked != last.worked
    assert "nan" not in first.worked + last.worked


@pytest.mark.parametrize("name", PLAYED)
def test_a_played_lesson_has_settings_of_its_own_which_its_link_carries(open_page, name):
    lesson = PLAYED[name]
    page = open_page("learn", lesson=name, data="xor", noise=3, min_gain=500, leaves=2)
    before = sent(page)
    assert (before["rows"], before["scene"]["layout"]) == (
        lesson.settings.points,
        lesson.scene["layout"],
    )
    most = lesson.option.stops[-1]
    page.select_slider(key=f"option_{lesson.option.name}").set_value(most).run()
    [link] = playground_links(page)
    assert sent(page)["signs"]["model"] != before["signs"]["model"]
    assert link.items() >= before["scene"].items()
    assert sent(open_page("playground", **link))["signs"]["model"] == sent(page)["signs"]["model"]


def test_the_last_lesson_shows_the_program_that_is_tested(open_page):
    page = open_page("learn", lesson="program")
    assert page.code[0].value == Path(program.__file__).read_text("utf-8").strip()
    assert not page.get("plotly_chart")


@pytest.mark.parametrize("name", LESSONS)
def test_the_code_that_a_lesson_names_exists(name):
    names = re.findall(r"`([^`]+)`", lesson_text(name).split("In the code:")[1])
    files = [Path(__file__).parents[2] / path for path in names if path.endswith(".py")]
    source = "".join(file.read_text() for file in files)
    assert files
    assert all(re.search(rf"\b{word}\b", source) for word in names if not word.endswith(".py"))


def test_a_challenge_the_player_and_the_galleries_share_one_fit(open_page, monkeypatch):
    fits = Mock(wraps=fit_run)
    monkeypatch.setattr("gbt.ui.player.fits.fit_run", fits)
    link = {"points": 500, "trees": 100, "rate": 0.123}
    assert "needs at most" in words(open_page("playground", challenge="overfit", **link))
    assert open_page("stages", **link).get("plotly_chart")
    assert fits.call_count == 1


@pytest.mark.slow
def test_a_challenge_is_judged_on_the_playground(open_page):
    links = playground_links(open_page("learn", lesson="challenges"))
    assert [link["challenge"] for link in links] == list(built_in())
    page = open_page("playground", **links[0])
    assert "needs at most 0.05" in words(page)
    page.select_slider(key="option_rate").set_value(1.0).run()
    assert "Solved" in words(page)
    page.select_slider(key="option_points").set_value(50).run()
    assert "does not allow changing: points" in words(page)
    press(page, "Next")
    assert page.session_state["visitor"].choices | {"stage": "2000"} == links[1]
    press(page, "Leave")
    assert "XOR?" not in words(page)
