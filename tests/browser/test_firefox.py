"""The main journeys in an installed Firefox. Playwright drives only its own build, so: Selenium."""

import shutil

import pytest

from tests.browser.test_history import LOOK

webdriver = pytest.importorskip("selenium.webdriver")
waits = pytest.importorskip("selenium.webdriver.support.wait")

FIREFOX, DRIVER = (
    shutil.which("firefox") or shutil.which("firefox-esr"),
    shutil.which("geckodriver"),
)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver on PATH"),
]
#: The first element in sight with these words, in the page or in the player.
FIND = """
const [selector, words] = arguments;
const player = document.querySelector(".st-key-player *:not(:has(*))")?.shadowRoot;
return [document, player].flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])])
  .find((node) => node.checkVisibility() && node.textContent.includes(words));
"""


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    for argument in ("--headless", "--width=1366", "--height=860"):
        options.add_argument(argument)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as firefox:
        yield firefox


def until(firefox, condition):
    return waits.WebDriverWait(firefox, 90, 0.1).until(lambda _: condition())


def find(firefox, selector, words=""):
    return until(firefox, lambda: firefox.execute_script(FIND, selector, words))


def look(firefox):
    return firefox.execute_script(f"return ({LOOK})()")


def test_play_slide_go_back_and_reload(firefox, server):
    firefox.get(f"{server.url}/?data=moons&points=300&trees=30&stage=25")
    find(firefox, ".player[data-stage='25']")
    find(firefox, "[aria-label=Play]").click()
    until(firefox, lambda: look(firefox)["link"]["stage"] == "30")
    played, entries = look(firefox), firefox.execute_script("return history.length")
    find(firefox, "input[aria-label='Learning rate']").send_keys(webdriver.Keys.RIGHT)
    until(firefox, lambda: look(firefox)["painted"] != played["painted"])
    until(firefox, lambda: "rate" in look(firefox)["link"])
    moved = look(firefox)
    assert moved["link"] == played["link"] | {"rate": "0.11"}
    find(firefox, "a", "New to boosting?").click()
    find(firefox, "h1", "Learn")
    assert firefox.execute_script("return history.length") == entries + 2

    steps = (firefox.back, firefox.back, firefox.forward, firefox.refresh)
    for step, picture in zip(steps, (moved, played, moved, moved), strict=True):
        step()
        until(firefox, lambda picture=picture: look(firefox) == picture)


def test_from_an_upload_to_a_verdict(firefox, server, tmp_path):
    rows = "".join(f"{n % 17},{n * 7 % 23},{'yes' if n % 17 > 8 else 'no'}\n" for n in range(200))
    (tmp_path / "walrus.csv").write_text(f"a,b,label\n{rows}")
    firefox.get(f"{server.url}/data")
    find(firefox, "input[type=file]").send_keys(str(tmp_path / "walrus.csv"))
    find(firefox, "button", "Compare models").click()
    find(firefox, "p", "200 rows, 2 features")
    assert find(firefox, ".st-key-verdict").text
