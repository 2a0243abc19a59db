"""axe-core finds nothing on any page, light or dark, but what Streamlit itself draws."""

import os
import time

import pytest
from playwright.sync_api import expect

from benchmarks.serving import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
#: By rule, the elements that are Streamlit's to mend.
STREAMLITS = {"presentation-role-conflict": "[data-testid=stFileUploaderDropzone]"}
#: Each link, with something that is drawn last.
PAGES = {
    "/?data=moons&points=300&trees=20&depth=3": ".node.leaf",
    "/?data=moons&points=300&trees=20&layout=rivals": ".card[aria-busy=false]",
    "/regression?trees=20": ".node.leaf",
    "/model?trees=20&panel=row": ".node.lit",
    "/learn": ".main-svg",
    "/stages?points=300&trees=20": ".st-key-losses .main-svg",
    "/tuning?points=300&trees=20": ".main-svg",
    "/data?data=gym": "[data-testid=stDataFrame] canvas",
    "/compare?data=moons&points=200&compare_view=mistakes": "[data-testid=stDataFrame] canvas",
}
FAULTS = """async (theirs) => {
    const { violations } = await axe.run({ resultTypes: ["violations"], elementRef: true });
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ element }) => !(id in theirs && element?.matches(theirs[id])))
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`));
}"""


def faults(page):
    """Words that are still fading in are too faint, so only a fault that lasts counts."""
    deadline = time.monotonic() + 30
    while (found := page.evaluate(FAULTS, STREAMLITS)) and time.monotonic() < deadline:
        pass
    return found


@pytest.mark.parametrize("link", PAGES)
def test_a_page_is_accessible(visit, link):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run `npm ci` to get axe-core")
    page = visit(link)
    page.locator(PAGES[link]).first.wait_for()
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator(".stApp")).to_have_css("color-scheme", scheme)
        assert faults(page) == [], scheme
