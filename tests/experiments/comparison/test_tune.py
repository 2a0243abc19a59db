import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss

from gbt import BoostingClassifier, BoostingRegressor, compare, tune
from gbt.data.preparing import prepare
from gbt.experiments.comparison.plan import capped_split
from gbt.experiments.comparison.steps import tune_booster
from gbt.experiments.progress import last_result
from gbt.experiments.settings import Settings


def customers(rows=300):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(40, 10, rows), "plan": rng.choice(list("abcd"), rows)})
    score = (X.age - 40) / 10 + (X.plan == "b") + rng.logistic(size=rows) / 2
    X.loc[::9, "age"] = np.nan
    return X, score


@pytest.mark.parametrize("edges", [None, [0], [-0.5, 1]])
@pytest.mark.slow
def test_tune_compare_tuning_and_settings_give_the_same_booster(edges):
    X, score = customers()
    y = (
        pd.Series(np.array(["stays", "leaves", "pauses"])[np.digitize(score, edges)])
        if edges
        else score
    )
    dataset = prepare(X.assign(y=y), "y").dataset
    found = compare(dataset, random_state=3)
    chosen = found.parameters["Gradient boosting"]
    split = capped_split(dataset, found.request)
    assert last_result(tune_booster(split)).parameters == chosen

    train = X.iloc[found.train_rows]
    model = tune(train, y.iloc[found.train_rows], random_state=3)
    assert chosen.items() <= model.get_params().items()
    again = Settings(seed=3).with_parameters(chosen).booster(dataset)
    again.fit(split.train.features, split.train.target)
    method = "predict_proba" if edges else "predict"
    [outcome] = [outcome for outcome in found.outcomes if outcome.name == "boosting"]
    assert_allclose(getattr(again, method)(split.test.features), outcome.predicted, atol=1e-5)
    ours = getattr(model, method)(X.iloc[found.test_rows])
    ours = ours[:, [list(model.classes_).index(c) for c in dataset.classes]] if edges else ours
    assert_allclose(ours, outcome.predicted, atol=1e-5)


@pytest.mark.slow
def test_it_beats_scikit_learns_default_booster():
    X, y = load_breast_cancer(return_X_y=True)
    ours, theirs = tune(X[::2], y[::2]), HistGradientBoostingClassifier().fit(X[::2], y[::2])
    assert type(ours) is BoostingClassifier
    losses = [log_loss(y[1::2], model.predict_proba(X[1::2])) for model in (ours, theirs)]
    assert losses[0] < losses[1]

    X, y = make_friedman1(2500, noise=1, random_state=0)
    ours, theirs = tune(X[:500], y[:500]), HistGradientBoostingRegressor().fit(X[:500], y[:500])
    assert type(ours) is BoostingRegressor
    assert ours.score(X[500:], y[500:]) > theirs.score(X[500:], y[500:])
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(X), ours.predict(X))


def test_the_task_is_guessed_unless_it_is_given():
    X, score = customers(100)
    stars = np.digitize(score, [-1, 0, 1]).tolist()
    assert tune(X, stars).classes_.tolist() == [0, 1, 2, 3]
    assert type(tune(X, stars, task="regression")) is BoostingRegressor


def test_groups_keep_the_search_from_rewarding_memory():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(60), 8)
    X = rng.normal(size=(60, 3))[person] + rng.normal(0, 0.01, (480, 3))
    y, strangers = rng.normal(size=60)[person], rng.normal(size=(500, 3))
    assert tune(X, y, groups=person).predict(strangers).std() < tune(X, y).predict(strangers).std()


@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        ([0, 1] * 9, {}, "20 rows, but y has 18"),
        ([1.0] * 20, {}, "single value"),
        ([0, 1, 0, None] * 5, {}, "missing values"),
        ([0.5, 1.5, 2.5, np.inf] * 5, {}, "infinity"),
        (["a", "b"] * 10, {"task": "regression"}, "needs numbers"),
        ([0, 1] * 10, {"task": "ranking"}, "task must be"),
        ([0, 1] * 10, {"groups": [1, 2]}, "groups has 2"),
        ([0, 1] * 10, {"groups": [1] * 20}, "too few different rows"),
    ],
)
def test_bad_input_is_named(y, options, words):
    with pytest.raises(ValueError, match=words):
        tune(np.arange(40.0).reshape(20, 2), y, **options)
