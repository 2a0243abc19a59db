"""Models that release 9f498cc stored with `pickle.dump`, beside the answers that it gave."""

import json
import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from gbt.booster import estimators

FOLDER = Path(__file__).parent / "pickles"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def stored(name):
    X = EXPECTED[name]["X"]
    model = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    return model, pd.DataFrame(X) if isinstance(X, dict) else np.array(X), EXPECTED[name]


def close(found, expected):
    if np.asarray(expected).dtype.kind == "U":
        return list(found) == expected
    return np.allclose(found, expected, rtol=1e-12, atol=0)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_gives_the_same_answers(name):
    model, X, expected = stored(name)
    for method, answer in expected["methods"].items():
        assert close(getattr(model, method)(X), answer), method
        if method != "apply":
            assert close(list(getattr(model, f"staged_{method}")(X))[-1], answer), method
    for attribute, value in expected["attributes"].items():
        assert close(getattr(model, attribute), value), attribute
    assert close(model.staged_loss(X, expected["y"]), expected["staged_loss"])
    assert close(model.at_stage(2).predict(X), expected["second_stage"])
    assert_allclose(model.trees_[0].rectangles()[1], expected["upper"])
    assert repr(model) == repr(clone(model)) == expected["repr"]


def test_stored_categories_keep_their_sides():
    model, _, _ = stored("categories")
    names, node = model.categories_[2], model.trees_.nodes["is_categorical"].argmax()
    left = {names[c] for c in model.trees_.left_categories(node) if c < len(names)}
    assert left in ({"red", "pink"}, {"green", "blue"})


def test_a_stored_model_takes_the_default_of_a_later_parameter(monkeypatch):
    @dataclass(repr=False, eq=False, kw_only=True)
    class BoostingRegressor(estimators.BoostingRegressor):
        later: int = 7

    monkeypatch.setattr(estimators, "BoostingRegressor", BoostingRegressor)
    model, X, expected = stored("regressor")
    assert clone(model).get_params()["later"] == 7
    assert repr(model) == expected["repr"]
    assert close(model.predict(X), expected["methods"]["predict"])
