"""Rows that belong together stay together, so that no model scores by remembering them."""

import numpy as np
import pandas as pd
import pytest

from gbt import DataError, compare, read_table
from gbt.data.preparing import prepare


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


AGES = pd.DataFrame({"age": np.arange(900) % 60 + 20}).assign(
    born=lambda t: 2024.5 - t.age,
    income=lambda t: t.age + np.random.default_rng(0).normal(0, 9, 900),
)
WALK = np.random.default_rng(0).normal(size=600).cumsum()


@pytest.mark.slow
def test_a_random_label_for_each_customer_is_scored_at_chance():
    result = compare(orders(), "label")
    assert result.scores.roc_auc.max() < 0.68
    assert "No model" in result.verdict
    assert "Held out whole groups of “customer_id”" in " ".join(result.notes)
    assert compare(orders(), "label", split_by=False).scores.roc_auc.max() > 0.95


@pytest.mark.slow
def test_a_random_walk_is_scored_on_its_future():
    table = daily(WALK)
    result = compare(table, "sales")
    assert table.day.iloc[result.train_rows].max() < table.day.iloc[result.test_rows].min()
    assert len(result.test_rows) == 180
    assert result.scores.r2.max() < 0.3
    assert result.verdict.startswith("No model")
    assert compare(table, "sales", split_by=False).scores.r2.max() > 0.8


@pytest.mark.parametrize(
    ("table", "target", "split_by"),
    [
        (orders("Patient"), "label", "Patient"),
        (orders("subjectNo", customers=30), "label", "subjectNo"),
        (orders("device_id", customers=60), "label", "device_id"),
        (orders("USUBJID", customers=15), "label", "USUBJID"),
        (orders("customerid"), "label", "customerid"),
        (pd.concat([orders("shop_id", customers=30)] * 9), "label", False),
        (daily(WALK[:48]).loc[np.arange(48).repeat(10)], "sales", "day"),
        (
            orders("subject", 12).replace({f"C{i}": "abcdefghijkl"[i] for i in range(12)}),
            "label",
            False,
        ),
        (orders("farm"), "label", "farm"),
        (orders("farm").assign(farm=lambda t: t.farm.str[1:].astype(int)), "label", "farm"),
        (orders("farm").drop(columns=["age", "income"]), "label", False),
        (orders("farm"), "basket", False),
        (orders(), "basket", "customer_id"),
        (
            orders().assign(order_id=lambda t: t.customer_id + (t.basket > 0.5).astype(str)),
            "label",
            "customer_id",
        ),
        (AGES, "income", False),
        (daily(WALK).sort_index(), "noise", "day"),
        (daily(WALK).sort_index(ascending=False), "noise", "day"),
        (daily(WALK).sort_index().assign(day=np.arange(600) // 20 + 1990), "noise", "day"),
        (daily(WALK), "noise", False),
        (daily(np.arange(600) + np.random.default_rng(0).normal(0, 90, 600)), "sales", False),
        (daily(np.arange(600) > 400), "sales", False),
    ],
)
def test_rows_are_grouped_only_where_they_are_alike(table, target, split_by):
    prepared = prepare(table, target)
    assert prepared.schema.split_by == (split_by or None)
    assert (split_by in prepared.dataset.features) == (split_by == "day")
    said = {split_by: prepared.schema[split_by].role} if split_by else {}
    assert prepare(table, target, types=said).dataset == prepared.dataset


@pytest.mark.parametrize(
    ("column", "words"), [("label", "is the target"), ("few", "only 3 groups")]
)
def test_a_useless_split_is_refused(column, words):
    with pytest.raises(DataError, match=words):
        prepare(orders().assign(few=np.arange(900) % 3), "label", split_by=column)


def test_blanks_do_not_count_as_groups():
    few = pd.Series(np.arange(900) % 3).mask(np.arange(900) % 20 == 0)
    with pytest.raises(DataError, match="only 3 groups"):
        prepare(orders().assign(few=few), "label", split_by="few")


def test_random_rows_are_given_when_asked_for_and_doubted():
    prepared = prepare(orders(), "label", split_by=False)
    assert prepared.dataset.groups is None
    assert [note.column for note in prepared.records if note.kind == "random split"] == [
        "customer_id"
    ]


@pytest.mark.parametrize("choice", [{"types": {"day": "unused"}}, {"columns": ["noise"]}])
def test_a_time_that_is_not_learned_from_still_splits(choice):
    dataset = prepare(daily(WALK), "sales", **choice).dataset
    assert (list(dataset.features), dataset.groups.column) == (["noise"], "day")


@pytest.mark.slow
def test_bike_sharing_is_scored_on_its_future(shared_data):
    table = read_table(shared_data / "more" / "bike_sharing.csv")
    found = compare(table)
    assert found.train_rows.max() < found.test_rows.min()
    assert 0.7 < found.scores.r2["Gradient boosting"] < 0.92  # A random split gives 0.95.
