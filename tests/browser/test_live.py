"""The picture follows a control that is still held, and ends on the newest one."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.playground import grab
from tests.browser.test_history import look
from tests.browser.test_player import PATIENCE, SMALL, at, open_player, picture, press, stage_is

pytestmark = pytest.mark.slow


def shows_rate(page, rate):
    words = "They are added up" if rate == 1 else f"by {rate} and"
    expect(page.locator(".strip .caption")).to_contain_text(words, **PATIENCE)


def test_a_drag_is_drawn_before_it_ends_and_is_one_step(visit):
    page = open_player(visit, **SMALL)
    opened, entries = look(page), page.evaluate("history.length")
    move = grab(page, "Learning rate")
    for share, rate in ((-0.1, 0.001), (1.1, 1)):
        move(share)
        shows_rate(page, rate)
    held = picture(page)
    assert "rate" not in page.url and page.evaluate("history.length") == entries
    page.mouse.up()
    assert look(page)["link"]["rate"] == "1.0"
    page.reload()
    look(page)
    assert np.array_equal(picture(page), held)
    page.go_back()
    assert look(page) == opened


def test_a_slow_server_gives_no_backlog_and_no_stale_picture(visit):
    page, waiting = open_player(visit, **SMALL), []
    page.route("**/ask/live", lambda route: waiting.append(route))
    move = grab(page, "Learning rate")
    for share in (0.5, 0.4, 0.3, 0.2, 1.1):
        move(share)
    page.wait_for_timeout(300)
    assert len(waiting) == 1
    waiting[0].continue_()
    while len(waiting) < 2:
        page.wait_for_timeout(50)
    assert waiting[1].request.post_data_json["sliders"] == {"rate": "1"}
    move(-0.1)
    page.mouse.up()
    shows_rate(page, 0.001)
    with page.expect_response("**/ask/live"):
        waiting[1].continue_()
    page.wait_for_timeout(500)
    assert "by 0.001 and" in page.locator(".strip .caption").inner_text()


def test_dragging_the_trees_shows_them_all_on_regression_too(visit):
    page = open_player(visit, "/regression", trees=20, stage=5, check=True)
    expect(page.locator(".notes")).to_contain_text("scikit-learn")
    grab(page, "Trees")(1.1)
    stage_is(page, 2000)
    expect(page.locator(".notes")).to_contain_text("when you let go")
    page.mouse.up()
    expect(page).to_have_url(re.compile("(?=.*trees=2000)(?=.*stage=2000)"), **PATIENCE)


def test_a_stroke_is_fitted_before_it_ends(visit):
    page = open_player(visit, **SMALL)
    press(page, "Draw")
    page.mouse.move(*at(page, 0.1, 0.9))
    page.mouse.down()
    caption = page.locator(".model .caption")
    expect(caption).to_contain_text("303 points", **PATIENCE)
    page.mouse.move(*at(page, 0.9, 0.9), steps=5)
    expect(caption).to_contain_text(re.compile(r"3[67]\d points"), **PATIENCE)
    assert "data=moons" in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile("data=drawn"), **PATIENCE)
    expect(caption).to_contain_text(re.compile(r"3[67]\d points"))


def test_a_phone_that_is_turned_shows_sliders_that_agree_with_the_picture(visit):
    page = visit("/?points=200&trees=20", width=390, height=844)
    page.wait_for_selector(".player[data-stage]")
    page.locator(".st-key-dock_option_depth input").press("ArrowRight")
    page.wait_for_url(lambda url: "depth=3" in url)
    page.set_viewport_size({"width": 844, "height": 390})
    expect(page.locator(".st-key-option_depth input")).to_have_attribute("aria-valuetext", "3")
