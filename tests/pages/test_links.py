"""Every dashboard link in the README and the docs opens, and means what it says."""

import re
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from gbt.ui.controls import DataChoice
from gbt.ui.options import Choice, Number, Switch
from gbt.ui.playground.challenges import ChallengeChoice
from gbt.ui.runtime import jobs
from gbt.ui.runtime.visitor import PRESENT, VIEW_NAMES

ROOT = Path(__file__).parents[2]
TEXT = "\n".join(path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
LINKS = sorted(
    {link.rstrip(".,;") for link in re.findall(r"http://localhost:8501[^\s)>`\"]*", TEXT)}
)
PLAYER = "".join(
    (ROOT / "gbt/ui/player/static" / name).read_text()
    for name in ("view.js", "views.js", "layouts.js", "table/player.js")
)


@pytest.fixture
def options_read(monkeypatch):
    """The options that a page consults, by name."""
    read = {}
    for kind in (Number, Choice, ChallengeChoice, DataChoice, Switch):

        def parse(option, text, original=kind.parse):
            read[option.name] = option
            return original(option, text)

        monkeypatch.setattr(kind, "parse", parse)
    return read


def first_result_only(job, can_cancel=False, follow=jobs.Job.follow):
    yield from islice(follow(job, can_cancel), 1)
    job.forget()


def is_valid(option, text):
    if isinstance(option, Number):
        return option.parse(text) == float(text)
    return str(option.parse(text)).lower() == text.lower()


def is_valid_for_the_player(name, text, link, options):
    """The browser reads these, so they have no option."""
    if name in ("stage", "point", "tree_of"):
        trees = options["trees"].parse(link.get("trees", ""))
        return text.isdecimal() and (name != "stage" or int(text) <= trees)
    if name in ("sized", "mistakes", "boundary", "truth"):
        return text in ("true", "false")
    return (
        re.fullmatch(r"[\d.]+_[\d.]+_[\d.]+", text)
        if name == "zoom"
        else re.search(rf'"{text}"|\b{text}:', PLAYER)
    )


def test_the_lecture_is_made_of_links():
    assert len(LINKS) > 20


@pytest.mark.parametrize("address", LINKS)
@pytest.mark.slow
def test_link(address, open_page, options_read, monkeypatch):
    parts = urlsplit(address)
    page, link = parts.path.strip("/") or "playground", dict(parse_qsl(parts.query))
    assert (ROOT / "pages" / f"{page}.py").exists()
    if page in ("tuning", "learn"):
        monkeypatch.setattr(jobs.Job, "follow", first_result_only)
    if page == "compare":  # A full grid takes minutes, and has its own tests.
        monkeypatch.setattr(jobs.Job, "watch", lambda job, can_cancel: job.forget())
    opened = open_page(page, **link)
    assert not opened.error
    assert opened.main.children
    for name, text in link.items():
        if name == PRESENT:
            named = set(text.split(",")) - {"none", "pin", "draw", *VIEW_NAMES}
            assert all(f"lectern_option_{each}" in opened.session_state for each in named), text
        elif name in VIEW_NAMES and page in ("playground", "regression", "model"):
            assert is_valid_for_the_player(name, text, link, options_read), name
        else:
            assert name in options_read, f"the page has no parameter {name}"
            assert is_valid(options_read[name], text), f"{name} cannot be {text}"
    if "challenge" in link:
        banner = " ".join(text.value for text in opened.markdown)
        assert "does not allow" not in banner
        assert ("Solved" in banner) == bool(
            re.search(rf"\| \[[^]]*\]\({re.escape(address)}\) \|\n", TEXT)
        )
