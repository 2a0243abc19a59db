import re

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.playground import grab
from gbt.ui.lessons.course import LESSONS

PATIENT = {"timeout": 90_000}


@pytest.mark.parametrize(("width", "smallest"), [(1366, 100), (390, 85)])
def test_the_galleries_have_square_legible_panels_on_one_screen(visit, width, smallest):
    page = visit("/stages", width=width)
    for gallery in (".st-key-trees", ".st-key-sums"):
        expect(page.locator(f"{gallery} .hm image")).to_have_count(9, **PATIENT)
        panel = page.locator(f"{gallery} .hm image").first.bounding_box()
        assert panel["width"] == pytest.approx(panel["height"], abs=2)
        assert panel["width"] >= smallest
        whole = page.locator(gallery).bounding_box()
        assert whole["x"] + whole["width"] <= width
        assert whole["height"] + (whole["y"] if width > 390 else 0) <= 768


def test_cancel_ends_the_search_and_frees_its_worker(visit, server):
    def workers():
        return [child for child in psutil.Process(server.pid).children(True) if child.nice() == 19]

    page = visit("/tuning?study=search&draws=96")
    expect(page.get_by_text("candidates runs from")).to_be_visible(**PATIENT)
    busy = max(workers(), key=psutil.Process.create_time)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Start again")).to_be_visible(**PATIENT)
    expect(page.get_by_text("candidates runs from")).to_be_visible(**PATIENT)
    assert not psutil.wait_procs([busy], timeout=5)[1]


def test_one_click_takes_the_winner_to_the_playground(visit):
    page = visit("/tuning?study=search&draws=5&data=moons&points=500")
    winner = page.get_by_text("The winner has").inner_text()
    rate = re.search(r"rate ([\d.]+),", winner)[1]
    page.get_by_role("link", name="Open it in the Playground").click()
    expect(page.get_by_role("heading", name="Playground")).to_be_visible(**PATIENT)
    expect(page.locator(".st-key-option_rate")).to_contain_text(rate)
    expect(page).to_have_url(re.compile(r"/\?.*data=moons"))


def test_from_a_typeset_lesson_to_a_solved_challenge(visit):
    page = visit("/learn?lesson=histogram")
    expect(page.locator(".katex-display")).to_have_count(3, **PATIENT)
    expect(page.locator(".katex-error")).to_have_count(0)
    page.get_by_role("radio", name="Your turn").click()
    expect(page.get_by_text("class Booster")).to_be_visible(**PATIENT)
    page.get_by_role("button", name="Next: Challenges").click()
    page.get_by_role("link", name="Overfit the circle").click()
    expect(page.get_by_text("needs at most 0.05")).to_be_visible(**PATIENT)
    page.locator(".st-key-option_rate").get_by_role("slider").press("End")
    expect(page.get_by_text("Boosting can learn any labels")).to_be_visible(**PATIENT)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_formulas_fit_a_phone(visit, name):
    page = visit(f"/learn?lesson={name}", 390, 844)
    expect(page.get_by_role("button", name="Next:")).to_be_visible(**PATIENT)
    expect(page.locator(".katex-display").first).to_be_visible(**PATIENT)
    too_wide = page.locator(".katex-display").evaluate_all(
        """async (formulas) => {
          await document.fonts.ready;
          return formulas.filter((f) => f.scrollWidth > f.clientWidth + 2).map((f) => f.innerText);
        }"""
    )
    assert not too_wide


def test_a_lessons_picture_follows_its_slider_and_the_next_lesson_has_its_own(visit):
    page = visit("/learn?lesson=libraries")
    steps = page.locator(".stepper .count")
    expect(steps).to_have_text("Split 4 of 9", **PATIENT)
    grab(page, "Most leaves")(1.1)
    expect(steps).to_have_text("Split 4 of 15", **PATIENT)
    page.mouse.up()
    expect(page).to_have_url(re.compile("lesson_leaves=16"), **PATIENT)
    page.get_by_role("radio", name="Relatives").click()
    expect(page.locator(".card")).to_have_count(3, **PATIENT)
    page.get_by_role("link", name="Open in the Playground").click()
    expect(page.get_by_role("heading", name="Playground")).to_be_visible(**PATIENT)
    expect(page.locator(".card h2")).to_contain_text(["Boosting", "Bagging", "forest"], **PATIENT)


def test_a_lecturer_marks_links_and_downloads_a_safe_table(visit):
    page = visit("/learn?lesson=algorithms&points=50&trees=5")
    page.get_by_role("slider", name="Tree depth").wait_for()
    page.get_by_role("radio", name="Your turn").click()
    expect(page.get_by_test_id("stSidebar")).to_have_count(0)
    page.get_by_role("radio", name="Challenges").click()
    page.get_by_text("For lecturers").click()
    link = "https://gbt.example.edu/?challenge=xor&data=xor&points=2000&trees=200"
    page.get_by_role("textbox", name="Names and links").fill(f"Ada, {link}\n@Bo\t{link}&depth=1")
    page.get_by_role("button", name="Mark", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download marks.csv").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert lines[1:] == ["Ada,1,Solved", "'@Bo,0,Not yet"]
    assert "Ada" not in page.url
