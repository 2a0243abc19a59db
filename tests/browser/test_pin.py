"""The pinned run, which the server keeps, and what is said of it."""

import pytest
from playwright.sync_api import expect

from benchmarks.serving import free_port, serve
from tests.browser.test_history import look, menu
from tests.browser.test_kept_work import COPIES, connection, eventually
from tests.browser.test_player import PATIENCE, SMALL, go_to, new_run, open_player, press, refit

pytestmark = pytest.mark.slow


def nudge(page, slider):
    with new_run(page):
        page.get_by_role("slider", name=slider).press("ArrowRight")


@pytest.mark.parametrize("path", ["/", "/regression"])
def test_the_caption_names_every_change_and_a_short_runs_last_stage(visit, path):
    page = open_player(visit, path, **SMALL | {"trees": 10})
    caption, last = page.locator(".loss .caption"), page.locator("output.pinned")
    go_to(page, 10)
    loss = page.locator("output.test").inner_text()
    press(page, "Pin")
    expect(caption).to_contain_text("This run is pinned")
    page.get_by_text("Data settings").click()
    for slider in ("Noise", "Learning rate", "Trees"):
        nudge(page, slider)
    expect(caption).to_contain_text("(noise 1, learning rate 0.1, trees 10)")
    expect(last).to_have_text(f"{loss} at its last stage, 10")
    go_to(page, 10)
    expect(last).to_have_text(loss)


def test_a_pin_comes_from_the_server_once_and_outlasts_a_change_of_page(visit):
    page, sizes = visit("/?points=5000"), []
    page.on("websocket", lambda line: line.on("framereceived", lambda m: sizes.append(len(m))))
    page.reload()
    look(page)
    run_size = max(sizes)

    def runs_sent_by(action):
        sizes.clear()
        action()
        look(page)
        return sum(abs(size / run_size - 1) < 0.1 for size in sizes)

    assert runs_sent_by(lambda: press(page, "Pin")) == 1
    assert [runs_sent_by(lambda: refit(page)) for _ in range(4)] == [1, 1, 1, 1]
    for name in ("Learn", "Playground"):
        menu(page, name)
    expect(page.locator(".loss .caption")).to_contain_text("(learning rate 0.1)", **PATIENCE)
    press(page, "Unpin")
    look(page)
    page.reload()
    look(page)
    expect(page.locator("output.pinned")).to_have_count(0)


def test_a_pin_and_its_view_outlast_a_reload_and_a_restart(browser):
    port = free_port()
    with browser.new_page() as page:
        with serve(port=port) as server:
            page.goto(f"{server.url}/?data=moons&points=300&trees=60&stage=20")
            page.wait_for_selector(".player[data-stage]")
            press(page, "Pin")
            refit(page)
            page.get_by_label("Surface view").select_option("pinned")
            left = look(page)
            eventually(lambda: page.evaluate(COPIES))
            page.reload()
            eventually(lambda: look(page) == left)
        connection(page, "down")
        with serve(port=port):
            connection(page, "up")
            page.reload()
            eventually(lambda: look(page) == left)
