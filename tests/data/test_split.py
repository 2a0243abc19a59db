import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbt import DataError
from gbt.data.preparing import prepare
from gbt.experiments.comparison.plan import Request, make_plan
from gbt.experiments.playground.rivals import fit_rivals
from gbt.experiments.settings import Settings
from gbt.experiments.staged import usable_split
from gbt.experiments.studies.parts import Parts


def orders(name="customer_id", customers=150, seed=0, classes=2):
    """Age and income tell customers apart, but say nothing of a label drawn for each at random."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.arange(customers).repeat(6))
    age, income = rng.normal(size=(2, customers))
    columns = {"age": age[who], "income": income[who], "basket": rng.random(len(who))}
    label = rng.integers(0, classes, customers)[who]
    return pd.DataFrame({name: [f"C{i}" for i in who], **columns, "label": label})


def daily(sales):
    days = pd.date_range("2021-01-01", periods=len(sales))
    noise = np.random.default_rng(1).random(len(sales))
    return pd.DataFrame({"day": days, "noise": noise, "sales": sales}).sample(
        frac=1, random_state=0
    )


@given(st.integers(0, 99), st.integers(2, 12), st.sampled_from([0.1, 0.3, 0.6]))
def test_no_page_or_fold_divides_a_group(seed, classes, share):
    table = orders("shop", 40, seed, classes)
    dataset = prepare(table, "label", task="classification", split_by="shop").dataset
    plan = make_plan(dataset, Request(test_size=share, seed=seed))
    parts = Parts.of(dataset, Settings(test=share, seed=seed))
    train, test = usable_split(dataset, share, seed)
    pairs = [(table.index[a], table.index[b]) for a, b in [(plan.train, plan.test), *plan.folds]]
    pairs += [
        (a.features.index, b.features.index) for a, b in [(train, test), (parts.train, parts.test)]
    ]
    pairs += [
        (parts.train.features.index[a], parts.train.features.index[b]) for a, b in parts.folds
    ]
    for fitted, scored in pairs:
        assert len(scored) and set(table.shop[fitted]).isdisjoint(table.shop[scored])
    assert set(train.target) == set(dataset.target)


@pytest.mark.parametrize("seed", range(4))
def test_a_giant_group_is_trained_on_and_the_share_counts_rows(seed):
    guests = orders(seed=1).head(400).assign(customer_id="guest", age=np.arange(400.0))
    table = pd.concat([orders(), guests], ignore_index=True)
    plan = make_plan(prepare(table, "label").dataset, Request(seed=seed))
    assert "guest" not in set(table.customer_id[plan.test])
    assert len(plan.test) == pytest.approx(0.3 * 900, abs=6)


def test_a_class_in_a_single_period_of_training_breaks_no_fold():
    table = daily(np.isin(np.arange(600), [5, 6, 7, 580, 590]))
    dataset = prepare(table, "sales", split_by="day").dataset
    [rivals] = fit_rivals(dataset.with_columns(["day", "noise"]), 0.3, 0)
    assert all(rival.accuracy > 0.95 for rival in rivals.models)
    with pytest.raises(DataError, match="hold out by something other than “day”"):
        Parts.of(dataset, Settings())


def test_a_copy_under_another_id_stays_with_its_original():
    table = pd.concat([orders(), orders().assign(customer_id=lambda t: t.customer_id + "b")])
    plan = make_plan(prepare(table, "label").dataset, Request())
    assert set(table.age.iloc[plan.train]).isdisjoint(table.age.iloc[plan.test])


def test_a_class_that_came_only_lately_is_still_learned():
    table = daily(np.where(np.arange(600) < 590, np.arange(600) % 2, 2))
    train, test = usable_split(prepare(table, "sales", split_by="day").dataset, 0.3, 0)
    assert set(train.target) == {0, 1, 2} and set(test.target) == {0, 1}
