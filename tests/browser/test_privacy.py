"""Out of the box, the dashboard talks to no one but its own browser."""

from urllib.parse import urlsplit

import psutil
import pytest


@pytest.mark.parametrize(
    "link", ["", "model", "learn", "stages", "regression", "tuning", "data", "compare"]
)
def test_a_page_asks_nothing_of_the_outside_world(visit, server, link):
    page, hosts = visit("/_stcore/health"), set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.goto(f"{server.url}/{link}?points=200&trees=20")
    page.locator("h1").wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.wait_for_timeout(500)
    assert hosts - {None} == {"localhost"}
    assert page.locator("link[rel*=icon]").get_attribute("href").startswith("data:")
    assert page.get_by_test_id("stException").count() == 0


def test_the_server_listens_on_this_machine_only(server):
    listening = [c for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} in ({"127.0.0.1"}, {"::1"})
