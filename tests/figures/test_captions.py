"""Each claim of a caption, checked against the numbers in its own figure."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.experiments.regression import curve_scatter
from gbt.experiments.settings import Settings
from gbt.experiments.studies import early_stop, search, sweep
from gbt.figures import studies, trends
from gbt.figures.galleries import stage_gallery, stage_losses
from gbt.models.metrics import RMSE, ROC_AUC
from gbt.models.search import Trial
from gbt.ui.player.payload import run_part

NUMBER = r"(\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)"
SPREAD = {
    "usual": Settings(points=1000, trees=300),
    "diverging": Settings(points=3000, trees=300, rate=1.0, subsample=0.1),
    "overfitting": Settings(data="face", points=1000, trees=300, depth=4),
    "slow": Settings(points=1000, trees=3, rate=0.01),
    "one tree": Settings(data="moons", points=200, trees=1),
    "hopeless": Settings(data="xor", points=200, trees=20, depth=1, rate=1.0, subsample=0.2),
    "no splits": Settings(points=200, trees=10, min_leaf=200),
    "three classes": Settings(data="blobs", points=300, trees=50, rate=0.5),
    "squared_error": Settings(trees=100, rate=1.0, subsample=0.1),
    "absolute_error": Settings(trees=100, rate=0.5),
}


def numbers(pattern, caption):
    found = re.search(pattern.replace("#", NUMBER), caption)
    assert found, caption
    return [float(number.replace(",", "")) for number in found.groups()]


def close(value):
    return pytest.approx(value, rel=6e-3, abs=6e-4)


def line(drawn, name):
    trace = next(trace for trace in drawn.data if trace.name == name)
    return np.array(trace.x), np.array(trace.y)


def split_for(settings):
    return Split.of(generate(settings.data, settings.points), 0.3, 0)


@cache
def run_of(name):
    if name.endswith("_error"):
        return fit_run(curve_scatter("parabola", 100, 1.0, 0.08, 0), SPREAD[name], loss=name)
    return fit_run(split_scatter(split_for(SPREAD[name])), SPREAD[name])


@pytest.mark.parametrize("name", SPREAD)
def test_the_loss_curves_caption(name):
    drawn, caption = stage_losses(run_of(name), log_stages=False)
    curves = {"test": line(drawn, "Test")[1], "training": line(drawn, "Train")[1]}
    best, lowest = numbers("lowest at stage #: #", caption)
    test, train = (curve[int(best) :] for curve in curves.values())
    assert test[0] == curves["test"].min() == close(lowest)
    for part, curve in curves.items() if len(test) > 1 else ():
        way = re.search(f"the {part} loss (rises|falls|stays)", caption)[1]
        said = numbers(
            f"the {part} loss {way} {'at #' if way == 'stays' else 'from # to #'}", caption
        )
        ends = [said[0], said[-1]]
        assert ends == [close(curve[int(best)]), close(curve[-1])]
        assert np.sign(ends[1] - ends[0]) == {"rises": 1, "falls": -1, "stays": 0}[way]
    claims = {
        "overfit": test[-1] > test[0] and train[-1] < train[0],
        "raise even the training": test[-1] > test[0] and train[-1] > train[0],
        "make it worse": test[-1] > test[0],
        "no stage improves": best == 0,
        "still falling": len(test) <= 1 + 0.05 * len(curves["test"]),
        "levelled off": test[-1] <= 1.01 * test[0],
    }
    assert [holds for words, holds in claims.items() if words in caption] == [True]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("diverging", "raise even the training"),
        ("overfitting", "overfit"),
        ("slow", "still falling"),
        ("hopeless", "no stage improves"),
    ],
)
def test_the_player_tells_diverging_from_overfitting(name, words):
    assert words in run_part(run_of(name))["outlook"]


@pytest.mark.parametrize("name", [name for name in SPREAD if not name.endswith("_error")])
def test_the_gallery_ends_at_the_last_stage_and_agrees_with_the_curve(name):
    run = run_of(name)
    drawn, caption = stage_gallery(run, run.scatter.plane)
    panels = dict(numbers("Stage # · #", title.text) for title in drawn.layout.annotations)
    assert max(panels) == SPREAD[name].trees
    assert panels[numbers("stage # has the lowest", caption)[0]] == min(panels.values())
    last_named = re.findall(r"\d+", caption)[-1]
    assert f"lowest at stage {last_named}:" in stage_losses(run, False)[1]


@pytest.mark.parametrize("name", ["diverging", "slow", "hopeless", "no splits"])
def test_the_sweeps_and_early_stoppings_captions(name):
    settings = replace(SPREAD[name], trees=min(SPREAD[name].trees, 40))
    split = split_for(settings)
    *_, swept = sweep.sweep(split, settings, "depth")
    drawn, caption = studies.sweep_curves(swept, "depth", split.dataset, with_training=False)
    lowest = min(min(trace.y) for trace in drawn.data if trace.name.startswith("Depth"))
    if caption.startswith("At no depth"):
        assert lowest >= numbers("start, #", caption)[0] - 6e-4
    else:
        depth, loss, stage = numbers("depth # gets lowest, # at stage #", caption)
        assert line(drawn, f"Depth {depth:g}")[1][int(stage) - 1] == lowest == close(loss)

    [stopping] = early_stop.early_stopping(split, settings, 0.2, 2)
    drawn, caption = studies.stopping_curve(stopping, split.dataset)
    watched = np.r_[np.float32(stopping.validation_loss[0]), line(drawn, "Validation")[1]]
    assert watched[int(numbers("kept stage #", caption)[0])] == watched.min()
    assert ("came later" in caption) == (stopping.validation_loss.argmin() >= len(watched))


def trial(rate, score):
    return Trial({"learning_rate": rate, "max_depth": 1, "n_estimators": 3}, score, score, None)


@pytest.mark.parametrize("scores", [[0.93], [1.0], [1.0, 1.0]])
def test_a_search_with_one_score_keeps_its_axis_in_bounds(scores):
    drawn, caption = studies.search_scatter([trial(0.1, s) for s in scores], None, ROC_AUC)
    low, high = drawn.layout.yaxis.range
    assert 0.5 < low < scores[0] < high < 1.01
    assert "1 candidates" not in caption
    assert caption.endswith(f"is {scores[0]:.3f}.")


@pytest.mark.parametrize(("metric", "reach"), [(ROC_AUC, 0.3), (RMSE, 3)])
def test_the_best_of_a_search_follows_its_metric(metric, reach):
    caption = studies.search_scatter([trial(0.1, 0.9), trial(1.0, 0.6)], None, metric)[1]
    assert numbers("trees = #", caption) == [reach]


def test_an_unfinished_map_names_only_the_best_so_far():
    caption = studies.depth_map([trial(0.1, 0.5)], search.map_grid(3), 1)[1]
    assert caption.endswith("the best so far.")


@given(st.lists(st.integers(1, 99), min_size=1, max_size=6))
def test_a_course_visits_its_curve_in_order_and_names_each_way(values):
    words = trends.course(np.array(values), range(len(values)), str)
    stops = [int(n) for n in re.findall(r"(?:from|to|stays at) (\d+)", words)]
    assert (stops[0], stops[-1]) == (values[0], values[-1])
    assert re.findall("rises|falls", words) == [
        "rises" if step > 0 else "falls" for step in np.diff(stops)
    ]
    if len(stops) == 3:
        assert values[int(numbers("stage #", words)[0])] == stops[1] in (min(values), max(values))


def test_a_tie_names_all_who_share_it():
    areas = {"A": 0.99998, "B": 0.9, "C": 1.0}
    assert trends.leaders(areas, max, "{:.3f}".format) == ("1.000", "A and C")
