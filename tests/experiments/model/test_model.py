import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss

from gbt import BoostingClassifier, DataError
from gbt.data.cells.years import as_years
from gbt.data.gym import members
from gbt.data.preparing import prepare
from gbt.data.split import Split
from gbt.ensembles.effects import PROBES
from gbt.experiments.model.constraints import Constraints
from gbt.experiments.model.costs import Cost
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.model.pairs import strongest_pair
from gbt.experiments.model.profiles import MISSING, Profile
from gbt.experiments.model.rows import RowNames, edited
from gbt.experiments.model.run import fit_table
from gbt.experiments.model.truth import example_truth
from gbt.experiments.settings import Settings
from gbt.figures.constraints import cost_sentence

SETTINGS = Settings(trees=300)


def matrix_of(table, **choices):
    return Matrix.of(Split.of(prepare(table, **choices).dataset, 0.3, 0))


@pytest.fixture(scope="module")
def gym():
    matrix = matrix_of(members())
    return matrix, fit_table(matrix, SETTINGS, Constraints())


def curves(run, stage):
    return run.curves[:stage].sum(axis=0).reshape(-1, PROBES).cumsum(axis=1)


def rules(matrix, **by_name):
    named = {matrix.names.index(name.replace("_", " ")): rule for name, rule in by_name.items()}
    return Constraints.of(named, matrix.dataset)


def test_the_examples_curves_come_near_the_truth(gym):
    matrix, run = gym
    truth, shares = example_truth(matrix), np.array([each.shares for each in matrix.profiles])
    errors = np.sqrt((shares * (curves(run, run.best_stage) - truth.curves) ** 2).sum(axis=1))
    assert errors.max() < 0.2
    assert 0 < run.test_loss.min() - truth.floor < 0.02
    km = matrix.names.index("km from home")
    assert np.ptp(truth.curves[km, :MISSING]) == pytest.approx(0.8)


def test_noise_gains_nothing_on_held_out_rows_and_the_planted_pair_is_found(gym):
    matrix, run = gym
    gains = pd.Series(run.test_gains[: run.best_stage].sum(axis=0), matrix.names)
    assert set(gains.index[gains <= 0]) == {"height in cm", "locker row"}
    pair = strongest_pair(matrix, run.ensemble.at_stage(run.best_stage))
    assert {matrix.names[column] for column in pair} == {"fee", "contract"}
    stumps = fit_table(matrix, Settings(depth=1, trees=20), Constraints())
    assert strongest_pair(matrix, stumps.ensemble) is None


def test_a_column_that_is_left_out_gives_the_model_of_a_table_without_it(gym):
    matrix, _ = gym
    run = fit_table(matrix, SETTINGS, rules(matrix, contract="out"))
    train, test = (
        part.features.drop(columns="contract") for part in (matrix.train, matrix.split.test)
    )
    model = BoostingClassifier(300, max_depth=2).fit(train, matrix.train.target)
    assert run.test_loss[-1] == pytest.approx(
        log_loss(matrix.held_out.target, model.predict_proba(test))
    )
    assert not curves(run, 300)[matrix.names.index("contract")].any()


def test_a_direction_holds_at_every_stage_and_only_a_false_one_clearly_costs(gym):
    matrix, free = gym
    for name, rule, is_false in (("fee", "up", False), ("fee", "down", True)):
        constraints, column = rules(matrix, **{name: rule}), matrix.names.index(name)
        run = fit_table(matrix, SETTINGS, constraints)
        for stage in (5, 60, 300):
            curve = curves(run, stage)[column, : len(matrix.profiles[column].values)]
            assert (np.diff(curve) * constraints.directions[column] > -1e-9).all()
        cost = Cost.of(matrix, run, free)
        assert (cost.is_clear and cost.constrained > cost.free) == is_false
        sentence = cost_sentence(cost, constraints, matrix.names)
        assert name in sentence
        assert ("raises" in sentence and "more than luck" in sentence) == is_false


def test_fewer_trees_are_the_start_of_more(gym):
    matrix, run = gym
    cut, fresh = run.cut_to(40), fit_table(matrix, Settings(trees=40), Constraints())
    np.testing.assert_allclose(cut.test_loss, fresh.test_loss)
    np.testing.assert_allclose(cut.test_gains.toarray(), fresh.test_gains.toarray(), atol=1e-12)


def test_constraints_in_a_link_hold_only_for_their_own_table(gym):
    matrix, _ = gym
    constraints = rules(matrix, fee="up", locker_row="out", contract="down")
    assert [rule for _, rule in constraints.rules] == ["up", "out"]
    link = constraints.link(matrix.dataset)
    assert "fee" not in link
    assert Constraints.from_link(link, matrix.dataset) == constraints
    assert not Constraints.from_link(link, prepare(members().drop(columns="age")).dataset).rules
    assert not Constraints.of(dict.fromkeys(range(10), "out"), matrix.dataset).rules
    assert not Constraints.from_link(link[:5] + "out99_sideways1", matrix.dataset).rules


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.floats(-1e9, 1e9, width=32) | st.just(np.nan), min_size=1, max_size=150))
def test_a_profile_accounts_for_every_row(values):
    column = np.array(values)
    profile = Profile.of("x", column, None, False)
    assert (np.diff(profile.values) > 0).all() and len(profile.values) <= MISSING
    np.testing.assert_allclose(
        profile.shares, np.bincount(profile.cells(column), minlength=PROBES) / len(column)
    )
    assert profile.shares[MISSING] == np.isnan(column).mean()


def test_rows_are_found_by_id_before_number_and_past_rows_without_a_target():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": np.arange(40) + 30, "x": rng.random(40), "y": rng.random(40)})
    table.loc[2, "y"] = np.nan
    names = RowNames(39, (table, prepare(table, "y")))
    assert [names.find(text) for text in (" 35", "row 35", "4")] == [4, 33, 2]
    assert names.name(4) == "Row 6, id “35”"
    for absent in ("3", "32x", "900", "9" * 30):
        with pytest.raises(DataError, match="No row"):
            names.find(absent)


def test_a_changed_date_takes_its_parts_along_and_nonsense_is_refused():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=800), "y": rng.random(800)})
    matrix = matrix_of(table.assign(kind=rng.choice(["a", "b"], 800)), target="y")
    own, day = matrix.numbers(np.array([0]))[0], as_years(pd.DatetimeIndex(["2021-07-04"]))[0]
    changed = dict(zip(matrix.names, edited(matrix, own, {0: day}), strict=True))
    assert (changed["day (month)"], changed["day (weekday)"]) == (7, 7)
    assert np.isnan(edited(matrix, own, {0: np.nan})[:3]).all()
    for edits in ({matrix.names.index("kind"): 2.0}, {1: np.inf}, {99: 1.0}, {0: 1e9}):
        with pytest.raises(DataError):
            edited(matrix, own, edits)
