"""The main journeys in an installed Firefox, which Playwright drives over WebDriver BiDi."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.test_history import look, menu, walk
from tests.browser.test_player import PATIENCE, go_to, press, refit, stage_is

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="needs Firefox on PATH")]


@pytest.fixture(scope="module")
def firefox(playwright):
    with playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX) as browser:
        yield browser


@pytest.fixture
def page(firefox):
    with firefox.new_context(viewport={"width": 1366, "height": 768}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


def test_play_slide_go_back_and_reload(page, server):
    page.goto(f"{server.url}/?data=moons&points=300&trees=30")
    press(page, "Play")
    stage_is(page, 30)
    go_to(page, 12)
    *_, left = walk(
        page, lambda: refit(page), lambda: menu(page, "Stages"), lambda: menu(page, "Playground")
    )
    page.reload()
    stage_is(page, 12)
    assert look(page) == left


def test_from_an_upload_to_a_verdict(page, server, tmp_path):
    rows = "".join(f"{n % 17},{n * 7 % 23},{'yes' if n % 17 > 8 else 'no'}\n" for n in range(200))
    (tmp_path / "walrus.csv").write_text(f"a,b,label\n{rows}")
    page.goto(f"{server.url}/data")
    page.locator("input[type=file]").set_input_files(tmp_path / "walrus.csv")
    page.get_by_role("button", name="Compare models").click()
    expect(page.get_by_text("walrus.csv: 200 rows")).to_be_visible(**PATIENCE)
    VERDICT
