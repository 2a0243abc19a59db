"""The player's other layouts, against models that are fitted here."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeRegressor

from gbt.data.generators import generate
from gbt.data.split import Split
from tests.browser.test_player import (
    PATIENCE,
    SMALL,
    go_to,
    number,
    open_player,
    picture,
    pixel_centres,
    press,
    wash,
)


def card(page, name):
    found = page.locator(f".card[data-name={name}]")
    expect(found).to_have_attribute("aria-busy", "false", **PATIENCE)
    return found


def loss_on(page, name):
    return number(card(page, name).locator(".loss").inner_text().split()[-1])


def test_rivals_stand_beside_the_booster_and_follow_the_stage(visit):
    page = open_player(visit, **SMALL, show="none")
    press(page, "Side by side")
    expect(page.locator(".card")).to_have_count(3)
    card(page, "svm")
    page.get_by_role("slider", name="Random forest: Depth").fill("3")
    expect(card(page, "forest").locator(".knob b")).to_have_text("4")
    page.wait_for_url("**forest_depth=4**")
    sizes = {each.bounding_box()["width"] // 2 for each in page.locator(".card canvas").all()}
    assert len(sizes) == 1

    split = Split.of(generate("moons", 300), 0.3, 0)
    for stage in (25, 3):
        go_to(page, stage)
        forest = RandomForestClassifier(stage, max_depth=4, max_features=1, random_state=0)
        forest.fit(split.train.features.to_numpy(), split.train.target)
        expected = log_loss(split.test.target, forest.predict_proba(split.test.features.to_numpy()))
        assert loss_on(page, "forest") == pytest.approx(expected, rel=0.01)
        image = picture(page, "[data-name=forest]")
        chances = forest.predict_proba(pixel_centres(image))[:, 1]
        painted = wash((chances > 0.5).astype(int), np.abs(2 * chances - 1))
        # All but the outline.
        assert np.mean(np.abs(image.reshape(-1, 3) - painted).max(axis=1) < 3) > 0.97

    tuned = loss_on(page, "svm")
    page.get_by_role("slider", name="SVM: gamma").press("End")
    page.wait_for_url("**svm_gamma=1000**")
    assert loss_on(page, "svm") > tuned
    expect(page.locator(".player")).to_have_attribute("data-stage", "3")

    press(page, "Open Random forest")
    drawn = len(set(forest.estimators_samples_[2])) / 210
    expect(page.locator(".tree .caption")).to_contain_text(
        f"It drew {drawn:.1%}".replace(".0%", "%")
    )
    page.wait_for_url("**opened=forest**")
    page.reload()
    expect(page.locator(".tree .caption")).to_contain_text("It drew", **PATIENCE)
    press(page, "← All models")
    press(page, "AdaBoost")
    card(page, "adaboost")
    press(page, "Open AdaBoost")
    expect(page.locator(".tree .caption")).to_contain_text("The heaviest is about")
    press(page, "Boosting")
    expect(page.locator(".model canvas")).to_be_visible()


def test_rivals_follow_new_points_and_fit_a_phone(visit):
    link = {"curve": "hills", "curve_points": 300, "trees": 30, "layout": "rivals"}
    page = open_player(visit, "/regression", **link, rivals="adaboost_forest_nothing", svm_c=-1)
    before = loss_on(page, "forest")
    expect(page.locator(".card")).to_have_count(2)
    page.get_by_text("Data settings").click()
    page.get_by_test_id("stSlider").filter(has_text="Noise").get_by_role("slider").press("End")
    expect(page.locator("[data-name=forest] .loss")).not_to_contain_text(f"{before}", **PATIENCE)
    assert loss_on(page, "forest") > 2 * before
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(
        "(player) => player.scrollWidth <= player.clientWidth && player.clientWidth <= 390",
        arg=page.locator(".player").element_handle(),
    )


def test_one_tree_is_stepped_through_in_both_orders(visit):
    link = {"data": "spiral", "points": 600, "trees": 20, "depth": 8, "leaves": 8, "stage": 1}
    page = open_player(visit, **link, algorithm="exact")
    press(page, "Inside one tree")
    board, cut = page.locator(".inside"), page.locator(".formula h2")
    expect(board).to_have_attribute("data-order", "best", **PATIENCE)

    train = Split.of(generate("spiral", 600), 0.3, 0).train
    tree = DecisionTreeRegressor(max_leaf_nodes=8).fit(train.features, train.target).tree_
    squares = tree.impurity * tree.n_node_samples
    for step in range(3):
        expect(board).to_have_attribute("data-step", str(step))
        [node] = np.flatnonzero(tree.children_left == 2 * step + 1)
        expect(cut).to_contain_text(f"The winning cut: x{tree.feature[node] + 1} ≤")
        assert number(cut.inner_text().split()[-1]) == pytest.approx(tree.threshold[node], abs=1e-3)
        gain = squares[node] - squares[2 * step + 1] - squares[2 * step + 2]
        assert number(page.locator(".gain").inner_text()) == pytest.approx(gain, rel=0.01)
        press(page, "Next →")

    press(page, "Level by level")
    expect(page.locator(".growth")).to_contain_text("it would have grown another tree")
    page.wait_for_url("**growth=level**")
    page.reload()
    expect(board).to_have_attribute("data-order", "level", **PATIENCE)
    expect(board).to_have_attribute("data-step", "3")
    page.locator(".gain-across canvas").hover(position={"x": 1, "y": 20})
    expect(cut).to_contain_text("Another cut: x1")
    go_to(page, 7)
    expect(board).to_have_attribute("data-tree", "7 0")
    press(page, "Draw")
    expect(page.locator(".model canvas")).to_be_visible()
    press(page, "Inside one tree")
    expect(board).to_be_visible()
