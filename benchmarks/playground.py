"""The Playground beside a plain scikit-learn app in headless Chromium, on the noisy circle.

Every time runs from the input event to the frame after the new picture was drawn.
Run it with `python -m benchmarks.playground`.
"""

import sys
import time
from collections.abc import Callable
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.serving import ROOT, headless_browser, serve
from benchmarks.timing import print_table

BASELINE = (sys.executable, "-m", "streamlit", "run", str(ROOT / "benchmarks" / "baseline_app.py"))
HEAVIEST = {
    "100,000 points, 2 classes": "data=circle",
    "100,000 points, 3 classes": "data=three-spirals",
    "100,000 points, 2 classes, exact": "data=circle&algorithm=exact",
}
#: Each is a JavaScript expression that changes when there is a new picture.
OUR_PICTURE = """(({run, stage}) => `${run} ${stage}`)(
  document.querySelector("[data-testid=stBidiComponentIsolated]").shadowRoot
    .querySelector(".player").dataset)"""
PLAIN_PICTURE = 'document.querySelector(".js-plotly-plot .gtitle")?.textContent'
STOPWATCH = """() => {
  const picture = () => PICTURE, before = picture();
  let start;
  // Streamlit's sliders send their value a while after a key, but at once when a drag ends.
  for (const type of ["keydown", "pointerdown", "pointerup"]) {
    addEventListener(type, (event) => (start = event.timeStamp), { once: true, capture: true });
  }
  window.stopwatch = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("No new picture in a minute.")), 60_000);
    const look = () => {
      if (picture() && picture() !== before) resolve(performance.now() - start);
      else requestAnimationFrame(() => setTimeout(look));
    };
    look();
  });
}"""
FRAMES_A_SECOND = f"""async () => {{
  const seen = new Set(), start = performance.now();
  while (performance.now() - start < 3000) {{
    await new Promise(requestAnimationFrame);
    seen.add({OUR_PICTURE});
  }}
  return seen.size / 3;
}}"""


def milliseconds(page: Page, picture: str, act: Callable[[], None]) -> float:
    page.evaluate(STOPWATCH.replace("PICTURE", picture))
    act()
    return page.evaluate("window.stopwatch")


def slide(page: Page, picture: str, label: str, share: float) -> float:
    """Drag a Streamlit slider to a share of its track, and time the release."""
    slider = page.get_by_test_id("stSlider").filter(has_text=label)
    # The input itself is hidden, two levels inside the thumb.
    thumb = slider.get_by_role("slider").locator("../..").bounding_box()
    track = slider.bounding_box()
    assert track and thumb
    height = thumb["y"] + thumb["height"] / 2
    page.mouse.move(thumb["x"] + thumb["width"] / 2, height)
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], height, steps=3)
    page.wait_for_timeout(300)
    elapsed = milliseconds(page, picture, page.mouse.up)
    settle(page)
    return elapsed


def jump(page: Page, share: float) -> float:
    track = page.get_by_role("slider", name="Stage").bounding_box()
    assert track
    page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2)
    elapsed = milliseconds(page, OUR_PICTURE, page.mouse.down)
    page.mouse.up()
    return elapsed


def step(page: Page) -> float:
    return milliseconds(page, OUR_PICTURE, lambda: page.keyboard.press("ArrowRight"))


def playback(page: Page) -> float:
    jump(page, 0.1)
    page.get_by_role("button", name="Play", exact=True).click()
    rate = page.evaluate(FRAMES_A_SECOND)
    page.get_by_role("button", name="Rewind").click()
    return rate


def settle(page: Page) -> None:
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_timeout(300)


def new_page(browser: Browser) -> Page:
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.set_default_timeout(300_000)
    return page


RATES, STAGES = (0.2, 0.35, 0.6, 0.75, 0.85), (0.9, 0.2, 0.7, 0.05, 0.5)


def ours(browser: Browser, url: str) -> tuple[float, float, float, float]:
    page = new_page(browser)
    page.goto(url)
    page.wait_for_selector(".player[data-stage]")
    settle(page)
    refit = median(slide(page, OUR_PICTURE, "Learning rate", share) for share in RATES)
    jumps = median(jump(page, share) for share in STAGES)
    times = refit, median(step(page) for _ in range(15)), jumps, playback(page)
    page.close()
    return times


def plain(browser: Browser, url: str) -> tuple[float, float]:
    page = new_page(browser)
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .gtitle")
    settle(page)
    refit = median(slide(page, PLAIN_PICTURE, "Learning rate", share) for share in RATES)
    times = refit, median(slide(page, PLAIN_PICTURE, "Stage", share) for share in STAGES)
    page.close()
    return times


def heaviest(browser: Browser, url: str, link: str) -> list[object]:
    page, sizes = new_page(browser), [0]
    page.on("websocket", lambda line: line.on("framereceived", lambda m: sizes.append(len(m))))
    start = time.perf_counter()
    page.goto(f"{url}/?{link}&points=100000&trees=2000&depth=8")
    page.wait_for_selector(".player[data-stage]")
    seconds = time.perf_counter() - start
    settle(page)
    stages = page.get_by_role("slider", name="Stage").get_attribute("max")
    jumps = median(jump(page, share) for share in STAGES)
    steps = median(step(page) for _ in range(9))
    cells: list[object] = [stages, seconds, max(sizes) / 1e6, steps, jumps, playback(page)]
    page.close()
    return cells


def main() -> None:
    with headless_browser() as browser:
        with serve(BASELINE, env={"PYTHONPATH": str(ROOT)}) as server:
            plain_refit, plain_stage = plain(browser, server.url)
        with serve() as server:
            refit, one_step, far_jump, frames = ours(browser, server.url)
            races = {
                "new learning rate": (refit, plain_refit, "20x"),
                "stage step": (one_step, plain_stage, "10x"),
                "stage jump": (far_jump, plain_stage, "10x"),
            }
            rows = [
                [f"{name} (ms)", mine, theirs, f"{theirs / mine:.1f}x", target]
                for name, (mine, theirs, target) in races.items()
            ]
            print_table(
                ["10,000 points, 1,000 trees", "gbt", "plain", "ratio", "target"],
                [*rows, ["playback, frames a second", frames, "", "", 30]],
            )
            measures = ["stages", "opens (s)", "payload (MB)", "step (ms)", "jump (ms)", "frames/s"]
            print_table(
                ["2,000 trees of depth 8", *measures],
                ([name, *heaviest(browser, server.url, link)] for name, link in HEAVIEST.items()),
            )


if __name__ == "__main__":
    main()
