from dataclasses import replace

import pytest

from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.challenges import CHALLENGES
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.ui.controls import FINER_OPTIONS, MAIN_OPTIONS

SOLUTIONS = {
    "overfit": {"rate": 1.0, "depth": 4},
    "xor": {"depth": 2},
    "stumps": {"rate": 0.3, "trees": 200},
    "fewest": {"rate": 0.5, "depth": 3},
    "patience": {"rate": 0.01},
    "tame": {"l2": 100.0, "subsample": 0.5},
    "staircase": {"depth": 6, "min_leaf": 20},
    "spirals": {"rate": 0.7, "depth": 6},
}


def run_of(name, **changes):
    s = replace(CHALLENGES[name].start, **changes)
    return fit_run(
        split_scatter(
            Split.of(generate(s.data, s.points, s.noise, s.rotation, s.seed), s.test, s.seed)
        ),
        s,
    )


@pytest.mark.parametrize("name", CHALLENGES)
def test_it_starts_unsolved_and_the_sliders_can_solve_it(name):
    stops = {o.name: getattr(o, "stops", ()) for o in (*MAIN_OPTIONS, *FINER_OPTIONS)}
    assert all(value in stops[setting] for setting, value in SOLUTIONS[name].items())
    assert not CHALLENGES[name].is_solved(run_of(name))
    assert CHALLENGES[name].is_solved(run_of(name, **SOLUTIONS[name]))


@pytest.mark.parametrize(
    ("name", "shortcut"),
    [
        ("xor", {"data": "diagonal"}),
        ("xor", {"depth": 4}),
        ("staircase", {"rotation": 45, "noise": 0.0}),
        ("staircase", {"trees": 3}),
        ("spirals", {"data": "xor", "noise": 0.0, "rate": 1.0, "depth": 4}),
        ("fewest", {"trees": 100}),
    ],
)
def test_meeting_the_main_goal_by_a_shortcut_does_not_count(name, shortcut):
    run, main_goal = run_of(name, **shortcut), CHALLENGES[name].goals[0]
    assert main_goal.is_met(main_goal.value(run))
    assert not CHALLENGES[name].is_solved(run)


def test_no_number_of_stumps_learns_xor():
    run = run_of("xor", trees=2000, rate=1.0)
    assert run.model.score(run.test.features.to_numpy(), run.test.target) < 0.6


def test_overfitting_means_ending_above_the_test_loss_of_stage_0():
    goal = CHALLENGES["overfit"].goals[1]
    assert goal.target == pytest.approx(run_of("overfit").test_loss[0], abs=0.0005)
