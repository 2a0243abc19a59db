"""A lesson's words agree with its figure at every value of its control."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gbt.data.split import Split
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.ui.controls import generated_data
from gbt.ui.lessons.course import LESSONS, lesson_text
from gbt.ui.lessons.worked import WORKED


@cache
def run_of(settings):
    return fit_run(split_scatter(Split.of(generated_data(settings), settings.test, 0)), settings)


def examples(name):
    lesson = WORKED[name]
    return {value: lesson.example(run_of(lesson.settings), value) for value in lesson.option.stops}


def decimals(words):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", words)]


def traces(example):
    return {trace.name: trace for trace in example.figure.data}


def assert_compared(loss, other, caption):
    assert ("better" in caption, "worse" in caption) == (loss < other, loss > other)


@pytest.mark.slow
def test_the_star_is_the_worked_point_on_the_surface():
    run = run_of(WORKED["additive"].settings)
    for stage, example in examples("additive").items():
        assert_compared(*decimals(example.caption), example.caption)
        x, y, *_, probability = decimals(example.worked)
        star, plane = example.figure.data[-1], run.scatter.plane
        assert plane.x.values(np.array(star.x[:1])) == pytest.approx(x, abs=0.01)
        assert plane.y.values(np.array(star.y)) == pytest.approx(y, abs=0.01)
        score = run.model.at_stage(stage).decision_function(run.train.features.to_numpy())[0]
        assert probability == pytest.approx(1 / (1 + np.exp(-score)), abs=1e-3)


@pytest.mark.slow
def test_the_slopes_foretell_the_fall_roughly():
    for example in examples("descent").values():
        before, after, foretold, actual = decimals(example.worked)
        assert "falls" in example.worked
        assert after - before == pytest.approx(actual, abs=1.1e-4)
        assert 0.7 < actual / foretold < 1


def test_the_worked_residual_is_the_drawn_slope():
    for example in examples("residual").values():
        tangent = traces(example)["Tangent"]
        slope = np.ptp(tangent.y) / np.ptp(tangent.x)
        assert tangent.y[1] < tangent.y[0]
        assert decimals(example.worked)[::2] == pytest.approx([slope, slope], abs=1e-4)


def test_newtons_step_is_at_the_parabolas_lowest_point_and_beats_the_gradients():
    for example in examples("leaf").values():
        drawn = traces(example)
        start, gradient, newton = (drawn[name].y[0] for name in ("No step", "Gradient", "Newton"))
        assert decimals(example.caption) == pytest.approx(
            [start, gradient, start, newton], abs=0.01
        )
        assert start > gradient > newton
        lowest = drawn["Parabola"].x[np.argmin(drawn["Parabola"].y)]
        assert decimals(example.worked)[-2:] == pytest.approx([lowest, lowest], abs=1e-3)


@pytest.mark.parametrize("name", ["shrinkage", "subsampling"])
def test_every_smaller_step_does_as_well_and_still_overfits(name):
    for example in examples(name).values():
        usual, _, other, _, floor = (np.array(trace.y) for trace in example.figure.data)
        said = decimals(example.caption)[1:]
        assert said == pytest.approx([other.min(), usual.min()], abs=6e-4)
        assert_compared(*said, example.caption)
        assert floor[0] < other.min() <= usual.min()
        assert other[-1] > other.min()


@pytest.mark.parametrize("share", [0.1, 0.2])
def test_at_a_rate_of_one_a_small_share_does_harm(share):
    assert "a share of 0.1 or 0.2 does harm" in lesson_text("subsampling")
    settings = replace(WORKED["subsampling"].settings, rate=1.0)
    few, every = (run_of(replace(settings, subsample=s)).test_loss.min() for s in (share, 1.0))
    assert few > 1.1 * every


def test_bins_are_measured_against_the_best_threshold_of_any_column():
    bests = set()
    for example in examples("histogram").values():
        best = max(max(trace.y) for trace in example.figure.data if trace.mode == "lines")
        chosen = traces(example)["Chosen"].y[0]
        expected = [chosen, 100 * chosen / best, best]
        assert decimals(example.caption) == pytest.approx(expected, abs=0.051)
        left, left_h, right, right_h, gain, _ = decimals(example.worked)
        assert left**2 / left_h + right**2 / right_h == pytest.approx(gain, abs=0.01)
        bests.add(best)
    assert len(bests) == 1


@pytest.mark.parametrize(
    "term",
    [
        "leaf",
        "split",
        "depth",
        "stump",
        "stage",
        "loss",
        "gradient",
        "hessian",
        "floor",
        "early stopping",
    ],
)
def test_a_term_is_explained_in_the_paragraph_that_first_uses_it(term):
    paragraphs = [p for name in LESSONS for p in lesson_text(name).split("\n\n")]
    first = next(p for p in paragraphs if term in p and not p.startswith(("#", ":gray")))
    assert f"**{term}**" in first
