import pytest

from gbt.data.errors import DataError
from gbt.data.generators import generate
from gbt.experiments.playground.cuts import Training
from gbt.experiments.playground.run import fit_run
from gbt.experiments.settings import Settings
from gbt.ui.player.inside import MOST_THRESHOLDS, answer_inside
from tests.experiments.test_inside import replay_of, run_of
from tests.experiments.test_rivals import scatter_for
from tests.ui.test_show import unpack


def ask(run, **question):
    asked = {"stage": 1, "k": 0, "split": 0} | question
    return unpack(answer_inside(run, Training.of(run), asked))


def test_a_thinned_curve_keeps_the_peak_of_each_column_and_the_real_cut():
    run = fit_run(scatter_for(generate("moons", 3000)), Settings(trees=2, algorithm="exact"))
    search, replay = ask(run, stage=2)["search"], replay_of(run, 2)
    full = replay.search(replay.grow("level").splits[0])
    for sent, cuts in zip(search["columns"], full.columns, strict=True):
        assert len(sent["gains"]) <= MOST_THRESHOLDS + 1 < sent["count"]
        assert sent["gains"].max() == cuts.gains.max()
    column, at = search["winner"].values()
    assert search["columns"][column]["thresholds"][at] == replay.real[0]["threshold"]


def test_a_place_beyond_the_run_becomes_the_nearest():
    answer = ask(run_of("blobs"), stage=10**400, k=7, split=float("inf"), growth=["sideways"])
    nodes = answer["trees"]["level"]["nodes"]
    assert (answer["stage"], answer["k"], answer["step"]) == (20, 2, len(nodes) - 1)
    assert ask(run_of("sine"), stage=0)["stage"] == 1
    with pytest.raises(DataError, match="no such tree"):
        ask(run_of("sine"), stage="first")


@pytest.mark.parametrize(
    ("chosen", "stop"), [({"min_leaf": 200}, "size"), ({"min_gain": 1e6}, "gain")]
)
def test_a_tree_without_a_split_says_why(chosen, stop):
    answer = ask(run_of("moons", **chosen), split=3)
    assert answer["search"]["stop"] == stop
    assert [node["box"] for node in answer["trees"]["best"]["nodes"]] == [[0, 1, 0, 1]]
