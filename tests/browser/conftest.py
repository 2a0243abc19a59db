import os

import pytest
from playwright.sync_api import expect

from benchmarks.serving import find_browser, headless_browser, serve

# Playwright's five seconds are too few for a chart on an old processor.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    """Closed after this folder, because Playwright keeps an event loop running."""
    if not find_browser():
        reason = "browser tests need Chromium or Chrome on PATH"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with headless_browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    with serve() as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """visit("/stages?depth=3") opens a link as a new visitor, and fails on any script error."""
    contexts, errors = [], []

    def visit(link="/", width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url + link)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
