from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.split import split


def test_large_tables_that_differ_in_one_cell_are_different():
    data = generate("circle", 200_000)
    changed = data.features.copy()
    changed.iloc[123_457, 1] += 1e-9
    assert replace(data, features=data.features.copy()) == data
    assert replace(data, features=changed) != data


@given(st.lists(st.integers(1, 60), min_size=2, max_size=5), st.floats(0.1, 0.8), st.integers(0, 9))
def test_a_split_parts_the_rows_in_proportion_and_trains_on_every_class(counts, share, seed):
    target = np.repeat(np.arange(len(counts)), counts)
    rows = pd.DataFrame({"row": np.arange(len(target), dtype=float)})
    train, test = split(Dataset("rows", rows, target, tuple("abcde"[: len(counts)])), share, seed)
    assert sorted([*train.features["row"], *test.features["row"]]) == list(range(len(target)))
    assert set(train.target) == set(target)
    in_test = np.bincount(test.target, minlength=len(counts))
    assert (
        abs(in_test - share * np.array(counts)) <= 1 + 0.1 * np.array(counts) + len(counts)
    ).all()


def test_a_split_has_exactly_the_share_asked_for():
    assert [len(part) for part in split(generate("circle", 10_000), 0.3, 0)] == [7000, 3000]
