"""A drawing is never lost or changed by accident, with a mouse or a finger."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_history import look, menu, walk
from tests.browser.test_kept_work import FILE
from tests.browser.test_player import PATIENCE, SMALL, at, new_run, open_player, press

pytestmark = pytest.mark.slow


def dab(page, x, y):
    with new_run(page):
        page.mouse.click(*at(page, x, y))


def saved(page):
    look(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    return pd.read_csv(download.value.path())


def choose_data(page, title):
    with new_run(page):
        page.get_by_role("radio", name=title).click()


def test_the_first_stroke_adds_to_the_default_points_and_is_one_step(visit):
    page = open_player(visit)
    press(page, "Draw")
    dab(page, 0.5, 0.5)
    assert len(saved(page)) == 10_003
    expect(page.locator(".model .caption")).to_contain_text("10,003 points")
    page.go_back()
    assert look(page)["link"] == {"data": "circle"}
    expect(page.get_by_role("button", name="Erase")).to_be_hidden()


def test_a_click_after_a_change_of_data_keeps_the_drawing(visit):
    page = open_player(visit, **SMALL)
    press(page, "Draw")
    dab(page, 0.5, 0.5)
    drawing = saved(page)
    choose_data(page, "XOR")
    page.mouse.click(*at(page, 0.3, 0.3))
    assert look(page)["link"]["data"] == "xor"
    press(page, "Draw")
    expect(page.locator(".toast")).to_contain_text("starts a new drawing")
    choose_data(page, "Your drawing")
    assert saved(page).equals(drawing)


def test_draw_on_a_table_after_a_reload_goes_on_with_the_drawing(visit):
    page = open_player(visit, **SMALL)
    press(page, "Draw")
    dab(page, 0.5, 0.5)
    drawing = saved(page)
    menu(page, "Your data")
    page.locator("input[type=file]").set_input_files(FILE)
    page.get_by_role("button", name="Watch it learn").click()
    page.wait_for_selector(".player[data-stage]")
    page.reload()
    page.wait_for_selector(".player[data-stage]")
    press(page, "Draw")
    assert saved(page).equals(drawing)


def test_flip_stays_among_the_classes_that_were_drawn(visit):
    page = open_player(visit, **SMALL)
    press(page, "Draw")
    with new_run(page):
        press(page, "Start blank")
    for paint, y in ((1, 0.8), (2, 0.2)):
        press(page, f"Class {paint}")
        for x in (0.3, 0.7):
            dab(page, x, y)
    before = saved(page)
    press(page, "Flip")
    for row in (0, -1):
        dab(page, *before.iloc[row, :2])
    assert saved(page)["class"].tolist() == [2] + [1] * 5 + [2] * 5 + [1]


def test_on_a_phone_a_tap_beside_the_drawer_only_closes_it(visit):
    page = visit("/?data=moons&points=300&trees=60", 390, 844, has_touch=True, is_mobile=True)
    page.get_by_role("button", name="Draw", exact=True).tap()
    page.locator(".model canvas").scroll_into_view_if_needed()
    drawer, place = page.get_by_test_id("stSidebar"), at(page, 0.95, 0.5)
    page.get_by_test_id("stExpandSidebarButton").tap()
    before = look(page)
    expect(drawer).to_have_attribute("data-collapsed", "false")
    page.touchscreen.tap(*place)
    expect(drawer).to_have_attribute("data-collapsed", "true")
    assert look(page) == before
    page.touchscreen.tap(*place)
    expect(page.locator(".model .caption")).to_contain_text("303 points", **PATIENCE)


def test_on_a_phone_each_tap_on_a_link_is_one_step(visit):
    page = visit("/?data=moons&points=300&stage=9", 390, 844, has_touch=True, is_mobile=True)
    page.get_by_role("button", name="Step forward").tap()
    seen = walk(
        page,
        page.get_by_role("link", name="New to boosting?").tap,
        page.get_by_role("link", name="Start with three trees").tap,
    )
    assert [picture["stage"] for picture in seen] == ["10", None, "1"]
