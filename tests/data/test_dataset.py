from dataclasses import replace

from gbt.data.generators import generate


def test_large_tables_that_differ_in_one_cell_are_different():
    data = generate("circle", 200_000)
    changed = data.features.copy()
    changed.iloc[123_457, 1] += 1e-9
    assert replace(data, features=data.features.copy()) == data
    assert replace(data, features=changed) != data
