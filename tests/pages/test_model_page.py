import json

import numpy as np
import pytest

from gbt import compare
from gbt.data.catalogue import bundled_table
from gbt.data.errors import DataError
from gbt.data.preparing import prepare
from gbt.experiments.comparison import plan
from gbt.experiments.settings import Settings
from gbt.ui.links import as_link
from gbt.ui.runtime.visitor import acting_as
from tests.pages.test_noise import copies, groups
from tests.pages.test_player_pages import bring, players, sent, table


def unpacked(message):
    end = 4 + int.from_bytes(message[:4], "little")

    def revive(part):
        if "dtype" not in part:
            return part
        return np.frombuffer(message, part["dtype"], part["length"], end + part["offset"])

    return json.loads(message[4:end], object_hook=revive)


def message_of(page):
    assert not page.exception and not page.error
    return unpacked(players(page)[0].proto.bytes)


def ask(page, name, **question):
    visitor = page.session_state.visitor
    with acting_as(visitor):
        return unpacked(visitor.answers[name]({"digest": sent(page)["digest"], **question}))


@pytest.mark.parametrize(
    ("link", "target", "has_truth"),
    [
        ({}, "cancelled", True),
        ({"data": "spiral"}, "cancelled", True),
        ({"data": "drawn"}, "cancelled", True),
        ({"data": "spiral", "flat": "true", "points": 200}, "class", False),
        ({"data": "wine"}, "target", False),
    ],
)
def test_it_opens_on_the_example_unless_the_link_names_a_table(open_page, link, target, has_truth):
    message = message_of(open_page("model", trees=5, **link))
    assert (message["targetName"], "truth" in message) == (target, has_truth)


def test_a_hosts_table_has_a_link_on_every_page(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("GBT_DATA_DIR", str(tmp_path))
    bundled_table("diabetes").head(99).to_csv(tmp_path / "my clinic.csv", index=False)
    (tmp_path / "broken.csv").write_text("a,b\n1,2\n")
    link = {"data": "my clinic.csv", "trees": 5}
    assert len(message_of(open_page("model", **link))["columns"]) == 10
    for name in ("playground", "regression"):
        assert sent(open_page(name, **link))["rows"] == 99
    assert open_page("data", **link).session_state.visitor.choices["data"] == "my clinic.csv"
    assert "broken" in open_page("model", data="broken.csv").error[0].value
    assert sent(open_page("model", data="../my clinic.csv", trees=5))["targetName"] == "cancelled"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["breast_cancer", "wine", "diabetes"])
def test_compares_booster_is_the_very_same_model_here(open_page, name):
    found = compare(bundled_table(name), random_state=3)
    booster = next(outcome for outcome in found.outcomes if outcome.name == "boosting")
    page = open_page("model", **as_link(Settings(name, seed=3).with_parameters(booster.parameters)))
    loss = booster.scores["log_loss"] if found.classes else booster.scores["rmse"] ** 2
    # Compare allows no probability under a millionth.
    assert message_of(page)["model"]["loss"]["test"][-1] == pytest.approx(loss, rel=1e-3)
    metric = found.metrics[0]
    assert metric.text(booster.scores[metric.name]) in page.caption[0].value.replace("\\", "")


@pytest.mark.parametrize("make", [copies, groups])
def test_it_finds_no_skill_in_noise(open_page, make):
    rng = np.random.default_rng(0)
    noise = prepare(make(rng, lambda n: rng.choice(["yes", "no"], n)), "y").dataset
    page = bring(open_page("model", depth=6, rate=0.3, trees=60), noise)
    assert message_of(page)["model"]["loss"]["test"].min() > 0.9 * np.log(2)


@pytest.mark.parametrize("classes", [(), ("a", "b"), ("a", "b", "c")])
@pytest.mark.parametrize("columns", [1, 4])
def test_every_answer_works_for_every_task_and_bad_questions_are_refused(
    open_page, columns, classes
):
    page = bring(open_page("model", trees=6), table(columns, classes))
    n_trees = 18 if len(classes) == 3 else 6
    row = ask(page, "row", row=10**9, edits=[[0, None]])
    assert (
        row["standing"] == "held out"
        and np.isnan(row["values"][0])
        and len(row["leaves"]) == n_trees
    )
    assert len(ask(page, "crowd")["leaves"]) == 90 * n_trees
    if columns > 1:
        assert ask(page, "pair", pair="3_1")["pair"] == [3, 1]
        assert len(set(ask(page, "pair", pair="2_2")["pair"])) == 2
    for question in ({"edits": [[0, "x"]]}, {"edits": 3}, {"find": "nobody"}, {"digest": "other"}):
        with pytest.raises(DataError):
            ask(page, "row", **question)


def test_it_says_what_it_sampled(open_page, monkeypatch):
    monkeypatch.setattr(plan, "TRAINING_BUDGET", (1, 100, 100))
    page = bring(open_page("model", trees=5), table(3, rows=1000))
    assert (
        "a random 100 training rows and 300 held-out ones, of 1,000" in message_of(page)["notes"][0]
    )
