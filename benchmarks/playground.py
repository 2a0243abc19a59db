"""The Playground beside a plain scikit-learn app in headless Chromium, on the noisy circle.

Every time runs from the input event to the frame after the new picture was drawn.
Run `python -m benchmarks.playground [race] [drags] [layouts] [largest]`; the last is not a default.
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
  for (const type of ["keydown", "pointerdown", "pointermove", "pointerup"]) {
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
#: `count()` then gives the number of frames a second that have shown a new picture.
COUNTER = f"""() => {{
  const seen = new Set([{OUR_PICTURE}]), start = performance.now();
  const look = () => (seen.add({OUR_PICTURE}), (frame = requestAnimationFrame(look)));
  let frame = requestAnimationFrame(look);
  window.count = () => {{
    cancelAnimationFrame(frame);
    return (1000 * (seen.size - 1)) / (performance.now() - start);
  }};
}}"""
#: Like a real mouse, it moves at every frame. Playwright's waits for a frame and misses the next.
SCRUBBING = """async (slider) => {
  for (const start = performance.now(); performance.now() - start < 3000; ) {
    await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    slider.value = (slider.max * (performance.now() - start)) / 3000;
    slider.dispatchEvent(new Event("input"));
  }
}"""
DRAGGED = "data=spiral&points=2000&trees=300&depth=3"
#: A slider has about sixty stops, so a slower sweep would leave it nothing new to show.
SWEEP_SECONDS = 1.25


def milliseconds(page: Page, picture: str, act: Callable[[], None]) -> float:
    page.evaluate(STOPWATCH.replace("PICTURE", picture))
    act()
    return page.evaluate("window.stopwatch")


def grab(page: Page, label: str) -> Callable[[float], None]:
    """Press the mouse on a Streamlit slider. Returns what drags it to a share of its track."""
    slider = page.get_by_test_id("stSlider").filter(has_text=label, visible=True)
    slider.scroll_into_view_if_needed()
    # The input itself is hidden, two levels inside the thumb.
    thumb = slider.get_by_role("slider").locator("../..").bounding_box()
    track = slider.bounding_box()
    assert track and thumb
    height = thumb["y"] + thumb["height"] / 2
    page.mouse.move(thumb["x"] + thumb["width"] / 2, height)
    page.mouse.down()
    return lambda share: page.mouse.move(track["x"] + share * track["width"], height)


def slide_plainly(page: Page, label: str, share: float) -> float:
    """The plain app learns of a change when the slider is let go, and is timed from then."""
    grab(page, label)(share)
    page.wait_for_timeout(300)
    elapsed = milliseconds(page, PLAIN_PICTURE, page.mouse.up)
    settle(page)
    return elapsed


def slide(page: Page, label: str, share: float) -> float:
    move = grab(page, label)
    page.wait_for_timeout(200)
    elapsed = milliseconds(page, OUR_PICTURE, lambda: move(share))
    page.mouse.up()
    settle(page)
    return elapsed


def pictures_a_second(page: Page, move: Callable[[float], None], seconds: float) -> float:
    """While the mouse goes once from one end of its way to the other."""
    page.evaluate(COUNTER)
    start = time.perf_counter()
    while (share := (time.perf_counter() - start) / seconds) < 1:
        move(share)
    return page.evaluate("window.count()")


def brush(page: Page) -> Callable[[float], None]:
    """Press the mouse on the picture. Returns what paints to a share of the way across."""
    page.get_by_role("button", name="Draw", exact=True).click()
    page.wait_for_timeout(300)
    box = page.locator(".model canvas").bounding_box()
    assert box
    left, width, height = box["x"] + 10, box["width"] - 20, box["y"] + 40
    page.mouse.move(left, height)
    page.mouse.down()
    return lambda share: page.mouse.move(left + share * width, height)


def drag(browser: Browser, url: str, label: str, seed: int) -> float:
    """With a seed of its own and in one direction, so that no picture has been fitted before."""
    page = open_player(browser, f"{url}/?{DRAGGED}&seed={seed}")
    page.get_by_text("Data settings").click()
    page.wait_for_timeout(600)
    move = brush(page) if label == "Brush" else grab(page, label)
    move(0)
    page.wait_for_timeout(300)
    rate = pictures_a_second(page, move, SWEEP_SECONDS)
    page.close()
    return rate


def scrub(page: Page) -> float:
    page.evaluate(COUNTER)
    page.get_by_role("slider", name="Stage").evaluate(SCRUBBING)
    return page.evaluate("window.count()")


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
    page.evaluate(COUNTER)
    page.wait_for_timeout(3000)
    rate = page.evaluate("window.count()")
    page.get_by_role("button", name="Rewind").click()
    return rate


def settle(page: Page) -> None:
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_timeout(300)


def new_page(browser: Browser) -> Page:
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.set_default_timeout(300_000)
    return page


def open_player(browser: Browser, link: str) -> Page:
    page = new_page(browser)
    page.goto(link)
    page.wait_for_selector(".player[data-stage]")
    settle(page)
    return page


RATES, STAGES = (0.2, 0.35, 0.6, 0.75, 0.85), (0.9, 0.2, 0.7, 0.05, 0.5)


def ours(browser: Browser, url: str) -> tuple[float, ...]:
    page = open_player(browser, f"{url}/?data=circle")
    refit = median(slide(page, "Learning rate", share) for share in RATES)
    jumps = median(jump(page, share) for share in STAGES)
    times = refit, median(step(page) for _ in range(15)), jumps, playback(page), scrub(page)
    page.close()
    return times


def plain(browser: Browser, url: str) -> tuple[float, float]:
    page = new_page(browser)
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .gtitle")
    settle(page)
    refit = median(slide_plainly(page, "Learning rate", share) for share in RATES)
    times = refit, median(slide_plainly(page, "Stage", share) for share in STAGES)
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


def race(browser: Browser, url: str) -> None:
    with serve(BASELINE, env={"PYTHONPATH": str(ROOT)}) as baseline:
        plain_refit, plain_stage = plain(browser, baseline.url)
    refit, one_step, far_jump, played, scrubbed = ours(browser, url)
    races = {
        "new learning rate": (refit, plain_refit),
        "stage step": (one_step, plain_stage),
        "stage jump": (far_jump, plain_stage),
    }
    rows = [
        [f"{name} (ms)", mine, theirs, f"{theirs / mine:.1f}x"]
        for name, (mine, theirs) in races.items()
    ]
    rows.append(["playback, frames a second", played, "", ""])
    rows.append(["scrubbing, frames a second", scrubbed, "", ""])
    print_table(["10,000 points, 1,000 trees", "gbt", "plain", "ratio"], rows)


def drags(browser: Browser, url: str) -> None:
    labels = ("Learning rate", "Trees", "Noise", "Rotation", "Brush")
    print_table(
        ["dragged, on 2,000 points and 300 trees", "new pictures a second"],
        ([label, drag(browser, url, label, seed)] for seed, label in enumerate(labels, 1)),
    )


def layouts(browser: Browser, url: str) -> None:
    rows = []
    for layout in ("boosting", "rivals", "inside"):
        page = open_player(browser, f"{url}/?{DRAGGED}&layout={layout}")
        page.wait_for_selector(".player [aria-busy=true]", state="detached")
        rows.append([layout, scrub(page)])
        page.close()
    print_table(["scrubbed, on 2,000 points and 300 trees", "frames a second"], rows)


def largest(browser: Browser, url: str) -> None:
    measures = ["stages", "opens (s)", "payload (MB)", "step (ms)", "jump (ms)", "frames/s"]
    print_table(
        ["2,000 trees of depth 8", *measures],
        ([name, *heaviest(browser, url, link)] for name, link in HEAVIEST.items()),
    )


PARTS = {"race": race, "drags": drags, "layouts": layouts, "largest": largest}

if __name__ == "__main__":
    with headless_browser() as chromium, serve() as server:
        for part in sys.argv[1:] or ("race", "drags", "layouts"):
            PARTS[part](chromium, server.url)
