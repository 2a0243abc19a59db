"""Start-up, and every page's first paint and controls in headless Chromium, on uploaded tables.

A control is timed from its input until the page has finished running, background work included,
and its charts are drawn.
"""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from statistics import median

from playwright.sync_api import Browser, Locator, Page

from benchmarks.playground import new_page
from benchmarks.serving import headless_browser, menu_item, serve
from benchmarks.timing import print_table
from gbt.data.generators import generate

PAGES = ("Playground", "Model", "Learn", "Stages", "Regression", "Tuning", "Compare")
#: Resolves to the milliseconds from the last input until something shows, and until all is done.
STOPWATCH = """(picture) => {
  let start = performance.now(), shown, barShows, ran, ended;
  for (const type of ["keydown", "pointerup"]) {
    addEventListener(type, (event) => (start = event.timeStamp), { once: true, capture: true });
  }
  const main = document.querySelector("[data-testid=stMain]");
  const sign = picture || "[data-testid=stProgress], [data-testid=stSpinner]";
  const old = new Set(main.querySelectorAll(sign));
  // The bar of gbt/ui/style.css shows 80 ms after its first frame, even if Plotly holds the page.
  const hasBar = () => document.getAnimations().some((each) => each.animationName === "working");
  const eachFrame = () => {
    if (hasBar()) barShows = performance.now() + 80 - start;
    else if (!ended) requestAnimationFrame(eachFrame);
  };
  eachFrame();
  window.stopwatch = new Promise((resolve) => {
    const look = () => {
      const now = performance.now() - start;
      const bar = hasBar();
      if (!shown && [...main.querySelectorAll(sign)].some((each) => !old.has(each))) shown = now;
      if (!picture && barShows < now && !ended) shown = Math.min(shown ?? now, barShows);
      if (bar) (ran = true), (ended = undefined);
      else if (ran) ended ??= now;
      const patience = picture && !shown ? 2000 : 250;
      if (now > ended + patience) resolve([shown ?? ended, Math.max(shown ?? 0, ended)]);
      else if (!ran && now > 2000) resolve(null);
      else setTimeout(look, 4);
    };
    look();
  });
}"""
PICTURE = ".js-plotly-plot .main-svg, [data-testid=stBidiComponentIsolated], [data-testid=stTable]"
Row = list[object]


def timed(page: Page, act: Callable[[], None], picture: str = "") -> list[float] | None:
    page.evaluate(STOPWATCH, picture)
    act()
    return page.evaluate("window.stopwatch")


def start_rows(browser: Browser) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        for title in ("first ever, compiling", "later"):
            start, page = time.perf_counter(), new_page(browser)
            with serve(env={"NUMBA_CACHE_DIR": cache}) as server:
                listening = time.perf_counter() - start
                page.goto(server.url)
                page.wait_for_selector(".player[data-stage]")
                yield [title, listening, time.perf_counter() - start]
            page.close()


def _controls(page: Page) -> Iterator[tuple[str, Callable[[], None]]]:
    """Move each slider in view, and then press each choice in a row of buttons."""

    def name(control: Locator) -> str:
        return control.inner_text().split("\n")[0]

    for slider in page.get_by_test_id("stSlider").filter(visible=True).all():
        yield name(slider), lambda s=slider: s.get_by_role("slider").press("ArrowRight")  # type: ignore[misc]
    choices = page.get_by_test_id("stMain").get_by_test_id("stButtonGroup").first
    for title in choices.locator("button[aria-checked=false]").all_inner_texts():
        yield title, choices.get_by_text(title, exact=True).click


def page_rows(browser: Browser, url: str, rows: int) -> Iterator[Row]:
    data, page = generate("moons", rows), new_page(browser)
    content = data.features.assign(label=data.target).to_csv(index=False).encode()
    page.goto(f"{url}/data")
    page.locator("input[type=file]").wait_for(state="attached")
    page.wait_for_timeout(1000)
    file = {"name": "moons.csv", "mimeType": "text/csv", "buffer": content}
    painted = timed(page, lambda: page.locator("input[type=file]").set_input_files(file), PICTURE)  # type: ignore[arg-type]
    yield ["Your data", f"{rows:,}", *(painted or [math.nan] * 2), "", "", ""]
    for title in PAGES:
        painted = timed(page, menu_item(page, title).click, PICTURE)
        times = {name: taken for name, act in _controls(page) if (taken := timed(page, act))}
        slowest = max(times, key=lambda name: times[name][1])
        yield [
            title,
            f"{rows:,}",
            *(painted or [math.nan] * 2),
            float(median(done for _, done in times.values())),
            f"{times[slowest][1]:,.0f} ({slowest})",
            float(max(shown for shown, _ in times.values())),
        ]
    page.close()


if __name__ == "__main__":
    header = [
        "page (ms)",
        "rows",
        "first picture",
        "complete",
        "median control",
        "slowest control",
        "longest without progress",
    ]
    with headless_browser() as chromium:
        print_table(["start (s)", "listening", "first picture"], start_rows(chromium))
        with serve() as dashboard:
            print_table(
                header,
                (
                    row
                    for size in (200, 100_000)
                    for row in page_rows(chromium, dashboard.url, size)
                ),
            )
