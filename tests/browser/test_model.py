"""What the Model page draws, read back from its pixels and boxes and set against Python."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from gbt.booster.inputs import as_numbers
from gbt.data.catalogue import bundled_table
from gbt.data.preparing import prepare
from gbt.data.split import Split
from gbt.experiments.settings import Settings
from gbt.figures.theme import SURFACE_OPACITY
from tests.browser.test_player import COLOURS, PATIENCE, go_to, open_player, press
from tests.ensembles.test_effects import walked

LINK = {"trees": 120, "depth": 3}
STAGES = (120, 3, 40)


def fit(name):
    data = prepare(bundled_table(name)).dataset
    train = Split.of(data, 0.3, 0).train
    return Settings(**LINK).booster(train).fit(train.features, train.target), data


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def ticks(locator):
    """Each label with its place, from 0 to 1."""
    read = "(all) => all.map((t) => [t.textContent, t.style.getPropertyValue('--at')])"
    return {label: float(at[:-1]) / 100 for label, at in locator.locator("span").evaluate_all(read)}


def scale(locator):
    """From a place on an axis to the value that its labels say is there."""
    found = {number(label): at for label, at in ticks(locator).items() if label != "missing"}
    return np.polynomial.Polynomial.fit(list(found.values()), list(found), 1).convert()


def pixels(canvas):
    """(row from the bottom, column, channel)"""
    later = "async (canvas) => (await new Promise(requestAnimationFrame), canvas.toDataURL())"
    image = Image.open(io.BytesIO(base64.b64decode(canvas.evaluate(later).partition(",")[2])))
    return np.asarray(image.convert("RGBA"), dtype=float)[::-1]


def place_of_ink(line):
    darkness = np.clip(140 - line[:, :3].max(axis=1), 0, None) * (line[:, 3] > 200)
    return (np.average(np.arange(len(line)), weights=darkness) + 0.5) / len(line)


def answered(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator("[aria-busy=false]:visible")).to_have_count(1, **PATIENCE)


def test_the_drawn_curves_and_bars_are_the_partial_dependence(visit):
    model, data = fit("gym")
    page, names = open_player(visit, "/model", **LINK), list(data.features)
    for name in ("months a member", "rating", "contract"):
        press(page, name)
        card, column = page.get_by_role("group", name=name), names.index(name)
        expect(page.get_by_role("button", name="All columns")).to_be_visible()
        for stage in STAGES:
            go_to(page, stage)
            image, ensemble = pixels(card.locator("canvas")), model.at_stage(stage).ensemble_
            across, up = card.locator(".x-ticks"), card.locator(".y-ticks")
            if name == "contract":
                labels = {model.categories_[column].get_loc(n): at for n, at in ticks(up).items()}
                lines, effect = (
                    {x: image[int(at * len(image))] for x, at in labels.items()},
                    scale(across),
                )
            else:
                labels = {
                    np.nan if n == "missing" else number(n): at for n, at in ticks(across).items()
                }
                lines = {x: image[:, int(at * image.shape[1])] for x, at in labels.items() if x}
                effect = scale(up)
            assert len(lines) >= 3
            for value, line in lines.items():
                expected = walked(ensemble, {column: value}, 0) - walked(ensemble, {}, 0)
                assert effect(place_of_ink(line)) == pytest.approx(expected, abs=0.02), (
                    name,
                    value,
                )
        press(page, "All columns")


def waterfall(page):
    """Each line's name, with the scores at the two ends of its bar."""
    score, lines = scale(page.locator(".waterfall .x-ticks")), {}
    for line in page.locator(".waterfall .line").all():
        lane, bar = line.locator(".lane").bounding_box(), line.locator(".lane i").bounding_box()
        ends = np.array([bar["x"], bar["x"] + bar["width"]])
        lines[line.locator(".name").text_content()] = score((ends - lane["x"]) / lane["width"])
    return lines, (score(1) - score(0)) / 100


