import base64
import io
import re
from contextlib import contextmanager
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from plotly.colors import hex_to_rgb

from benchmarks.serving import RUN_APP, menu_item, serve
from gbt.data.curves import generate_curve
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.regression import LOSSES
from gbt.experiments.settings import Settings
from gbt.figures.theme import CLASS_COLOURS, LOSS_COLOURS, SURFACE_OPACITY

SMALL = {"data": "moons", "points": 300, "depth": 3, "trees": 60}
COLOURS = np.array([hex_to_rgb(colour) for colour in CLASS_COLOURS])
PATIENCE = {"timeout": 30_000}


def open_player(visit, path="/", size=(1366, 768), **link):
    page = visit(f"{path}?{urlencode(link or {'data': 'circle'})}", *size)
    page.wait_for_selector(".player[data-stage]")
    page.set_default_timeout(PATIENCE["timeout"])
    return page


def fit(link):
    settings = Settings(**link)
    data = generate(settings.data, settings.points)
    train = Split.of(data, settings.test, settings.seed).train
    return settings.booster(train).fit(train.features.to_numpy(), train.target), train


def stage_is(page, stage):
    expect(page.locator(".player")).to_have_attribute("data-stage", str(stage), **PATIENCE)


def go_to(page, stage):
    page.get_by_role("slider", name="Stage").fill(str(stage))
    stage_is(page, stage)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def picture(page, panel=".model"):
    """The main canvas as (row from the top, column, channel), once it has been drawn."""
    address = page.locator(f"{panel} canvas").evaluate(
        "async (canvas) => (await new Promise(requestAnimationFrame), canvas.toDataURL())"
    )
    image = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    return np.asarray(image.convert("RGB"), dtype=float)


def pixel_centres(image, x=0.0, y=0.0, span=1.0):
    across, down = ((np.arange(size) + 0.5) / size for size in image.shape[1::-1])
    return np.dstack(np.meshgrid(x + span * across, y + span * (1 - down))).reshape(-1, 2)


def wash(paint, strength):
    return 255 + SURFACE_OPACITY * np.minimum(strength, 1)[:, None] * (COLOURS[paint] - 255)


def at(page, x, y, panel=".model"):
    box = page.locator(f"{panel} canvas").bounding_box()
    return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@contextmanager
def new_run(page):
    before = page.locator(".player").get_attribute("data-run")
    yield
    expect(page.locator(".player")).not_to_have_attribute("data-run", before, **PATIENCE)
    expect(page.locator(".player[data-trial]")).to_have_count(0, **PATIENCE)


def refit(page):
    with new_run(page):
        page.get_by_role("slider", name="Learning rate").press("ArrowRight")


@pytest.mark.parametrize(
    ("link", "window"),
    [
        (SMALL, (0, 0, 1)),
        (SMALL | {"data": "three-spirals", "algorithm": "exact", "depth": 5}, (0.2, 0.4, 0.5)),
    ],
)
def test_the_painted_surface_is_staged_predict_proba(visit, link, window):
    page = open_player(visit, show="none", zoom="_".join(map(str, window)), **link)
    model, _ = fit(link)
    size = picture(page).shape[:2]
    centres = pixel_centres(picture(page), *window)
    for stage, expected in enumerate(model.staged_predict_proba(centres), start=1):
        if stage not in (1, 9, 60):
            continue
        go_to(page, 30)
        go_to(page, stage)
        leader, chance = expected.argmax(axis=1), 1 / expected.shape[1]
        colours = wash(leader, (expected.max(axis=1) - chance) / (1 - chance))
        classes = leader.reshape(size)
        off_outline = (classes == np.roll(classes, 1, 1)) & (classes == np.roll(classes, -1, 0))
        assert off_outline.mean() > 0.9
        assert np.abs(picture(page) - colours.reshape(*size, 3))[off_outline].max() <= 1.5


