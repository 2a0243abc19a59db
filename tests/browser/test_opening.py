"""The bare address, the thumbnails and the menu, on a laptop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.playground import grab
from gbt.ui.opening.scene import LINK, STAGE
from tests.browser.test_history import look, menu, walk
from tests.browser.test_live import shows_rate
from tests.browser.test_player import PATIENCE, press, stage_is

pytestmark = pytest.mark.slow


def test_the_bare_address_becomes_a_link_one_click_from_other_data(visit):
    page = visit("/")
    stage_is(page, STAGE)
    assert page.evaluate("history.length") == 2  # With the blank page of a new tab.
    scene, moons, circle = walk(
        page,
        page.get_by_role("radio", name="Moons").click,
        page.get_by_role("button", name="Noisy circle").filter(visible=True).click,
    )
    assert scene["link"] == LINK
    assert moons["link"] == LINK | {"data": "moons"}
    assert circle["link"] == {"data": "circle"}
    page.get_by_role("combobox", name="Table").click()
    page.get_by_role("option", name="Iris flowers").click()
    expect(page.locator(".model .legend")).to_contain_text("setosa", **PATIENCE)
    expect(page.locator(".st-key-thumbnails_option_data [aria-checked=true]")).to_have_count(0)


def test_the_defaults_never_leave_the_address_bare(visit):
    page = visit("/?boundary=true")
    caption = page.locator(".model .caption")
    expect(caption).to_contain_text("7,000 training points", **PATIENCE)
    press(page, "True boundary")
    assert look(page)["link"] == {"data": "circle"}
    menu(page, "Regression")
    assert look(page)["link"] == {}
    menu(page, "Playground")
    left = look(page)
    page.reload()
    assert look(page) == left
    expect(caption).to_contain_text("7,000 training points")


def test_on_a_phone_the_main_sliders_are_under_the_picture(visit):
    page = visit("/", 390, 844)
    stage_is(page, STAGE)
    move = grab(page, "Learning rate")
    picture, dock = (page.locator(s).bounding_box() for s in (".model canvas", ".st-key-dock"))
    assert picture["y"] + picture["height"] <= dock["y"] < dock["y"] + dock["height"] <= 844
    move(1.1)
    shows_rate(page, 1)
    page.mouse.up()
    expect(page).to_have_url(re.compile("rate=1.0"), **PATIENCE)
    page.set_viewport_size({"width": 1366, "height": 768})
    expect(page.get_by_role("slider", name="Learning rate")).to_have_attribute(
        "aria-valuetext", "1"
    )