@pytest.mark.parametrize("name", ["gym", "wine", "diabetes"])
def test_the_drawn_waterfall_is_the_contributions_and_answers_what_if(visit, name):
    model, data = fit(name)
    page = open_player(visit, "/model", data=name, panel="row", row=17, tree_of=2, **LINK)
    row = data.features.iloc[[17]]

    def check(stage, row):
        go_to(page, stage)
        answered(page)
        staged = model.at_stage(stage)
        *parts, level = staged.contributions(row).reshape(-1, row.shape[1] + 1)[-1]
        parts, (lines, slack) = dict(zip(row, parts, strict=True)), waterfall(page)
        for title, ends in lines.items():
            step = sum(parts.values()) if "other column" in title else parts.pop(title, 0)
            np.testing.assert_allclose(ends, sorted([level, level + step]), atol=slack)
            level += step
        said = page.locator(".waterfall .total b").last.text_content()
        if data.is_regression:
            assert number(said) == pytest.approx(staged.predict(row)[0], abs=0.51)
        else:
            assert number(said.split()[-1][:-1]) == pytest.approx(
                100 * staged.predict_proba(row)[0, -1], abs=0.1
            )
        tree = staged.trees_[-1]
        leaf = tree.nodes[staged.apply(row)[0, -1]]
        expect(page.locator(".diagram .caption")).to_contain_text(f"Leaf of {leaf['n_rows']:,} tr")

    for stage in STAGES:
        check(stage, row)
    field = page.locator(".waterfall input").first
    column = field.get_attribute("aria-label")
    for text, value in (("1", 1.0), ("", np.nan)):
        field.fill(text)
        check(40, row.assign(**{column: value}))
    expect(page.locator(".row .caption")).to_contain_text(
        re.compile("With your changes.*not causes")
    )
    press(page, "Undo changes")
    check(40, row)


def test_the_surface_is_that_of_the_pair_that_interacts_and_its_dots_open(visit):
    model, data = fit("gym")
    page, names = open_player(visit, "/model", panel="pair", **LINK), list(data.features)
    expect(page.locator(".pair .caption")).to_contain_text("These two interact the most")
    expect(page.locator(".pair .x-title")).to_have_text("fee")
    for stage in STAGES:
        go_to(page, stage)
        image, ensemble = pixels(page.locator(".pair canvas")), model.at_stage(stage).ensemble_
        for contract, up in ticks(page.locator(".pair .y-ticks")).items():
            for fee, across in ticks(page.locator(".pair .x-ticks")).items():
                row = data.features.iloc[[0]].assign(fee=number(fee), contract=contract)
                values = as_numbers(row, model.categories_)[0]
                pair = {
                    names.index(name): values[names.index(name)] for name in ("fee", "contract")
                }
                lean = np.tanh((model.baseline_[0] + walked(ensemble, pair, 0)) / 2)
                expected = 255 + SURFACE_OPACITY * abs(lean) * (COLOURS[int(lean > 0)] - 255)
                y, x = int(up * len(image)), int(across * image.shape[1])
                np.testing.assert_allclose(
                    np.median(image[y - 50 : y + 50, x, :3], 0), expected, atol=3
                )
    canvas = page.locator(".pair canvas")
    y, x = np.argwhere(np.ptp(image[..., :3], axis=2) > 165)[0]
    canvas.click(position={"x": int(x), "y": len(image) - int(y)})
    expect(page.locator(".who")).to_contain_text("held out")
    page.get_by_role("searchbox", name="Find a row").fill("m0042")
    page.keyboard.press("Enter")
    expect(page.locator(".who")).to_contain_text("Row 42, member id “M0042”")
    expect(page).to_have_url(re.compile("row=41"))


def test_leaving_out_and_one_direction_refit_and_outlast_reload_and_back(visit):
    page = open_player(visit, "/model", panel="gains", stage=300, trees=300)
    noise, said = page.locator(".line.noise .name"), page.locator(".loss .caption")
    assert sorted(noise.all_text_contents()) == ["height in cm", "locker row"]
    press(page, "Leave out locker row")
    expect(said).to_contain_text("Leaving out “locker row”", **PATIENCE)
    press(page, "Each column")
    switch = page.get_by_role("group", name="fee", exact=True).get_by_role(
        "button", name="Only falls"
    )
    switch.click()
    expect(said).to_contain_text("Holding “fee” to one direction raises", **PATIENCE)
    expect(page).to_have_url(re.compile("down"))
    page.reload()
    expect(said).to_contain_text("Holding “fee”", **PATIENCE)
    expect(page.locator(".pages")).to_have_text("1–6 of 9")
    page.go_back()
    expect(said).to_contain_text("Leaving out “locker row”", **PATIENCE)


def test_it_is_in_sight_on_a_laptop_and_fits_a_phone(visit):
    for width, height in ((1366, 768), (390, 844)):
        page = open_player(visit, "/model", (width, height), trees=30)
        for tab in ("Each column", "Overfitting", "One row", "Two columns"):
            press(page, tab)
            box = page.locator(".board").bounding_box()
            assert width < 500 or box["y"] + box["height"] <= height
            assert page.locator(".player").evaluate("(p) => p.scrollWidth <= p.clientWidth + 8")
