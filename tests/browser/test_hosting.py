"""What a lecturer relies on: the proxy, privacy between visitors, and restarts."""

import shutil
import sys
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.serving import ROOT, RUN_APP, free_port, serve
from tests.browser.test_history import look
from tests.browser.test_kept_work import eventually
from tests.hosting.proxy import ADDRESSES, proxy, require_proxy

#: The dashboard, with a count of the private data sets in memory and a page that can fail.
WATCHED_APP = """
import gc, streamlit as st
from starlette.responses import JSONResponse
from starlette.routing import Route
import app as real
from gbt.data.dataset import Dataset

def main():
    if "fail" in st.query_params:
        raise RuntimeError("secret detail")
    real.main()

def private(request):
    return JSONResponse(sum(type(x) is Dataset and x.private for x in gc.get_objects()))

routes = [real.PLAYER_FILES, real.KEPT_WORK, Route("/private", private)]
app = st.App(main, routes=routes, lifespan=real.lifespan)
"""


def upload(page, word):
    rows = "".join(f"{n % 17},{n * 7 % 23},{word if n % 17 > 8 else 'other'}\n" for n in range(200))
    file = {"name": f"{word}.csv", "mimeType": "text/csv", "buffer": f"a,b,label\n{rows}".encode()}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Watch it learn").click()
    expect(page.get_by_role("slider", name="Stage")).to_be_visible(timeout=90_000)
    expect(page.get_by_text(word).first).to_be_attached()


def new_visitor(browser, stack, url):
    page = stack.enter_context(browser.new_context()).new_page()
    page.set_default_timeout(90_000)
    page.goto(url)
    return page


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_uploads_work_through_nginx_to_replicas_that_share_a_name(browser, stack, tmp_path):
    require_proxy()
    env, port = {"STREAMLIT_SERVER_BASE_URL_PATH": "/course/gbt/"}, free_port()
    for address in ADDRESSES:
        stack.enter_context(serve(env=env, port=port, address=address))
    url = stack.enter_context(proxy(tmp_path, port, "/course/gbt/"))

    def routes():
        lines = (tmp_path / "routes.log").read_text().splitlines()
        return {tuple(line.split()) for line in lines if not line.startswith("-")}

    for _ in range(20):  # Visitors from one address, until each replica has served one.
        with ExitStack() as tab:
            page = new_visitor(browser, tab, f"{url}/course/gbt/data")
            upload(page, "walrus")
            assert "/course/gbt" in page.url
        if len({replica for _, replica in routes()}) == 2:
            break
    assert len({replica for _, replica in routes()}) == 2
    assert len(routes()) == len({visitor for visitor, _ in routes()})
    # The bare sub-path, as a lecturer would write it on the board.
    page = new_visitor(browser, stack, f"{url}/course/gbt")
    expect(page.get_by_role("slider", name="Stage")).to_be_visible(timeout=90_000)


def test_an_upload_stays_private_and_is_freed_and_errors_reveal_nothing(browser, stack, tmp_path):
    shutil.copytree(ROOT / ".streamlit", tmp_path / ".streamlit")
    (tmp_path / "watched.py").write_text(WATCHED_APP)
    command = (sys.executable, "-m", "streamlit", "run", str(tmp_path / "watched.py"))
    env = {"PYTHONPATH": str(ROOT), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "6"}
    server = stack.enter_context(serve(command, env))
    owner = new_visitor(browser, stack, f"{server.url}/data")
    upload(owner, "walrus")

    other = new_visitor(browser, stack, owner.url)
    expect(other.get_by_text("Your table is not here")).to_be_visible(timeout=90_000)
    expect(other.get_by_text("walrus")).to_have_count(0)
    other.goto(f"{server.url}/?fail=1")
    error = other.get_by_test_id("stException").inner_text()
    assert "secret" not in error and ".py" not in error

    def private_data_sets():
        return other.request.get(f"{server.url}/private").json()

    assert private_data_sets() > 0
    owner.close(run_before_unload=True)  # As a person does: otherwise the page hears nothing.
    deadline = time.monotonic() + 40
    while private_data_sets() and time.monotonic() < deadline:
        time.sleep(0.5)
    assert private_data_sets() == 0


def test_an_open_link_shows_the_same_picture_after_a_restart(browser, stack):
    port, before = free_port(), None
    page = new_visitor(browser, stack, "about:blank")
    for start in range(2):
        with serve(RUN_APP, port=port) as server:
            if start == 0:
                page.goto(f"{server.url}/?data=moons&points=500&subsample=0.5&seed=3&stage=40")
            slider = page.get_by_role("slider", name="Tree depth")
            expect(slider).to_be_enabled(timeout=90_000)
            page.locator("[data-test-script-state=notRunning]").wait_for()
            # A move and its undoing prove that this server has answered.
            for key, depth in (("ArrowRight", "depth=3"), ("ArrowLeft", "")):
                slider.press(key)
                page.wait_for_url(lambda url, depth=depth: ("depth=3" in url) == bool(depth))
            before = before or look(page)
            eventually(lambda before=before: look(page) == before)
            assert "stage=40" in page.url
        expect(slider).to_be_disabled(timeout=60_000)