def test_a_points_colour_matches_its_region_the_right_way_up(visit):
    link = SMALL | {"data": "diagonal", "points": 100}
    page = open_player(visit, view="decision", noise=0, stage=60, **link)
    image, train = picture(page), Split.of(generate("diagonal", 100, noise=0), 0.3, 0).train

    def is_orange(x, y):
        red, _, blue = image[((1 - y) * len(image)).astype(int), (x * len(image)).astype(int)].T
        return red > blue

    assert is_orange(np.array([0.02, 0.98]), np.array([0.98, 0.02])).tolist() == [True, False]
    assert np.array_equal(is_orange(*train.features.to_numpy().T), train.target == 1)
    expect(page.locator(".model .caption")).to_contain_text("0% of the 70 training points wrong")


def test_model_minus_truth_and_minus_a_pinned_run(visit):
    link = SMALL | {"data": "diagonal"}
    page = open_player(visit, show="none", view="error", stage=5, **link)
    centres = pixel_centres(picture(page))
    model, train = fit(link)
    first = model.at_stage(5).predict_proba(centres)[:, 1]

    def shows(difference, tolerance):
        expected = wash((difference > 0).astype(int), np.abs(difference) / 0.25)
        image = picture(page)
        # The truth's grid ends half a cell short of the edges.
        return np.abs(image - expected.reshape(image.shape))[2:-2, 2:-2].max() <= tolerance

    assert shows(first - train.truth(centres)[:, 1], 4)
    press(page, "Pin")
    refit(page)
    page.get_by_label("Surface view").select_option("pinned")
    assert shows(fit(link | {"rate": 0.11})[0].at_stage(5).predict_proba(centres)[:, 1] - first, 2)
    expect(page.locator(".loss .caption")).to_contain_text("learning rate 0.1)")
    expect(page).to_have_url(re.compile("view=pinned"))
    press(page, "Unpin")
    expect(page).not_to_have_url(re.compile("view="))


def test_the_regression_curve_is_the_prediction(visit):
    link = {"trees": 3, "rate": 1.0, "algorithm": "exact"}
    page = open_player(visit, "/regression", check=True, **link)
    data = generate_curve("parabola")
    model = Settings(**link).booster(data).fit(data.features.to_numpy(), data.target)
    expect(page.locator(".notes")).to_contain_text("only rounding", **PATIENCE)
    expect(page.locator("output.train")).to_have_text("0.00504")
    for x in (0.1, 0.5, 0.9):
        page.mouse.move(*at(page, x, 0.5))
        expect(page.locator(".tip")).to_contain_text(f"≈ {model.predict([[x - 0.5]])[0]:.4g}")


@pytest.mark.parametrize("data", ["moons", "blobs"])
def test_a_clicked_point_is_worked_out_in_its_own_numbers(visit, data):
    link = SMALL | {"data": data}
    page = open_player(visit, stage=7, **link)
    model, train = fit(link)
    point, label = train.features.to_numpy()[:1], train.target[0]
    page.mouse.click(*at(page, *point[0]))
    expect(page.locator(".steps b")).to_have_count(8)
    score, p, residual, _, value, step, new_score, new_p = page.locator(
        ".steps b"
    ).all_inner_texts()
    k = label if data == "blobs" else -1
    scores = [model.at_stage(s).decision_function(point).ravel()[k] for s in (6, 7)]
    chances = [model.at_stage(s).predict_proba(point)[0, k] for s in (6, 7)]
    aim, moved = 1 if data == "blobs" else label, scores[1] - scores[0]
    shown = [number(text) for text in (score, new_score, p, new_p, residual, value, step)]
    expected = [*scores, *chances, aim - chances[0], moved / 0.1, moved]
    assert shown == pytest.approx(expected, rel=1e-3)

    press(page, "Mistakes")
    wrong = np.mean(model.at_stage(7).predict(train.features.to_numpy()) != train.target)
    share = re.search(r"([\d.]+)%", page.locator(".model .caption").inner_text())[1]
    assert float(share) == pytest.approx(100 * wrong, abs=0.051)


