from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score, roc_auc_score

from gbt import compare, read_table
from gbt.data.dataset import Dataset
from gbt.experiments.comparison.segments import Segments
from gbt.experiments.comparison.weak_spots import Scored

SIZE = 900
EACH_ALONE = np.arange(SIZE)


def columns(rng, size=SIZE):
    rows = pd.DataFrame(rng.normal(size=(size, 4))).add_prefix("x")
    rows["gaps"] = rows.x3.mask(rng.random(size) < 0.1)
    return rows.assign(kind=pd.Categorical(rng.choice(list("abcde"), size)))


def flipped(rng, rows, chance, n_classes=2):
    """A model that knows the rule, on labels that break it with this chance."""
    rule = pd.qcut(rows.x0, n_classes, labels=False).to_numpy()
    target = (rule + (rng.random(len(rows)) < chance)) % n_classes
    sureness = rng.uniform(0.8, 0.9, (len(rows), 1))
    is_rule = rule[:, None] == np.arange(n_classes)
    return target, np.where(is_rule, sureness, (1 - sureness) / (n_classes - 1))


def heavy_errors(rng, rows):
    return rows.x0.to_numpy() + rng.standard_t(2, len(rows)), rows.x0.to_numpy()


EQUALLY_GOOD = {
    "two classes": lambda rng, rows: flipped(rng, rows, 0.1),
    "rare errors": lambda rng, rows: flipped(rng, rows, 0.01),
    "four classes": lambda rng, rows: flipped(rng, rows, 0.2, 4),
    "amounts": heavy_errors,
}


@pytest.mark.parametrize("name", EQUALLY_GOOD)
def test_a_model_that_is_equally_good_everywhere_has_none(name):
    rng = np.random.default_rng(0)
    rows = columns(rng)
    runs = (Scored(*EQUALLY_GOOD[name](rng, rows), EACH_ALONE) for _ in range(80))
    assert sum(bool(scored.weak_spots(rows)) for scored in runs) <= 4


def test_a_few_unlucky_customers_are_no_weak_spot():
    rng, customer, found = np.random.default_rng(0), EACH_ALONE // 20, np.zeros(2)
    for _ in range(40):
        rows, errors = columns(rng, 45).iloc[customer], rng.normal(size=45)[customer]
        errors = errors + rng.normal(0, 0.2, SIZE)
        found += [
            bool(Scored(errors, 0 * errors, g).weak_spots(rows)) for g in (customer, EACH_ALONE)
        ]
    assert found[0] <= 2
    assert found[1] > 30  # As it would be if their rows counted one by one.


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("column", "values", "is_weak"),
    [
        ("kind", "“c”", lambda rows: rows.kind == "c"),
        ("gaps", "missing", lambda rows: rows.gaps.isna()),
        ("x1", " to ", lambda rows: rows.x1 > 0.75),
    ],
)
def test_a_planted_spot_is_found_and_no_other(column, values, is_weak, n_classes):
    rng = np.random.default_rng(1)
    rows = columns(rng)
    target, predicted = flipped(rng, rows, np.where(is_weak(rows), 0.5, 0.05), n_classes)
    spot, *_ = spots = Scored(target, predicted, EACH_ALONE).weak_spots(rows)
    assert values in spot.values
    assert spot.n_rows == pytest.approx(is_weak(rows).sum(), rel=0.2)
    assert spot.here.share.low < 0.5 < spot.here.share.high
    assert spot.column == column
    assert {each.column for each in spots} <= {column, "x0"}  # The rule says where misses lie.


@pytest.mark.slow
def test_fitted_models_have_none_on_shuffled_labels_or_even_noise():
    rng = np.random.default_rng(0)
    rows = columns(rng)
    even = Dataset("even", rows, flipped(rng, rows, 0.15)[0], ("no", "yes"))
    assert compare(even).weak_spots().empty
    shuffled = compare(replace(even, target=rng.permutation(even.target)))
    assert all(shuffled.weak_spots(each.title).empty for each in shuffled.contenders)


@pytest.mark.slow
def test_churners_on_long_contracts_are_missed(shared_data):
    result = compare(read_table(shared_data / "real" / "telco_churn.csv"))
    spots = result.weak_spots().set_index(["column", "kind"])
    spot = spots.loc["Contract", "misses"]
    assert spot["values"] == "“One year” or “Two year”"
    assert spot.rate_low > 0.8 > 0.5 > spot.rate_elsewhere

    contract = result.dataset.features.Contract.iloc[result.test_rows].to_numpy()
    chance, by_contract = result.outcome().predicted[:, 1], result.scores_by("Contract")
    assert spot.cases == result.target[contract != "Month-to-month"].sum()
    for name in set(contract):
        y, p = result.target[contract == name], chance[contract == name]
        assert by_contract.roc_auc[name] == pytest.approx(roc_auc_score(y, p))
        assert by_contract.misses[name] == pytest.approx(1 - recall_score(y, p > 0.5))


VALUES = st.one_of(
    st.lists(st.floats(-1e18, 1e18) | st.none(), min_size=1).map(
        lambda x: pd.Series(x, dtype=float)
    ),
    st.lists(st.integers(0, 40) | st.none(), min_size=1).map(lambda x: pd.Series(x, dtype="Int64")),
    st.lists(st.dates() | st.none(), min_size=1).map(lambda x: pd.Series(x, dtype="M8[s]")),
    st.lists(st.text("ab", max_size=4) | st.none(), min_size=1).map(pd.Series),
)


@given(VALUES)
def test_every_row_is_in_one_segment_with_a_name_of_its_own(column):
    segments = Segments.of(column)
    assert set(segments.codes) == set(range(len(set(segments.names))))
    assert (pd.Series(segments.codes).groupby(column).nunique() == 1).all()
    assert (
        np.array(segments.names)[segments.codes] == "(missing)"
    ).tolist() == column.isna().tolist()


def test_ranges_are_named_by_their_own_ends():
    segments = Segments.of(pd.Series(np.arange(30_000, 30_300)))
    assert segments.names == ["30,000 to 30,099", "30,100 to 30,199", "30,200 to 30,299"]
