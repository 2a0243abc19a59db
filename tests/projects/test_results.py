"""Compare's results, through a file and back."""

import copy
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbt import DataError
from gbt.data.preparing import prepare
from gbt.ensembles.exchange.archive import Archive, Part, packed
from gbt.experiments.comparison import steps
from gbt.experiments.comparison.decision import Costs
from gbt.experiments.comparison.outer_folds import score_outer_folds
from gbt.experiments.comparison.plan import Known, Request, capped_split
from gbt.experiments.progress import last_result
from gbt.figures.comparison.report import html_report
from gbt.projects.results import RESULTS, results_part, saved_results

REQUEST = Request(seed=2)


def table_of(n_classes):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"size": rng.normal(size=120), "kind": rng.choice([*"abc"], 120)})
    amount = rows["size"] + (rows.kind == "a") + rng.normal(0, 0.5, 120)
    target = pd.qcut(amount, n_classes, [*"xyz"][:n_classes]).astype(str) if n_classes else amount
    return prepare(rows.assign(y=target), "y").dataset


def worked_out(dataset, known=None):
    known = known or Known()
    found = last_result(steps.score_models(dataset, REQUEST, known))
    known = Known(found.outcomes, known.explanation)
    return replace(found, explanation=last_result(steps.explain_models(dataset, REQUEST, known)))


def through_a_file(found, dataset):
    return Archive(io.BytesIO(packed({RESULTS: results_part(found, dataset)}))).part(RESULTS)


@pytest.fixture(scope="module")
def binary():
    found = worked_out(dataset := table_of(2))
    return dataset, found, through_a_file(found, dataset)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_saved_results_need_no_fit_and_refit_to_the_same_models(n_classes, monkeypatch):
    found = worked_out(dataset := table_of(n_classes))
    saved = saved_results(through_a_file(found, dataset), replace(dataset, name="renamed"))
    with monkeypatch.context() as patched:
        patched.setattr(steps, "final_fit", lambda *_: pytest.fail("A model was fitted."))
        again = worked_out(dataset, saved.known)
    assert saved.basis == REQUEST
    assert (again.verdict, again.notes) == (found.verdict, found.notes)
    assert again.scores.equals(found.scores)
    assert again.intervals.equals(found.intervals)
    assert again.explanation.importance.equals(found.explanation.importance)
    for name, each in found.explanation.dependence.items():
        assert list(again.explanation.dependence[name].values) == list(each.values)
    split = capped_split(dataset, REQUEST)
    for before, after in zip(found.contenders, again.contenders, strict=True):
        predicted = steps.refit(after, split, REQUEST).predict(split.test.features)
        np.testing.assert_allclose(predicted, before.predicted, atol=1e-9)
        surfaces = (each.explanation.surfaces[before.title] for each in (found, again))
        assert np.array_equal(*surfaces)


@pytest.mark.slow
def test_outer_folds_are_saved_too(binary, monkeypatch):
    dataset, found, _ = binary
    outer = last_result(score_outer_folds(dataset, REQUEST))
    saved = saved_results(through_a_file(replace(found, outer=outer), dataset), dataset)
    monkeypatch.setattr(steps, "final_fit", lambda *_: pytest.fail("A model was fitted."))
    again = last_result(score_outer_folds(dataset, REQUEST, saved.folds))
    assert again.intervals.equals(outer.intervals)


def test_results_of_other_rows_are_refused(binary):
    dataset, _, part = binary
    with pytest.raises(DataError, match="read differently"):
        saved_results(part, replace(dataset, features=dataset.features[["size"]]))
    with pytest.raises(DataError, match="other held-out rows"):
        saved_results(Part(part.facts | {"request": [False, 0.3, 3, False]}, part.arrays), dataset)


@pytest.mark.parametrize("change", [{"n_estimators": 10**9}, {"n_jobs": 4}, {"max_depth": "3"}])
def test_settings_that_no_search_would_choose_reach_no_fit(binary, change):
    dataset, _, part = binary
    facts = copy.deepcopy(part.facts)
    facts["held_out"]["outcomes"][1]["parameters"] |= change
    known = saved_results(Part(facts, part.arrays), dataset).known
    assert "boosting" not in [outcome.name for outcome in known.outcomes]
    assert "Gradient boosting" not in known.explanation.importance


def places(facts, path=()):
    inside = facts.items() if isinstance(facts, dict) else ()
    for key, value in enumerate(facts) if isinstance(facts, list) else inside:
        yield (*path, key)
        yield from places(value, (*path, key)) if key != "trials" else ()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data())
def test_damaged_results_are_refused_or_can_still_be_shown(binary, data):
    dataset, found, part = binary
    *path, key = data.draw(st.sampled_from(list(places(part.facts))))
    place = facts = copy.deepcopy(part.facts)
    for step in path:
        place = place[step]
    place[key] = data.draw(st.sampled_from([None, -1, "3", "x", [], {}, float("nan")]))
    try:
        known = saved_results(Part(facts, part.arrays), dataset).known
    except DataError:
        return
    shown = replace(
        found, outcomes=tuple(known.outcome(o.name, REQUEST) or o for o in found.outcomes)
    )
    if known.explanation and len(known.explanation.importance.columns) == len(found.contenders):
        shown = replace(shown, explanation=known.explanation)
    rows = dataset.features.iloc[found.test_rows]
    assert "Decision" in html_report(shown, dataset, rows, (), Costs(5, 1))
