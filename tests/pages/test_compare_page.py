import pytest

VIEWS = {"surfaces": 2, "curves": 5, "mistakes": 1, "why": 2, "settings": 0, "download": 0}


@pytest.mark.parametrize("data", ["moons", "blobs"])
@pytest.mark.slow
def test_every_view_shows_the_same_finished_comparison(open_page, data):
    page = open_page("compare", data=data, points=100, compare_tree=True)
    scores = page.table[0].value
    assert set(scores.Model) == {
        "Gradient boosting",
        "Random forest",
        "SVM",
        "Single tree",
        "Baseline",
    }
    assert scores.Model.iloc[0] in page.info[0].value
    for view, n_charts in VIEWS.items():
        page.segmented_control(key="option_compare_view").set_value(view).run()
        assert not page.exception
        assert len(page.get("plotly_chart")) == n_charts
    page.segmented_control(key="option_compare_view").set_value("surfaces").run()
    assert page.table[0].value.equals(scores)  # Times included, so nothing was fitted again.


def test_the_faces_sizes_do_not_carry_over_to_other_data(open_page):
    page = open_page("compare", data="moons", points=50, compare_bake_off=True)
    assert any(
        "Scores on 15 held-out rows" in caption.value.replace("\\", "") for caption in page.caption
    )
