"""No model may learn from a row's copy, its group or its future."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

from gbt import BoostingClassifier, DataError
from gbt.data.dataset import Dataset, Groups
from gbt.data.generators import generate
from gbt.data.split import Split, left_out_note

SEEDS, SHARES = st.integers(0, 99), st.sampled_from([0.1, 0.3, 0.5, 0.8])


def table(target, records=None, groups=None, periods=None):
    """Rows with the same number in `records` are copies. Whole numbers in `target` are classes."""
    target = np.asarray(target)
    records = np.arange(len(target)) if records is None else records
    values = np.random.default_rng(0).random((len(target), 2))[records]
    classes = tuple(map(str, range(target.max() + 1))) if target.dtype.kind == "i" else ()
    dataset = Dataset("table", pd.DataFrame(values, columns=["a", "b"]), target, classes)
    if groups is not None:
        return replace(dataset, groups=Groups("shop", groups, False))
    return dataset if periods is None else replace(dataset, groups=Groups("day", periods, True))


def every_fold(split):
    return [(split.train_rows, split.test_rows), split.validation(0.2), *split.tuning_folds()]


@pytest.mark.parametrize(
    ("name", "size", "share", "seed", "rows"),
    [
        ("circle", 30, 0.3, 0, [1, 5, 9, 14, 15, 17, 22, 24, 27]),
        ("blobs", 31, 0.25, 7, [1, 2, 5, 9, 11, 21, 27, 30]),
    ],
)
def test_saved_links_keep_their_test_rows(name, size, share, seed, rows):
    assert Split.of(generate(name, size), share, seed).test_rows.tolist() == rows


@given(st.lists(st.integers(1, 60), min_size=2, max_size=5), SHARES, SEEDS)
def test_separate_rows_are_split_in_proportion_and_every_class_trains(counts, share, seed):
    assume(max(counts) > 1)
    target = np.repeat(np.arange(len(counts)), counts)
    split = Split.of(table(target), share, seed)
    assert sorted([*split.train_rows, *split.test_rows]) == list(range(len(target)))
    assert len(split.test_rows) == np.clip(round(share * len(target)), 1, len(target) - len(counts))
    assert set(split.train.target) == set(target)
    in_test = np.bincount(split.test.target, minlength=len(counts))
    assert (abs(in_test - share * np.array(counts)) <= 0.1 * np.array(counts) + len(counts)).all()


@given(SEEDS, SHARES, st.integers(2, 6), st.sampled_from(["records", "groups"]))
def test_no_record_is_divided_and_every_class_is_always_fitted(seed, share, n_classes, kind):
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(150), rng.integers(1, 6, 150)))
    labels = rng.integers(0, n_classes, len(who))
    dataset = table(labels[who] if seed % 2 else labels, **{kind: who})
    split = Split.of(dataset, share, seed)
    assert len(split.test_rows) == pytest.approx(share * len(who), abs=3)
    for fitted, unseen in every_fold(split):
        assert len(unseen) and set(who[fitted]).isdisjoint(who[unseen])
        assert set(fitted) <= set(split.train_rows)
        assert set(dataset.target[unseen]) <= set(dataset.target[fitted])
    assert set(split.train.target) == set(dataset.target)


@given(SEEDS, SHARES, st.sampled_from([0, 2, 5]))
def test_in_time_every_fit_is_on_the_past(seed, share, n_classes):
    rng = np.random.default_rng(seed)
    days = rng.integers(0, 50, 600)
    target = rng.integers(0, n_classes, 600) if n_classes else rng.random(600)
    whole = Split.of(table(target, periods=days), share, seed)
    for split in (whole, whole.sampled(400)):
        when = days[split.dataset.features.index]
        assert all(when[fitted].max() < when[unseen].min() for fitted, unseen in every_fold(split))


def test_folds_in_time_are_scikit_learns():
    split = Split.of(table(np.arange(100.0), periods=np.arange(100)), 0.4, 0)
    theirs = list(TimeSeriesSplit().split(np.arange(60)))[::-1]
    np.testing.assert_equal(split.tuning_folds(), theirs)


def test_a_class_that_came_only_lately_is_not_learned_from_the_future():
    days = np.arange(600)
    split = Split.of(table(np.where(days < 590, days % 2, 2), periods=days // 12), 0.3, 0)
    assert split.train_rows.tolist() == list(range(420))
    assert split.test_rows.tolist() == list(range(420, 590))
    assert "10 rows" in left_out_note(split)[0]


def test_a_fold_in_time_that_would_fit_one_class_is_passed_over():
    target = np.isin(np.arange(600), [150, 160, 300, 580]).astype(int)
    folds = Split.of(table(target, periods=np.arange(600) // 10), 0.3, 0).tuning_folds()
    assert [len(fitted) for fitted, _ in folds] == [350, 280, 210]


@pytest.mark.parametrize("kind", ["groups", "periods"])
def test_a_copy_under_another_id_or_date_is_not_trained_on(kind):
    records = np.r_[:600, :200]
    split = Split.of(table(records % 2, records, **{kind: np.arange(800) // 10}), 0.3, 0)
    assert len(split.test_rows) == 240 and split.n_left_out == 560 - len(split.train_rows) > 0
    assert all(set(records[a]).isdisjoint(records[b]) for a, b in every_fold(split))


@pytest.mark.parametrize("seed", range(4))
def test_a_giant_group_is_trained_on_and_the_share_counts_rows(seed):
    shops = np.r_[np.zeros(400, int), np.arange(900) // 6 + 1]
    split = Split.of(table(shops % 2, groups=shops), 0.3, seed)
    assert len(split.test_rows) == 390
    assert all(shops[unseen].all() for _, unseen in every_fold(split))


def test_three_groups_and_a_few_blanks_are_refused():
    shops = np.r_[np.arange(855) % 3, 3:48]
    with pytest.raises(DataError, match=r"share of 30%.*something other than “shop”"):
        Split.of(table(np.arange(900) % 2, groups=shops), 0.3, 0)


@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 0, 1], [0] * 30 + [1]])
def test_too_little_data_to_tune_on_is_refused(labels):
    with pytest.raises(DataError, match=r"Add (more )?rows"):
        Split.of(table(labels), 0.3, 0).tuning_folds()


@given(SEEDS, st.integers(100, 900))
def test_fewer_rows_stay_on_their_sides(seed, size):
    whole = Split.of(table(np.arange(1000) % 3), 0.3, seed)
    sample = whole.sampled(size)
    assert (len(sample.dataset), len(sample.test_rows)) == (size, round(0.3 * size))
    assert set(sample.train.features.index) <= set(whole.train_rows)
    assert set(sample.test.features.index) <= set(whole.test_rows)


def test_a_subsample_keeps_the_class_mix_and_the_rare_classes():
    dataset = table(np.repeat([0, 1, 2], [7500, 2500, 2]))
    rows = Split.of(dataset, 0.3, 0).sample(np.arange(len(dataset)), 402)
    assert np.bincount(dataset.target[rows]).tolist() == [300, 100, 2]


def test_the_boosters_own_validation_rows_have_no_copy_in_training():
    records = np.tile(np.arange(300), 4)
    noise = table(np.random.default_rng(1).integers(0, 2, 300)[records], records)
    model = BoostingClassifier(300, max_depth=6, n_iter_no_change=10, random_state=0)
    assert model.fit(noise.features, noise.target).validation_loss_.min() > 0.6


def test_the_booster_does_not_take_a_common_category_for_a_copy():
    codes = np.random.default_rng(0).integers(0, 20, 1000)
    model = BoostingClassifier(50, n_iter_no_change=5, random_state=0)
    model.fit(pd.DataFrame({"kind": pd.Categorical(codes)}), codes % 2)
    assert model.validation_loss_.min() < 0.05


@pytest.mark.parametrize("n_rare", [2, 3])
@pytest.mark.parametrize("share", [0.1, 0.3])
def test_a_rare_class_is_both_fitted_and_scored(n_rare, share):
    target = (np.arange(100) < n_rare).astype(int)
    split = Split.of(
        Dataset("rare", pd.DataFrame({"x": np.arange(100.0)}), target, ("a", "b")), share, 0
    )
    assert set(split.train.target) == set(split.test.target) == {0, 1}
    assert len(split.test_rows) == 100 * share
