"""The bar along the top of the window, which must last until a picture is painted."""

import base64
import io

from PIL import Image

BAR_COLOUR = (0x3F, 0x8F, 0xD2)
HAS_BAR = "document.getAnimations().some((each) => each.animationName === 'working')"


def open_lesson(visit):
    page = visit("/learn")
    page.locator(".hm image").first.wait_for()
    page.wait_for_function(f"!{HAS_BAR}")
    return page


def test_every_frame_has_the_chart_or_the_bar(visit):
    page = open_lesson(visit)
    page.evaluate(f"""() => {{
      window.seen = [];
      const look = () => {{
        seen.push(Boolean(document.querySelector(".hm image")) || {HAS_BAR});
        requestAnimationFrame(look);
      }};
      look();
    }}""")
    for stage in (16, 17, 18):
        page.get_by_role("slider", name="Stage").press("ArrowRight")
        page.get_by_text(f"Sum of {stage} trees").wait_for()
    page.wait_for_function(f"!{HAS_BAR}")
    assert set(page.evaluate("seen")) == {True}


def test_the_bar_appears_even_while_drawing_holds_the_page(visit):
    page, frames = open_lesson(visit), []
    screen = page.context.new_cdp_session(page)

    def keep(frame):
        frames.append(Image.open(io.BytesIO(base64.b64decode(frame["data"]))).convert("RGB"))
        screen.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    screen.on("Page.screencastFrame", keep)
    screen.send("Page.startScreencast")
    page.locator(".stApp").evaluate("""async (app) => {
      app.dataset.testScriptState = "running";
      await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted, 30)));
      for (const start = Date.now(); Date.now() - start < 2000; );
      app.dataset.testScriptState = "notRunning";
    }""")
    page.wait_for_timeout(300)
    assert BAR_COLOUR in [frame.getpixel((30, 1)) for frame in frames]
