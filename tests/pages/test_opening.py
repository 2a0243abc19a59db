from xml.etree import ElementTree

import numpy as np
import pytest

from gbt.data.curves import CURVES
from gbt.data.drawing import drawn
from gbt.data.generators import GENERATORS, generate
from gbt.data.split import Split
from gbt.figures.sketches import SIDE, curve_sketch, generator_sketch, points_sketch
from gbt.ui.opening import welcome
from gbt.ui.opening.scene import SCENE, STAGE
from tests.pages.test_player_pages import bring, sent


def dots_by_class(sketch):
    paths = [path.get("d").split("h0")[:-1] for path in ElementTree.fromstring(sketch)]
    return [np.array([dot[1:].split(",") for dot in dots], float) / SIDE for dots in paths]


def test_the_scenes_tree_halves_the_mistakes():
    data = generate(SCENE.data, SCENE.points, SCENE.noise, seed=SCENE.seed)
    train = Split.of(data, SCENE.test, SCENE.seed).train
    model = SCENE.booster(train).fit(train.features, train.target)
    before, after = (
        1 - model.at_stage(stage).score(data.features, data.target) for stage in (STAGE - 1, STAGE)
    )
    assert after < min(before / 2, 0.05)


@pytest.mark.parametrize("name", GENERATORS)
def test_a_thumbnail_shows_its_generator_the_right_way_up(name):
    for label, dots in enumerate(dots_by_class(generator_sketch(name))):
        chances = generate(name).truth(np.column_stack([dots[:, 0], 1 - dots[:, 1]]))
        assert chances[:, label].mean() > 0.45


def test_every_curve_and_even_an_empty_drawing_has_a_thumbnail():
    assert len({curve_sketch(name) for name in CURVES}) == len(CURVES)
    assert [len(dots) for dots in dots_by_class(points_sketch(drawn([])))] == [0, 0]


def test_thumbnails_and_the_table_menu_share_one_choice(open_page):
    page = bring(open_page("playground", points=50, trees=5), drawn([(0.1, 0.1, 1)]), "drawn")

    def shown():
        pictures = page.button_group(key="thumbnails_option_data")
        return pictures.value, page.selectbox(key="option_data").value, sent(page)["source"]

    assert shown() == ("drawn", None, "drawn")
    page.selectbox(key="option_data").set_value("iris").run()
    assert shown() == (None, "iris", "ready-made")
    page.button_group(key="thumbnails_option_data").set_value("xor").run()
    assert shown() == ("xor", None, "generated")


def test_a_first_start_shows_the_page_and_a_lesson_until_the_booster_is_ready(
    open_page, monkeypatch
):
    answers = iter([False, None])
    monkeypatch.setattr(
        welcome,
        "booster_is_ready",
        lambda *_: welcome.st.stop() if (ready := next(answers, True)) is None else ready,
    )
    page = open_page("playground", points=50, trees=5)
    assert (page.title[0].value, len(page.sidebar.select_slider) > 3) == ("Playground", True)
    assert "only once" in page.info[0].value
    assert len(page.get("image") or page.get("imgs")) == len(welcome.STEPS)
    assert sent(page.run())["rows"] == 50 and not page.info
