import numpy as np
import pytest

from gbt import compare
from gbt.data.generators import generate
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.settings import Settings
from gbt.ui.comparison.source import Source

VIEWS = {
    "surfaces": 2,
    "curves": 5,
    "mistakes": 1,
    "spots": 1,
    "why": 2,
    "settings": 0,
    "download": 0,
}


@pytest.mark.parametrize("data", ["moons", "blobs"])
@pytest.mark.slow
def test_every_view_shows_the_same_finished_comparison(open_page, data):
    page = open_page("compare", data=data, points=100, compare_tree=True)
    scores = page.table[0].value
    assert set(scores.Model) >= {
        "Gradient boosting",
        "Random forest",
        "SVM",
        "Single tree",
        "Baseline",
    }
    assert scores.Model.iloc[0] in page.info[0].value
    for view, n_charts in VIEWS.items():
        page.segmented_control(key="option_compare_view").set_value(view).run()
        assert not page.exception
        has_trade_off = view == "mistakes" and data == "moons"
        assert len(page.get("plotly_chart")) == n_charts + has_trade_off
    page.segmented_control(key="option_compare_view").set_value("surfaces").run()
    assert page.table[0].value.equals(scores)  # Times included, so nothing was fitted again.


def test_the_faces_sizes_do_not_carry_over_to_other_data(open_page):
    page = open_page("compare", data="moons", points=50, compare_bake_off=True)
    assert any(
        "Scores on 15 held-out rows" in caption.value.replace("\\", "") for caption in page.caption
    )


def jobs_of(page, name):
    jobs = page.session_state["visitor"].work.jobs.values()
    return [job for job in jobs if job.steps.__name__ == name]


def has_search(page):
    return any(each.key == "option_compare_search" for each in page.segmented_control)


@pytest.mark.slow
def test_the_full_grid_is_shown_only_while_a_link_has_it_on(open_page):
    page = open_page(
        "compare", data="xor", points=50, compare_search="full", compare_view="settings"
    )
    assert jobs_of(page, "score_models")[-1].result.request.full_grid
    page.segmented_control(key="option_compare_search").set_value("quick").run()
    assert not has_search(page)
    assert not jobs_of(page, "score_models")[-1].result.request.full_grid


@pytest.mark.slow
def test_a_threshold_or_another_model_refits_nothing_and_nobody_waits_for_reasons(open_page):
    page = open_page("compare", points=300, compare_view="mistakes", compare_goal="costs")
    [first] = jobs_of(page, "score_models")
    before = float(page.metric[0].value)
    page.number_input(key="option_compare_miss").set_value(0.2).run()
    assert float(page.metric[0].value) > before
    assert jobs_of(page, "score_models") == [first]
    page.toggle(key="option_compare_own").set_value(True).run()
    *known, own = jobs_of(page, "score_models")[-1].result.outcomes
    assert [each.seconds for each in known] == [each.seconds for each in first.result.outcomes]
    assert own.title == "Your booster"
    assert not jobs_of(page, "explain_models")


@pytest.mark.slow
def test_one_click_repeats_an_undecided_comparison_over_folds(open_page):
    page = open_page("compare", data="moons", points=100, noise=3)
    held_out = page.table[0].value
    page.button(key="outer_folds").click().run()
    assert "outer folds, on 100 rows" in page.info[0].value
    assert not page.table[0].value.equals(held_out)
    page.button(key="outer_folds").click().run()
    assert page.table[0].value.equals(held_out)


@pytest.mark.parametrize("data", ["moons", "blobs"])
def test_the_settings_in_the_model_link_fit_the_very_booster_that_was_scored(data):
    dataset, settings = generate(data, 300, seed=3), Settings(data, 300, seed=3, depth=5, l2=9.0)
    found = compare(dataset, random_state=3)
    linked = Source(dataset, settings, None).boosters(found)["Gradient boosting"]
    split = capped_split(dataset, Request(seed=3))
    booster = linked.booster(dataset).fit(split.train.features, split.train.target)
    scored = found.outcome("Gradient boosting").predicted
    np.testing.assert_allclose(booster.predict_proba(split.test.features), scored, atol=1e-5)
