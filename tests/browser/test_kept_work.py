"""A visitor's work comes back after a reload, a drop and a restart, and to no one else."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.serving import free_port, serve

ROWS = np.arange(90)
TABLE = pd.DataFrame({"x": ROWS % 11, "tag": ["zebra", "okapi"] * 45, "won": ROWS % 11 > 4})
FILE = {"name": "zoo.csv", "mimeType": "text/csv", "buffer": TABLE.to_csv(index=False).encode()}
COPIES = """async () => {
  const ask = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
  const disk = await ask(indexedDB.open("gbt"));
  const copies = await ask(disk.transaction("copies").objectStore("copies").getAll());
  disk.close();
  return Promise.all(copies.flatMap(({ parts }) => Object.values(parts).map((p) => p.text())));
}"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def click(page, name):
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def bring_table(page):
    """With a correction, so that the schema has something to lose."""
    page.locator("input[type=file]").set_input_files(FILE)
    page.get_by_role("combobox", name="Positive class").click()
    page.get_by_role("option", name="False").click()
    page.locator(".ytick").first.wait_for()
    expect(page.locator(".ytick").first).to_have_text("True")


def compare(page):
    click(page, "Compare models")
    page.get_by_text("They differ most").wait_for()
    return page.get_by_test_id("stTable").inner_text()


def download_scores(page):
    page.locator(".st-key-option_compare_view").get_by_text("Download", exact=True).click()
    button = page.get_by_test_id("stDownloadButton").get_by_role("button", name="Predictions")
    with page.expect_download() as pending:
        button.first.click()
    return pd.read_csv(pending.value.path())


def connection(page, state):
    is_up = "" if state == "up" else ":not"
    page.locator(f".stApp{is_up or ':is'}([data-test-connection-state=CONNECTED])").wait_for()


@contextmanager
def cable(port):
    """A port that leads to `port`, and a function that unplugs it for some seconds."""
    sockets, is_plugged = [], threading.Event()
    is_plugged.set()

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def listen():
        with suppress(OSError):
            while near := listener.accept()[0]:
                if not is_plugged.is_set():
                    near.close()
                    continue
                sockets.extend([near, far := socket.create_connection(("localhost", port))])
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    def unplug(seconds):
        is_plugged.clear()
        for end in sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        time.sleep(seconds)
        is_plugged.set()

    with socket.create_server(("localhost", 0)) as listener:
        threading.Thread(target=listen, daemon=True).start()
        yield f"http://localhost:{listener.getsockname()[1]}", unplug
    for end in sockets:
        end.close()


@pytest.fixture
def tab(browser):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


def test_a_reload_keeps_the_table_its_corrections_and_the_results(visit):
    page = visit("/data")
    bring_table(page)
    scores = compare(page)
    page.reload()
    page.get_by_text("They differ most").wait_for()
    assert page.get_by_test_id("stTable").inner_text() == scores  # Times too: nothing was refitted.
    assert "SVM P(False)" in download_scores(page)
    model = page.get_by_role("combobox", name="Model")
    other = "SVM" if model.input_value() != "SVM" else "Random forest"
    model.click()
    page.get_by_role("option", name=other).click()
    page.locator("input[type=file]").set_input_files(FILE)
    page.get_by_role("button", name="90 new rows").first.wait_for()
    page.reload()
    page.get_by_role("button", name="90 new rows").first.wait_for()
    expect(model).to_have_value(other)


def test_no_link_and_no_other_tab_has_the_work_and_it_can_be_forgotten(visit, server):
    page = visit("/data")
    bring_table(page)
    compare(page)
    copies = page.evaluate(COPIES)
    assert len(copies) == 2 and not any("zebra" in copy or "zoo" in copy for copy in copies)
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_text("Your table is not here").wait_for()
    expect(other.get_by_test_id("stTable")).to_have_count(0)

    link, secret = page.url, page.evaluate("JSON.parse(sessionStorage['gbt-tab']).secret")
    held = {"url": f"{server.url}/kept/held", "headers": {"X-Tab-Secret": secret}}
    assert secret not in link and page.request.get(**held).json()
    page.goto(server.url + "/data")
    click(page, "Forget my work")
    with page.expect_event("load"):
        click(page, "Forget it now")
    page.get_by_text("Bring it as it is").wait_for()
    assert not page.evaluate(COPIES) and not page.request.get(**held).json()
    page.goto(link)
    page.get_by_text("Your table is not here").wait_for()
    click(page, "Use generated data")
    page.get_by_text("10,000 rows, 2 features").wait_for()


def test_a_long_sleep_keeps_the_results_and_a_short_drop_the_running_job(tab):
    forgetful = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    with serve(env=forgetful) as server, cable(server.port) as (url, unplug):
        tab.goto(url + "/data")
        bring_table(tab)
        scores = compare(tab)
        unplug(3)
        connection(tab, "up")
        assert "SVM P(False)" in download_scores(tab)
        tab.locator(".st-key-option_compare_view").get_by_text("Scores", exact=True).click()
        expect(tab.get_by_test_id("stTable")).to_have_text(scores, use_inner_text=True)

        tab.goto(url + "/compare?data=face&points=20000&compare_search=full")
        # By its first result, the new page has long been tied to the tab's work.
        tab.get_by_test_id("stTable").wait_for(timeout=300_000)

        def workers():
            return [w for child in psutil.Process(server.pid).children() for w in child.children()]

        before = workers()
        unplug(30)
        connection(tab, "up")
        tab.get_by_role("button", name="Cancel").wait_for()
        assert len(before) == 1 and workers() == before
        tab.close(run_before_unload=True)
        closed = time.monotonic()
        eventually(lambda: not workers())
        assert time.monotonic() - closed < 30


def test_a_restart_keeps_the_input_or_else_the_page_says_why(tab):
    port = free_port()
    with serve(port=port) as server:
        tab.goto(server.url + "/?challenge=xor&data=xor&points=2000&depth=2&trees=200&stage=200")
        tab.get_by_text("Solved", exact=True).wait_for()
        tab.wait_for_function("sessionStorage['gbt-tab']")
        tab.goto(server.url + "/data")
        bring_table(tab)
        compare(tab)
        before = download_scores(tab)
        tab.locator("input[type=file]").set_input_files(FILE | {"name": "new.csv"})
        tab.get_by_role("button", name="90 new rows").first.wait_for()
    connection(tab, "down")
    with serve(port=port):
        connection(tab, "up")
        tab.get_by_role("progressbar").wait_for()
        tab.get_by_role("button", name="90 new rows").first.wait_for()
        pd.testing.assert_frame_equal(download_scores(tab), before)
        link = tab.url
        tab.goto(server.url + "/learn?lesson=challenges")
        tab.get_by_text("1 of 8").wait_for()
        tab.goto(link)
        tab.get_by_role("button", name="90 new rows").first.wait_for()
        tab.evaluate("() => { indexedDB.deleteDatabase('gbt') }")
    with serve(port=port):
        tab.get_by_text("had not been able to keep a copy").wait_for()
        expect(tab.get_by_text("Noisy circle")).to_have_count(0)
