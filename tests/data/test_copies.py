import numpy as np
import pandas as pd
import pytest

from gbt.data.dataset import Dataset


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
    groups = table(rng.normal(size=(200, n_columns))).with_rows(originals).copies
    assert kept_together(groups, originals)
    assert len(set(groups)) == 200


def test_copies_in_a_table_of_many_categorical_columns_share_a_group():
    rng = np.random.default_rng(0)
    originals = rng.integers(0, 300, 900)
    dataset = table(rng.integers(0, 3, (300, 12)), category=True).with_rows(originals)
    assert kept_together(dataset.copies, originals)


def test_copies_with_missing_values_or_a_signed_zero_share_a_group():
    values = np.random.default_rng(0).normal(size=(40, 2))
    values[:4] = [[np.nan, 0.5], [np.nan, 0.5], [0.0, 0.7], [-0.0, 0.7]]
    groups = table(values).copies
    assert groups[0] == groups[1] != groups[2] == groups[3]


@pytest.mark.parametrize("category", [True, False])
def test_rows_that_repeat_by_chance_stay_apart(category):
    codes = np.random.default_rng(0).integers(0, 3, (600, 3))
    assert len(set(table(codes, codes.sum(axis=1) % 2, category).copies)) == 600


def test_columns_that_restate_each_other_do_not_make_repeats_look_like_copies():
    code = np.random.default_rng(0).integers(0, 25, 1000)
    dataset = table(np.column_stack([code, 24 - code, code // 5]), code % 2, category=True)
    assert len(set(dataset.copies)) == 1000


def test_a_crowd_of_equal_measurements_with_differing_targets_stays_apart():
    values = np.random.default_rng(0).normal(size=(1000, 5))
    values[:80] = 0
    assert len(set(table(values).copies)) == 1000


def test_a_small_categorical_table_pasted_three_times_counts_once():
    once = table(np.random.default_rng(0).integers(0, 3, (400, 4)), category=True)
    sizes = np.bincount(once.with_rows(np.tile(np.arange(400), 3)).copies)
    assert len(sizes) == len(set(once.copies))
    assert (sizes % 3 == 0).all()


def test_two_equal_rows_of_a_tiny_table_are_no_crowd():
    originals = np.r_[:14, 0]
    dataset = table(np.random.default_rng(0).normal(size=(14, 2))).with_rows(originals)
    assert dataset.copies.tolist() == originals.tolist()


def test_an_oversampled_rare_row_of_categories_is_a_copy():
    codes = (np.random.default_rng(0).random((1000, 6)) < 0.1).astype(int)
    codes[:30] = 1
    assert len(set(table(codes, codes.min(axis=1), category=True).copies[:30])) == 1
