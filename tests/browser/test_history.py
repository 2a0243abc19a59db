"""Back, Forward and reload give the picture that was left, with one entry for each step."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.serving import menu_item
from tests.browser.test_player import PATIENCE, SMALL, go_to, open_player, press, refit, stage_is

pytestmark = pytest.mark.slow

OUTLIERS = re.compile("^Outliers$")
#: The heading, the address, what the sliders say and what the player paints.
LOOK = """() => {
  const player = document.querySelector(".st-key-player *:not(:has(*))")?.shadowRoot
    ?.querySelector(".player");
  const canvas = player?.querySelector(".model canvas").toDataURL() ?? "";
  return {
    heading: document.querySelector("h1")?.textContent,
    path: location.pathname,
    link: Object.fromEntries(new URLSearchParams(location.search)),
    sliders: [...document.querySelectorAll("input[type=range]")]
      .filter((slider) => !slider.closest(".st-key-dock") || innerWidth < 768)
      .map((slider) => slider.value),
    stage: player?.dataset.stage ?? null,
    painted: [...canvas].reduce((sum, letter) => (31 * sum + letter.charCodeAt()) | 0, 0),
  };
}"""


def look(page):
    """What is on screen, once that has stopped changing."""
    page.mouse.move(700, 5)
    seen = [None]
    while True:
        page.wait_for_timeout(400)
        page.locator("[data-test-script-state=notRunning]").wait_for()
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0, **PATIENCE)
        if page.locator(".st-key-player").count():
            page.wait_for_selector(".player[data-stage]")
        seen.append(page.evaluate(LOOK))
        if seen[-1] == seen[-2]:
            return seen[-1]


def menu(page, name):
    menu_item(page, name).click()
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible(**PATIENCE)


def click(page, role, name):
    page.get_by_role(role, name=name).filter(visible=True).first.click()


def walk(page, *steps):
    """Takes each step, then goes all the way back and forward again. Returns what was seen."""
    seen, entries = [look(page)], page.evaluate("history.length")
    for count, step in enumerate(steps, 1):
        step()
        seen.append(look(page))
        assert page.evaluate("history.length") == entries + count, seen[-1]
    for move, pictures in (("back", seen[-2::-1]), ("forward", seen[1:])):
        for picture in pictures:
            page.evaluate(f"history.{move}()")
            assert look(page) == picture
    assert page.evaluate("history.length") == entries + len(steps)
    return seen


def test_back_from_an_untouched_opening_stage(visit):
    page = open_player(visit)
    opened, moved, _ = walk(page, lambda: refit(page), lambda: refit(page))
    assert opened["link"] == {"data": "circle"}
    assert moved["link"] == {"data": "circle", "rate": "0.11", "stage": opened["stage"]}


def test_the_menu_carries_choices_and_view_but_back_to_a_bare_address_does_not(visit):
    page = visit("/learn")
    page.get_by_role("heading", name="Learn").wait_for()

    def refit_and_look_closer():
        refit(page)
        go_to(page, 13)
        press(page, "Zoom in")

    seen = walk(
        page,
        lambda: menu(page, "Playground"),
        refit_and_look_closer,
        lambda: menu(page, "Stages"),
        lambda: menu(page, "Playground"),
        lambda: menu(page, "Regression"),
    )
    assert seen[4] == seen[2]
    assert seen[5]["link"] == {"rate": "0.11", "stage": "13"}
    page.evaluate("history.go(-5)")
    assert look(page) == seen[0]


def test_a_stage_stepped_just_before_leaving_or_reloading_is_kept(visit):
    page = open_player(visit, stage=10, **SMALL)
    entries = page.evaluate("history.length")
    for _ in range(3):
        press(page, "Step forward")
    menu(page, "Stages")
    assert look(page)["link"]["stage"] == "13"
    assert page.evaluate("history.length") == entries + 1
    page.go_back()
    stage_is(page, 13)
    press(page, "Mistakes")
    page.get_by_label("Surface view").select_option("score")
    left = look(page)
    page.reload()
    stage_is(page, 13)
    assert look(page) == left


def test_presets_and_reset_are_steps_that_bring_their_own_view(visit):
    page = open_player(visit, "/regression", stage=7, show="all", trees=20)

    def preset_and_a_step_back():
        click(page, "button", OUTLIERS)
        stage_is(page, 40)
        press(page, "Step back")

    seen = walk(
        page,
        preset_and_a_step_back,
        lambda: click(page, "button", OUTLIERS),
        lambda: page.locator(".st-key-reset button").filter(visible=True).click(),
    )
    assert [picture["link"].get("stage") for picture in seen] == ["7", "39", "40", None]
    assert "show" not in seen[1]["link"]


def test_lessons_page_links_and_challenges_are_one_step_each(visit):
    page = visit("/learn?zoom=0_0_0.5&stage=3")
    page.get_by_role("heading", name="Learn").wait_for()
    seen = walk(
        page,
        lambda: click(page, "button", "Next:"),
        lambda: click(page, "link", "Open in the Playground"),
        lambda: click(page, "link", "New to boosting?"),
        lambda: click(page, "radio", "Your turn"),
        lambda: click(page, "radio", "Challenges"),
        lambda: click(page, "link", "1. "),
        lambda: (refit(page), go_to(page, 2)),
        lambda: click(page, "button", "Restart"),
    )
    assert "zoom" in seen[1]["link"]
    assert "zoom" not in seen[2]["link"]
    assert seen[8] == seen[6]


@pytest.mark.parametrize("link", ["", "?data=moons"])
def test_compare_gets_the_table_that_your_data_shows_after_back(visit, link):
    page = visit(f"/data{link}")
    rows = "".join(f"{n % 17},{n * 7 % 23},{'yes' if n % 17 > 8 else 'no'}\n" for n in range(60))
    file = {"name": "walrus.csv", "mimeType": "text/csv", "buffer": f"a,b,label\n{rows}".encode()}
    look(page)
    entries = page.evaluate("history.length")
    page.locator("input[type=file]").set_input_files(file)
    click(page, "button", "Compare models")
    expect(page).to_have_url(re.compile(r"/compare\?data=uploaded$"), **PATIENCE)
    assert page.evaluate("history.length") == entries + 2
    for _ in range(2):
        page.go_back()
        assert look(page)["heading"] == "Your data"
    expect(page.get_by_role("heading", name="walrus.csv")).to_be_visible()
    menu(page, "Compare")
    expect(page.get_by_text("60 rows, 2 features")).to_be_visible(**PATIENCE)
