from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.challenges import Goal, Outcome, Reading
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.ui.controls import FINER_OPTIONS, MAIN_OPTIONS
from gbt.ui.playground.challenge_file import built_in

CHALLENGES = built_in()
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


def is_solved(name, run):
    challenge = CHALLENGES[name]
    return (
        not challenge.broken_rules(run.settings) and challenge.judge(Outcome.of_run(run)).is_solved
    )


@pytest.mark.parametrize("name", CHALLENGES)
def test_it_starts_unsolved_and_the_sliders_can_solve_it(name):
    stops = {o.name: getattr(o, "stops", ()) for o in (*MAIN_OPTIONS, *FINER_OPTIONS)}
    assert all(value in stops[setting] for setting, value in SOLUTIONS[name].items())
    assert not is_solved(name, run_of(name))
    assert is_solved(name, run_of(name, **SOLUTIONS[name]))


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
    assert main_goal.read(Outcome.of_run(run)).is_met
    assert not is_solved(name, run)


def test_no_number_of_stumps_learns_xor():
    run = run_of("xor", trees=2000, rate=1.0)
    assert run.model.score(run.test.features.to_numpy(), run.test.target) < 0.6


def test_overfitting_means_ending_above_the_test_loss_of_stage_0():
    run = run_of("overfit")
    bound = CHALLENGES["overfit"].goals[1].read(Outcome.of_run(run)).bound
    guess = np.full(len(run.test), run.train.target.mean())
    assert bound == pytest.approx(log_loss(run.test.target, guess), abs=1e-5)


def test_a_near_miss_does_not_read_like_a_hit():
    reading = Reading(Goal("test loss", "at most", 0.26), 0.260004, 0.26)
    assert str(reading) == "test loss: 0.260004, needs at most 0.26"