def test_leaves_and_rectangles_light_each_other_even_in_deep_trees(visit):
    link = SMALL | {"data": "spiral", "points": 1000, "depth": 7}
    page = open_player(visit, stage=2, show="none", **link)
    model, train = fit(link)
    plain = picture(page)
    leaves = model.apply(train.features.to_numpy())[:, 1]
    rows = np.count_nonzero(leaves == model.apply([[0.3, 0.6]])[0, 1])
    page.mouse.move(*at(page, 0.3, 0.6, ".tree"))
    expect(page.locator(".diagram .caption")).to_contain_text(f"Leaf of {rows} ")
    page.locator(":is(.leaf, .chip).lit").hover()
    unveiled = (picture(page) == plain).all(axis=2)
    assert unveiled[int(0.4 * len(plain)), int(0.3 * len(plain))]
    assert unveiled.mean() < 0.5


def test_scrubbing_needs_no_server_and_works_by_keys_and_by_pointing(visit):
    page = open_player(visit, stage=10, **SMALL)
    sent = []
    page.expose_function("noteSent", lambda: sent.append(1))
    page.evaluate("() => { WebSocket.prototype.send = () => noteSent() }")
    page.keyboard.press("ArrowRight")
    stage_is(page, 11)
    page.mouse.move(*at(page, 0.5, 0.5, ".loss"))
    stage_is(page, 30)
    page.locator(".scroller").evaluate("(strip) => strip.scrollTo(1e6, 0)")
    page.mouse.move(*at(page, 0.98, 0.6, ".strip"))
    stage_is(page, 60)
    press(page, "Step back")
    stage_is(page, 10)
    go_to(page, 40)
    press(page, "Play")
    stage_is(page, 60)
    page.locator(".model canvas").press("Shift+ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator(".worksheet")).to_be_visible()
    expect(page).to_have_url(re.compile("stage=60"))
    assert not sent


def test_stage_and_zoom_survive_a_refit_a_change_of_page_and_a_fresh_browser(visit, server):
    page = open_player(visit, **SMALL)
    page.locator(".player").evaluate("(player) => (player.dataset.original = 'yes')")
    go_to(page, 13)
    press(page, "Zoom in")
    page.get_by_label("Surface view").select_option("score")
    refit(page)
    stage_is(page, 13)
    expect(page.locator(".player")).to_have_attribute("data-original", "yes")
    expect(page).to_have_url(re.compile("(?=.*stage=13)(?=.*zoom=0.25_0.25_0.5)(?=.*rate=0.11)"))
    fresh = visit(page.url.removeprefix(server.url))
    stage_is(fresh, 13)
    assert np.array_equal(picture(fresh), picture(page))

    go_to(page, 21)
    for name in ("Your data", "Playground"):
        menu_item(page, name).click()
        expect(page.get_by_role("heading", name=name, level=1)).to_be_visible(**PATIENCE)
        expect(page).to_have_url(re.compile("stage=21"))
    stage_is(page, 21)


def test_a_damaged_view_falls_back(visit):
    broken = {"stage": 9e9, "view": "constructor", "show": "x", "zoom": "1_nan", "point": 10**6}
    page = open_player(visit, tree_of=7, **broken, **SMALL)
    stage_is(page, 60)
    expect(page.get_by_label("Surface view")).to_have_value("probability")
    expect(page.locator(".worksheet")).to_be_hidden()


def test_drawing_from_blank_with_flip_erase_undo_and_download(visit):
    page = open_player(visit, **SMALL)

    def stroke(y):
        page.mouse.move(*at(page, 0.2, y))
        page.mouse.down()
        page.mouse.move(*at(page, 0.8, y), steps=3)
        page.mouse.up()

    def saved_after(action):
        with new_run(page):
            action()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download as CSV").click()
        return pd.read_csv(download.value.path())

    press(page, "Draw")
    press(page, "Start blank")
    expect(page.locator(".notes")).to_contain_text("Drag on the square", **PATIENCE)
    stroke(0.8)
    expect(page.locator(".notes")).to_contain_text("same class", **PATIENCE)
    press(page, "Class 0")
    table = saved_after(lambda: stroke(0.2))
    assert set(table["class"]) == {0, 1}
    assert (table["class"] == (table["x2"] > 0.5)).all()

    press(page, "Flip")
    flipped = saved_after(lambda: page.mouse.click(*at(page, *table.iloc[9, :2])))
    assert (flipped["class"] != table["class"]).sum() == 1
    assert saved_after(lambda: press(page, "Undo")).equals(table)
    press(page, "Erase")
    assert len(saved_after(lambda: page.mouse.click(*at(page, 0.5, 0.2)))) < len(table)
    press(page, "Copy link")
    expect(page.locator(".toast")).to_contain_text("Your drawing is not in the link")


def test_a_tables_names_stay_text(visit, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(5e6, 1e6, (200, 2)), columns=["<b>pay</b>", "$x$ *y*"])
    table["kind"] = np.where(table.iloc[:, 0] > 5e6, "<i>rich</i>", "[a](b)")
    table.to_csv(tmp_path / "names.csv", index=False)
    page = visit("/data?trees=20")
    page.locator("input[type=file]").set_input_files(tmp_path / "names.csv")
    page.get_by_role("button", name="Watch it learn").click()
    expect(page.locator(".model .x-title")).to_have_text("<b>pay</b>", **PATIENCE)
    expect(page.locator(".model .legend")).to_contain_text("<i>rich</i>")
    expect(page.locator(".node").first).to_contain_text("<b>pay</b>")


@pytest.mark.parametrize("path", ["/", "/regression"])
def test_everything_is_in_sight_on_a_laptop_and_fits_a_phone(visit, path):
    page = open_player(visit, path)
    for panel in (".model", ".tree", ".loss", ".strip"):
        expect(page.locator(f"{panel} canvas")).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(
        "(player) => player.scrollWidth <= player.clientWidth && player.clientWidth <= 390",
        arg=page.locator(".player").element_handle(),
    )


def test_the_player_loads_under_a_base_path(browser):
    with serve([*RUN_APP, "--server.baseUrlPath=class/gbt"]) as server, browser.new_page() as page:
        page.goto(f"{server.url}/class/gbt/regression?stage=4&curve=hills&view=relief")
        stage_is(page, 4)
        assert picture(page).std() > 10
        page.goto(f"{server.url}/class/gbt")
        expect(page).to_have_url(re.compile(r"/class/gbt/\?data=spiral"))


def test_play_starts_from_the_first_tree_unless_a_stage_was_chosen(visit):
    for link, first in (({}, 0), ({"stage": 500}, 500)):
        page = open_player(visit, **link)
        stage = page.get_by_role("button", name="Play", exact=True).evaluate(
            """async (button) => {
              button.click();
              button.click();
              await new Promise(requestAnimationFrame);
              return button.closest(".player").dataset.stage;
            }"""
        )
        assert int(stage) == first


def test_in_a_challenge_a_refit_goes_to_the_stage_that_is_judged(visit):
    page = open_player(visit, challenge="overfit", points=500, trees=100, stage=40)
    stage_is(page, 40)
    page.get_by_role("slider", name="Trees").press("End")
    stage_is(page, 2000)
    banner = page.locator(".st-key-challenge")
    expect(banner).to_contain_text("Solved at the last stage")
    judged = re.search(r"test loss: ([\d.]+)", banner.inner_text())[1]
    assert number(page.locator("output.test").inner_text()) == pytest.approx(float(judged), 0.01)


@pytest.mark.parametrize("size", [(1366, 768), (390, 844)])
def test_a_challenge_keeps_its_sliders_and_a_clicked_point_within_reach(visit, size):
    page = open_player(visit, size=size, challenge="overfit", points=500, trees=100)
    slider = page.get_by_test_id("stSlider").filter(has_text="Learning rate", visible=True)
    expect(slider).to_be_in_viewport(ratio=0.99)
    page.locator(".model canvas").press("Enter")
    expect(page.locator(".worksheet")).to_be_in_viewport(ratio=0.99)


def test_the_card_explains_a_probability_that_moves_against_its_score(visit):
    link = {"data": "blobs", "points": 1000, "trees": 50}
    page = open_player(visit, point=712, stage=30, **link)
    point = generate("blobs", 1000).features.to_numpy()[[712]]
    model, _ = fit(link)
    scores = np.diff([model.at_stage(s).decision_function(point)[0] for s in range(51)], axis=0)
    chances = np.diff([model.at_stage(s).predict_proba(point)[0, 0] for s in range(51)])
    stage = np.flatnonzero((scores[:, 0] < 0) & (chances > 0))[0]
    go_to(page, stage + 1)
    caption = page.locator(".worksheet .caption").inner_text()
    assert "this probability rises though its score falls" in caption
    for k in (1, 2):
        moved = re.search(rf"class {k} by ([^,)]+)", caption)[1]
        assert number(moved) == pytest.approx(scores[stage, k], rel=0.05)


def test_splits_on_a_category_read_as_sets(visit, tmp_path):
    plans = np.repeat(list("abcdefgh"), 30)
    price = np.repeat([0.5, 10.5, 10.5, 100.5, 100.5, 100.5, 100.5, 100.5], 30)
    noise = np.random.default_rng(0).random(len(plans))
    pd.DataFrame({"plan": plans, "price": price + noise}).to_csv(tmp_path / "t.csv", index=False)
    page = visit("/data?trees=5")
    page.locator("input[type=file]").set_input_files(tmp_path / "t.csv")
    page.get_by_role("button", name="Watch it learn").click()
    go_to(page, 1)
    expect(page.locator(".node").first).to_contain_text("plan is a, b or c")
    for rule in ("plan is a.", "plan is b or c.", "plan is d, e, f or 2 others."):
        expect(page.locator(f'.node[aria-description*="{rule}"]')).to_have_count(1)
    page.locator(".model canvas").press("Enter")
    expect(page.locator(".worksheet .caption")).to_contain_text("Its leaf: plan is ")


def test_folded_leaves_are_chips_that_can_be_pointed_at(visit):
    link = {"data": "spiral", "points": 2000, "depth": 4, "trees": 200}
    page = open_player(visit, stage=90, **link)
    model, train = fit(link)
    _, rows = np.unique(model.apply(train.features.to_numpy())[:, 89], return_counts=True)
    shown = []
    for leaf in page.locator(".leaf, .chip").all():
        leaf.hover()
        expect(leaf).to_have_class(re.compile(r"\blit\b"))
        caption = page.locator(".diagram .caption").inner_text()
        shown.append(number(re.match(r"Leaf of ([\d,]+)", caption)[1]))
    assert page.locator(".chip").count() > 0
    assert sorted(shown) == sorted(rows)


def test_reset_brings_back_the_default_booster_in_the_same_player(visit):
    page = open_player(visit, data="moons", points=300, rate=1, trees=3, l2=1, stage=1)
    page.locator(".player").evaluate("(player) => (player.dataset.original = 'yes')")
    go_to(page, 2)
    reset = page.locator(".st-key-reset button").filter(visible=True)
    with new_run(page):
        reset.click()
    expect(page).to_have_url(re.compile(r"/\?data=moons&points=300$"))
    expect(page.locator(".player")).to_have_attribute("data-original", "yes")
    expect(page.get_by_role("slider", name="Stage")).to_have_attribute("max", "1000")


@pytest.mark.parametrize("loss", LOSSES)
def test_each_loss_has_one_colour_in_both_charts(visit, loss):
    page = open_player(visit, "/regression", loss=loss, all_losses=True, trees=20)
    for name, title in LOSSES.items():
        colour = "rgb({}, {}, {})".format(*hex_to_rgb(LOSS_COLOURS[name]))
        for panel in (".model", ".loss"):
            expect(page.locator(f"{panel} .key", has_text=title).locator("i")).to_have_css(
                "color", colour
            )
