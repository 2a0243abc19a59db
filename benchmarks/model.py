"""The Model page in headless Chromium, on uploaded tables, with 1,000 trees.

Run it with `python -m benchmarks.model [file ...]`. A generated table of 200 columns and one of a
million rows are always timed too.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Browser, Page
from sklearn.datasets import make_classification

from benchmarks.playground import STOPWATCH, new_page, scrub, settle
from benchmarks.serving import headless_browser, serve
from benchmarks.timing import print_table

TABS = ("Each column", "Overfitting", "One row", "Two columns")
#: It changes when an answer to "what if" has been drawn.
ANSWERS = "window.answers"
COUNT_ANSWERS = """(row) => {
  window.answers = 1;
  const count = () => row.ariaBusy === "false" && window.answers++;
  new MutationObserver(count).observe(row, { attributeFilter: ["aria-busy"] });
}"""


def what_if(page: Page, key: str) -> float:
    page.evaluate(STOPWATCH.replace("PICTURE", ANSWERS))
    page.keyboard.press(key)
    return page.evaluate("window.stopwatch")


def journey(browser: Browser, url: str, file: Path) -> list[object]:
    page = new_page(browser)
    page.goto(f"{url}/data")
    settle(page)
    start = time.perf_counter()
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Watch it learn").click()
    page.wait_for_selector(".player.table[data-stage]")
    seconds, rates, answers = time.perf_counter() - start, [], []
    for tab in TABS:
        page.get_by_role("button", name=tab, exact=True).click()
        page.wait_for_timeout(300)
        page.wait_for_selector("[aria-busy=true]:visible", state="detached")
        settle(page)
        rates.append(scrub(page))
        if tab == "One row":
            page.locator(".player .row").evaluate(COUNT_ANSWERS)
            page.locator(".waterfall input").first.focus()
            answers = [what_if(page, "ArrowUp") for _ in range(9)]
    stages = page.get_by_role("slider", name="Stage").get_attribute("max")
    page.context.close()
    return [file.name, stages, seconds, min(rates), median(answers)]


def generated(folder: Path) -> Iterator[Path]:
    for rows, columns in ((20_000, 200), (1_000_000, 18)):
        X, y = make_classification(rows, columns, n_informative=12, flip_y=0.1, random_state=0)
        file = folder / f"{rows:,} × {columns}.csv"
        pd.DataFrame(X.round(3)).add_prefix("x").assign(label=y).to_csv(file, index=False)
        yield file


if __name__ == "__main__":
    with headless_browser() as chromium, serve() as server, tempfile.TemporaryDirectory() as tmp:
        files = [*map(Path, sys.argv[1:]), *generated(Path(tmp))]
        warm = new_page(chromium)
        warm.goto(f"{server.url}/model?panel=row")
        warm.wait_for_selector(".waterfall .line")
        warm.context.close()
        print_table(
            [
                "table",
                "stages",
                "upload to model (s)",
                "slowest scrubbing (frames/s)",
                "what if (ms)",
            ],
            (journey(chromium, server.url, file) for file in files),
        )
