import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbt.data.dataset import Dataset
from gbt.data.folds import hold_out, make_folds, record_groups, subsample


def table(columns, target=None, category=False):
    features = pd.DataFrame(columns, dtype=float).add_prefix("x")
    if target is None:
        target = np.random.default_rng(1).integers(0, 2, len(features))
    classes = tuple(map(str, range(max(target) + 1)))
    features = features.astype("category") if category else features
    return Dataset("table", features, np.asarray(target), classes)


def kept_together(groups, originals):
    return pd.Series(groups).groupby(originals).nunique().max() == 1


@pytest.mark.parametrize("n_columns", [1, 2, 10])
@pytest.mark.parametrize("most_copies", [2, 60])
def test_copies_of_measurements_share_a_group(n_columns, most_copies):
    rng = np.random.default_rng(0)
    originals = np.repeat(np.arange(200), rng.integers(1, most_copies + 1, 200))
    groups = record_groups(table(rng.normal(size=(200, n_columns))).with_rows(originals))
    assert kept_together(groups, originals)
    assert len(set(groups)) == 200


def test_copies_in_a_table_of_many_categorical_columns_share_a_group():
    rng = np.random.default_rng(0)
    originals = rng.integers(0, 300, 900)
    dataset = table(rng.integers(0, 3, (300, 12)), category=True).with_rows(originals)
    assert kept_together(record_groups(dataset), originals)


def test_copies_with_missing_values_or_a_signed_zero_share_a_group():
    values = np.random.default_rng(0).normal(size=(40, 2))
    values[:4] = [[np.nan, 0.5], [np.nan, 0.5], [0.0, 0.7], [-0.0, 0.7]]
    groups = record_groups(table(values))
    assert groups[0] == groups[1] != groups[2] == groups[3]


@pytest.mark.parametrize("category", [True, False])
def test_rows_that_repeat_by_chance_stay_apart(category):
    codes = np.random.default_rng(0).integers(0, 3, (600, 3))
    assert len(set(record_groups(table(codes, codes.sum(axis=1) % 2, category)))) == 600


def test_columns_that_restate_each_other_do_not_make_repeats_look_like_copies():
    code = np.random.default_rng(0).integers(0, 25, 1000)
    dataset = table(np.column_stack([code, 24 - code, code // 5]), code % 2, category=True)
    assert len(set(record_groups(dataset))) == 1000


def test_a_crowd_of_equal_measurements_with_differing_targets_stays_apart():
    values = np.random.default_rng(0).normal(size=(1000, 5))
    values[:80] = 0
    assert len(set(record_groups(table(values)))) == 1000


def test_a_small_categorical_table_pasted_three_times_counts_once():
    once = table(np.random.default_rng(0).integers(0, 3, (400, 4)), category=True)
    sizes = np.bincount(record_groups(once.with_rows(np.tile(np.arange(400), 3))))
    assert len(sizes) == len(set(record_groups(once)))
    assert (sizes % 3 == 0).all()


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(1, 3)), min_size=2, max_size=40),
    st.sampled_from([0.1, 0.3, 0.8]),
)
def test_no_group_straddles_a_split_and_every_class_is_always_fitted(records, share):
    labels, copies = np.array(records).T
    groups = np.repeat(np.arange(len(records)), copies)
    dataset = table(groups[:, None], labels[groups])
    train, test = hold_out(dataset, groups, share, seed=0)
    assert sorted([*train, *test]) == list(range(len(dataset)))
    assert set(dataset.target[test]) == set(np.flatnonzero(np.bincount(labels) > 1))
    for fitted, unseen in [(train, test), *make_folds(dataset, groups, train, 5, seed=0)]:
        assert set(fitted) <= set(train)
        assert not set(groups[fitted]) & set(groups[unseen])
        assert set(dataset.target[fitted]) == set(labels)


def test_a_subsample_keeps_the_class_mix_and_the_rare_classes():
    dataset = table(np.zeros((10_002, 1)), np.repeat([0, 1, 2], [7500, 2500, 2]))
    rows = subsample(dataset, np.arange(len(dataset)), 402, seed=0)
    assert np.bincount(dataset.target[rows]).tolist() == [300, 100, 2]
