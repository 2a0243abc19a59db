"""A server with no memory to spare says so, and nobody loses anything."""

import pytest

from gbt.ui.runtime import memory
from tests.pages.test_data import TABLE, data, go_to, upload, words


@pytest.fixture
def fill(monkeypatch):
    """fill(share) takes that much of the budget."""
    monkeypatch.setattr(memory, "SPARE", [])
    return lambda share: monkeypatch.setattr(memory, "used", lambda: int(share * memory.BUDGET))


def test_a_new_table_is_refused_while_the_one_before_it_still_works(open_page, fill):
    page = upload(open_page("data"), TABLE)
    fill(0.8)
    upload(page, TABLE[:40], "second.csv")
    assert "no memory to spare" in words(page.error) and len(data(page)) == 60
    assert not page.session_state["visitor"].work.draft.content
    go_to(page, "model")
    assert not page.error
    fill(0.5)
    go_to(page, "data")
    assert len(data(upload(page, TABLE[:40], "second.csv"))) == 40


def test_work_that_cannot_be_brought_back_yet_waits_whole(open_page, fill):
    page = upload(open_page("data"), TABLE).run()
    work = page.session_state["visitor"].work
    parts, work.is_packed, work.upload, work.draft, work.own_data = work.parts, True, None, None, {}
    fill(0.9)
    assert "no memory to spare" in words(page.run().error) and work.parts == parts
    fill(0.5)
    assert not page.run().error and len(data(page)) == 60


def test_a_job_is_refused_and_can_be_tried_again(open_page, fill):
    fill(0.9)
    page = open_page("compare", points=100, seed=77)
    assert "no memory to spare" in words(page.error)
    fill(0.5)
    next(button for button in page.button if button.label == "Try again").click().run()
    assert not page.error and page.info
