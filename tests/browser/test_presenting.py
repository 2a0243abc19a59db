"""The presenter view, and the pictures that a lecturer takes to their slides."""

import io
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from benchmarks.serving import menu_item
from tests.browser.test_player import fit, open_player, press, stage_is, wash

SVG = "{http://www.w3.org/2000/svg}"
RUN = {"data": "moons", "points": 300, "depth": 3, "trees": 5, "rate": 0.5}
PLACES = np.random.default_rng(0).uniform(0.03, 0.97, (200, 2))
ON_SCREEN = "(node) => node.getBoundingClientRect().height / node.offsetHeight"


def saved(page, kind, picture=None):
    if picture:
        press(page, "Save or present")
        page.get_by_role("combobox", name="Picture").select_option(label=picture)
    with page.expect_download(timeout=120_000) as caught:
        press(page, kind)
    return caught.value.path().read_bytes()


def words_of(drawing):
    return ["".join(text.itertext()) for text in drawing.iter(f"{SVG}text")]


def surface_of(drawing):
    """Its left, top, width and height, as shares of the whole picture."""
    image = drawing.find(f".//{SVG}image")
    groups = [g for g in drawing.iter(f"{SVG}g") if g.get("transform") and image in g.iter()]
    corner = sum(np.array(g.get("transform")[10:-1].split(), float) for g in groups)
    size, whole = ([float(x.get("width")), float(x.get("height"))] for x in (image, drawing))
    return corner / whole, np.divide(size, whole)


def share_right(image, surface, probability):
    corner, size = surface
    across, down = ((corner + size * ([0, 1] + PLACES * [1, -1])) * image.size).astype(int).T
    colours = np.asarray(image.convert("RGB"), float)[down, across]
    due = wash((probability > 0.5).astype(int), np.abs(2 * probability - 1))
    return np.mean(np.abs(colours - due).max(axis=1) <= 8)


def test_the_presenter_view_is_large_has_only_the_named_controls_and_lasts(visit):
    page = open_player(visit, size=(1920, 1080), **RUN, present="depth,<b>,depth,pin")
    depth = page.get_by_role("slider", name="Tree depth")
    expect(depth).to_have_count(1)
    expect(page.get_by_role("slider")).to_have_count(2)
    expect(page.get_by_role("button", name="Pin")).to_be_visible()
    expect(page.get_by_role("button", name="Mistakes")).to_be_hidden()
    label = page.locator(".leaf small").first
    size = label.evaluate("(node) => parseFloat(getComputedStyle(node).fontSize)")
    assert size * label.evaluate(ON_SCREEN) >= 19
    expect(page.locator("section.loss .plot")).to_be_in_viewport(ratio=0.99)

    box = page.locator(".st-key-lectern [data-testid=stSliderThumbValue]").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] + 10)
    page.mouse.down()
    page.mouse.move(0, box["y"], steps=3)
    expect(page.locator(".leaf")).to_have_count(2)
    assert "depth=3" in page.url
    page.mouse.up()
    page.wait_for_url("**depth=1**")

    menu_item(page, "Regression").click()
    press(page.locator(".player.curve"), "Save or present")
    press(page, "Leave presenter view")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()
    page.go_back()
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    page.reload()
    expect(page.locator(".st-key-lectern").get_by_role("slider")).to_have_value("0")
    page.wait_for_selector(".player[data-stage]")
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()
    assert "present" not in page.url


def test_saved_pictures_show_what_python_predicts(visit):
    page = open_player(visit, **RUN, stage=3, show="none")
    stages = [np.full(len(PLACES), np.nan)]
    model, train = fit(RUN)
    stages[0][:] = np.mean(train.target)
    stages += [both[:, 1] for both in model.staged_predict_proba(PLACES)]

    drawing = ElementTree.fromstring(saved(page, "SVG", "The model"))
    assert {"Stage 3 of 5", "x1", "x2", "class 1"} <= set(words_of(drawing))
    surface = surface_of(drawing)
    image = Image.open(io.BytesIO(saved(page, "PNG", "The model")))
    assert image.width == 4 * int(drawing.get("width")) > 1500
    assert image.convert("RGBA").getchannel("A").getextrema() == (255, 255)
    assert share_right(image, surface, stages[3]) > 0.9 > share_right(image, surface, stages[1])

    animation = Image.open(io.BytesIO(saved(page, "Looping GIF", "The model")))
    assert animation.info["loop"] == 0
    for frame, probability in zip(ImageSequence.Iterator(animation), stages, strict=True):
        assert share_right(frame, surface, probability) > 0.85
    stage_is(page, 3)

    curves = ElementTree.fromstring(saved(page, "SVG", "The loss curve"))
    assert curves.find(f".//{SVG}image") is None
    assert sum(path.get("d").count("L") == 5 for path in curves.iter(f"{SVG}path")) == 2


def test_a_chart_keeps_its_width_when_presented_and_saves_from_its_camera(visit):
    page = visit("/stages?points=200&trees=12&present=none", 1920, 1080)
    chart = page.locator(".st-key-losses .svg-container")
    expect(chart.locator(".xtitle")).to_be_visible()
    assert 1700 < chart.bounding_box()["width"] < 1920
    assert chart.evaluate(ON_SCREEN) > 1.7
    chart.hover()
    chart.locator(".modebar-btn").first.click()
    drawing = ElementTree.fromstring(saved(page, "SVG"))
    assert chart.locator(".xtitle").text_content() in words_of(drawing)
    assert len(drawing.findall(f".//{SVG}path[@class='js-line']")) >= 2
