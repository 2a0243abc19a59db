"""What the Tuning page cuts to stay quick. Its studies are run in test_teaching.py."""

from dataclasses import replace

import pytest

from gbt.experiments.studies.budget import Budget
from gbt.ui.studies.views import STUDIES


@pytest.fixture
def given(monkeypatch):
    """The (rows, trees) of each run of a study that can afford 200 trees on 5,000 rows."""
    sizes = []
    study = replace(
        STUDIES["curves"],
        show=lambda split, settings: sizes.append((len(split.dataset), settings.trees)),
        budget=Budget(6_000_000),
    )
    monkeypatch.setitem(STUDIES, "curves", study)
    return sizes


def words(page):
    return " ".join(text.value for text in page.markdown)


def test_the_page_says_what_it_cut_and_each_cut_can_be_undone(open_page, given):
    page = open_page("tuning", points=20_000)
    assert given[-1] == (5000, 200)
    assert "5,000 of the 20,000 rows and at most 200 trees instead of 1,000" in words(page)
    page.select_slider(key="option_tuning_rows").set_value(20_000).run()
    assert given[-1] == (20_000, 50)
    page.toggle(key="option_tuning_all_trees").set_value(True).run()
    assert given[-1] == (20_000, 1000)
    assert "To stay quick" not in words(page)


def test_a_link_gets_the_rows_that_it_names(open_page, given):
    open_page("tuning", points=50_000, trees=10, tuning_rows=30_000)
    assert given[-1] == (30_000, 10)


def test_controls_without_effect_are_not_shown(open_page, given):
    def labels(page):
        return {control.label for control in (*page.select_slider, *page.toggle)}

    curves = labels(open_page("tuning", points=200, trees=100))
    assert "Trees" in curves
    assert not curves & {"Rows used", "All trees"}
    search = labels(open_page("tuning", points=50, study="search", draws=5))
    assert "Smallest leaf" in search
    assert not search & {"Learning rate", "Tree depth", "Trees"}
