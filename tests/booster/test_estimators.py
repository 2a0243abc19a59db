"""The estimators as users meet them."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gbt.booster import BoostingClassifier, BoostingRegressor, cores
from gbt.data.generators import generate

both_algorithms = pytest.mark.parametrize("algorithm", ["histogram", "exact"])
LEAST_SQUARES_FAILS = {
    "check_class_weight_classifiers": "Light rows get leaves of their own. With the same weights, "
    "GradientBoostingClassifier fails too."
}
CIRCLE = generate("circle", 2000)
X, y = CIRCLE.features, CIRCLE.target


@parametrize_with_checks(
    [
        kind(algorithm=a)
        for kind in (BoostingClassifier, BoostingRegressor)
        for a in ("histogram", "exact")
    ],
    expected_failed_checks=lambda model: LEAST_SQUARES_FAILS if model.algorithm == "exact" else {},
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_works_in_scikit_learns_tools():
    noise = np.random.default_rng(0).random(len(y))
    table = X.assign(noise=noise)
    pipeline = make_pipeline(StandardScaler(), BoostingClassifier(30))
    search = GridSearchCV(
        pipeline, {"boostingclassifier__learning_rate": [1e-4, 0.1]}, scoring="neg_log_loss"
    )
    model = pickle.loads(pickle.dumps(search.fit(table, y).best_estimator_))
    assert model[-1].learning_rate == 0.1
    importance = permutation_importance(model, table, y, scoring="roc_auc", random_state=0)
    assert importance.importances_mean.argmin() == model[-1].feature_importances_.argmin() == 2
    curve = partial_dependence(model, table, ["x1"], grid_resolution=9)["average"][0]
    assert 3 <= curve.argmax() <= 5


@both_algorithms
@pytest.mark.parametrize(
    "labels",
    [
        ["no", "yes"],
        [False, True],
        [-1.5, 2.5],
        pd.to_datetime(["2020", "2021"]),
        pd.Categorical(["b", "a"]),
    ],
)
def test_defaults_learn_twenty_separable_rows(algorithm, labels):
    rows, labels = np.arange(20.0)[:, None], pd.Series(labels).repeat(10)
    model = BoostingClassifier(algorithm=algorithm).fit(rows, labels)
    assert_array_equal(model.predict(rows), labels.to_numpy())
    assert model.predict_proba(rows).max(axis=1).min() > 0.99


@both_algorithms
@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e100, 0), (1, 1.7e9)])
def test_units_do_not_matter(algorithm, scale, offset):
    rows, labels = np.arange(40.0)[:, None] * scale + offset, np.arange(40) // 7 % 2
    assert BoostingClassifier(algorithm=algorithm).fit(rows, labels).score(rows, labels) == 1
    assert (
        BoostingRegressor(algorithm=algorithm).fit(rows, rows[:, 0]).score(rows, rows[:, 0]) > 0.999
    )


@both_algorithms
@pytest.mark.parametrize("value", [1.0, np.nan])
def test_constant_features_give_the_class_shares(algorithm, value):
    rows = np.full((40, 2), value)
    model = BoostingClassifier(algorithm=algorithm).fit(rows, np.arange(40) < 10)
    assert_allclose(model.predict_proba(rows[:1]), [[0.75, 0.25]])
    assert_array_equal(model.feature_importances_, [0, 0])


@both_algorithms
@pytest.mark.parametrize("name", ["circle", "blobs"])
@pytest.mark.parametrize("subsample", [1.0, 0.8])
def test_rate_one_with_a_thousand_deep_trees_does_not_explode(algorithm, name, subsample):
    train, test = generate(name, 600), generate(name, 600, seed=1)
    model = BoostingClassifier(1000, 1.0, 8, algorithm, subsample=subsample, random_state=0)
    losses = model.fit(train.features, train.target).staged_loss(train.features, train.target)
    assert losses.max() < 1.5 * losses[0]
    assert losses[-1] < 0.02
    assert model.staged_loss(test.features, test.target)[-1] < 6


@both_algorithms
@pytest.mark.parametrize("rate", [0.1, 1.0])
def test_a_class_of_two_rows(algorithm, rate):
    labels = np.where(np.arange(len(y)) < 2, 2, y)
    model = BoostingClassifier(200, rate, algorithm=algorithm).fit(X, labels)
    losses = model.staged_loss(X, labels)
    assert losses[-1] < losses[0] and losses.max() < 1.5 * losses[0]
    assert model.predict_proba(generate("circle", 2000, seed=1).features)[:, 2].mean() < 0.02


@both_algorithms
def test_missing_values_and_categories(algorithm):
    colour = pd.Series(["red", "green", "blue", "pink", None] * 20)
    table = pd.DataFrame({"colour": colour, "size": np.tile([1.0, 2.0, np.nan, 3.0], 25)})
    by_colour = BoostingClassifier(20, 0.5, 1, algorithm).fit(
        table, ~colour.isin(["green", "pink"])
    )
    left = by_colour.categories_[0][[c for c in by_colour.trees_.left_categories(0) if c < 4]]
    assert set(left) == {"green", "pink"}
    new = pd.DataFrame({"colour": pd.Categorical(["unseen", None, "pink", "red"]), "size": 1.0})
    probability = by_colour.predict_proba(new)[:, 1]
    assert probability[0] == probability[1]
    assert_array_equal(probability.round(), [1, 1, 0, 1])
    by_gap = BoostingClassifier(20, 0.5, 1, algorithm).fit(table, table["size"].isna())
    assert_array_equal(by_gap.predict(new.assign(size=[np.nan, -9, 99, 2])), [1, 0, 0, 0])


def test_the_rarest_of_many_categories_count_as_missing():
    table = pd.DataFrame({"code": [f"rare {n}" for n in range(400)] + ["z"] * 100})
    model = BoostingClassifier().fit(table, table["code"] == "z")
    assert len(model.categories_[0]) == 255
    assert model.score(table, table["code"] == "z") == 1


@pytest.mark.parametrize(
    "model",
    [
        BoostingClassifier(20, max_depth=6, max_leaf_nodes=20),
        BoostingRegressor(20, subsample=0.5, random_state=3),
    ],
)
def test_the_thread_count_does_not_change_the_model(model, monkeypatch):
    monkeypatch.setattr(cores, "CELLS_PER_THREAD", 1)
    monkeypatch.setattr(cores, "BIN_COST", 0)
    monkeypatch.setattr(cores, "ROUND_COST", 0)
    monkeypatch.setattr(cores, "START_COST", 0)
    monkeypatch.setattr(cores, "_CORES", 5)
    rng = np.random.default_rng(0)
    table = X.assign(
        kind=rng.choice(list("abcde"), len(y)), gaps=X["x1"].where(y + rng.random(len(y)) > 0.5)
    )
    labels, weights = y + (table["kind"] == "a"), rng.random(len(y))
    one, *others = (
        clone(model).set_params(n_jobs=n).fit(table, labels, weights) for n in (1, 2, 3, 5)
    )
    for other in others:
        assert_array_equal(one.trees_.nodes, other.trees_.nodes)


def test_fits_may_run_in_several_threads_at_once():
    def fit(seed):
        return BoostingClassifier(50, subsample=0.5, random_state=seed).fit(X, y).predict_proba(X)

    with ThreadPoolExecutor(4) as pool:
        first, second, again, _ = pool.map(fit, [0, 1, 0, 1])
    assert_array_equal(first, again)
    assert not np.array_equal(first, second)


@both_algorithms
def test_gradient_leaves_hold_the_mean_residual(algorithm):
    model = BoostingClassifier(1, algorithm=algorithm, leaf_values="gradient").fit(X, y)
    means = pd.Series(y - y.mean()).groupby(model.apply(X)[:, 0]).mean()
    assert_allclose(model.trees_.nodes["value"][means.index], means)


@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_robust_losses_ignore_outliers(loss):
    truth = X["x1"].to_numpy()
    spoiled = truth + 1e6 * (np.arange(len(y)) % 50 == 0)
    model = BoostingRegressor(200, loss=loss, min_samples_leaf=20).fit(X, spoiled)
    assert np.abs(model.predict(X) - truth).mean() < 0.02


def test_chosen_stages_are_those_of_shorter_fits():
    stages = BoostingClassifier(30).fit(X, y).staged_predict_proba(X, [4, 30])
    for count, staged in zip([4, 30], stages, strict=True):
        assert_allclose(staged, BoostingClassifier(count).fit(X, y).predict_proba(X))


def test_early_stopping_keeps_the_best_stage():
    model = BoostingClassifier(5000, 0.3, n_iter_no_change=7, tol=0, random_state=0).fit(X, y)
    assert model.n_estimators_ == len(model.trees_) == model.validation_loss_.argmin() > 0
    assert len(model.validation_loss_) - 1 == model.n_estimators_ + 7
    assert model.trees_.nodes["n_rows"][0] == pytest.approx(0.9 * len(y), abs=1)


def test_a_fit_reports_progress_and_can_be_cancelled():
    seen = []
    model = BoostingClassifier(1000, subsample=0.5, random_state=0)
    model.fit(X, y, monitor=lambda done: seen.append(done) or len(seen) == 3)
    assert seen == sorted(set(seen)) and model.n_estimators_ == seen[2] < 1000
    shorter = clone(model).set_params(n_estimators=seen[2]).fit(X, y)
    assert_array_equal(model.predict_proba(X), shorter.predict_proba(X))


@pytest.mark.parametrize(
    "bad",
    [
        {"n_estimators": 0},
        {"learning_rate": np.nan},
        {"max_depth": 2.5},
        {"algorithm": "fast"},
        {"subsample": 1.1},
        {"max_bins": 256},
        {"loss": "l1"},
        {"n_jobs": 0},
    ],
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        BoostingRegressor(**bad).fit(X, y)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ((X, y[:5]), "2000 rows, but y has 5"),
        ((X, y * 0), "only one class"),
        ((X, np.where(y, "a", None)), "needs a label"),
        ((X, X["x1"]), "continuous"),
        ((X.assign(x2=np.inf), y), "infinity"),
        ((X.assign(day=pd.Timestamp("2020")), y), "'day'"),
        ((X, y, -np.ones(len(y))), "negative"),
    ],
)
def test_bad_data_is_named(data, cause):
    with pytest.raises(ValueError, match=cause):
        BoostingClassifier().fit(*data)


@pytest.mark.slow
def test_the_kernels_are_also_plain_python():
    """Without the compiler every index is checked, and a student can step through the code."""
    script = """
import numpy as np, pandas as pd
from gbt.booster import BoostingClassifier, BoostingRegressor
X = pd.DataFrame({"x": np.r_[np.arange(29.0), np.nan], "kind": list("abc") * 10})
y = np.arange(30) // 8 % 3
for algorithm in ("histogram", "exact"):
    for model in BoostingClassifier(3, 1), BoostingRegressor(3, loss="huber"):
        print(model.set_params(algorithm=algorithm).fit(X, y).staged_loss(X, y).round(8))
X = np.random.default_rng(0).normal(size=(300, 3))
model = BoostingClassifier(2).fit(X, X[:, 0] > X[:, 1], record_loss=True)
print(model.train_loss_.round(8), model.contributions(X[:2]).round(8) + 0.0)
"""
    compiled, plain = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "NUMBA_DISABLE_JIT": off}
        )
        for off in "01"
    )
    assert compiled == plain


def test_more_classes_than_a_label_can_hold_are_refused():
    with pytest.raises(ValueError, match="70,000 classes; the most is 65,536"):
        BoostingClassifier().fit(np.zeros((70_000, 1)), np.arange(70_000))


def test_hundreds_of_classes_keep_their_labels():
    y = np.arange(300).repeat(2)
    X = np.c_[y // 20, y % 20]
    assert_array_equal(BoostingClassifier(2, max_depth=4).fit(X, y).predict(X), y)


def postcode_table(effect, rows=6000):
    """The score has a known best loss, since the noise is added here."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=rows), "code": rng.integers(0, 120, rows)})
    score = X["x"] + effect * rng.normal(size=120)[X["code"]]
    return X.astype({"code": "category"}), score.to_numpy(), rng


@pytest.mark.parametrize("algorithm", ["histogram", "exact"])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize(("effect", "allowed"), [(0, 1.04), (1, 1.25)])
def test_many_categories_are_used_only_if_they_mean_something(effect, allowed, unit, algorithm):
    X, score, rng = postcode_table(effect)
    y = unit * (score + rng.normal(size=len(X)))
    model = BoostingRegressor(60, max_depth=2, algorithm=algorithm).fit(X[:2000], y[:2000])
    floor = np.mean((y - unit * score)[2000:] ** 2)
    assert np.mean((model.predict(X[2000:]) - y[2000:]) ** 2) < allowed * floor


def test_meaningless_categories_do_not_spoil_probabilities():
    X, score, rng = postcode_table(0)
    y = score + rng.logistic(size=len(X)) > 0
    losses = BoostingClassifier(max_depth=2).fit(X[:2000], y[:2000]).staged_loss(X[2000:], y[2000:])
    floor = np.log1p(np.exp(np.where(y, -score, score)))[2000:].mean()
    assert losses.min() < 1.015 * floor


@pytest.mark.slow
def test_warming_up_compiles_every_entry_point():
    script = """
import importlib, pkgutil, gbt.booster
gbt.booster.warm_up()
for found in pkgutil.walk_packages(gbt.booster.__path__, "gbt.booster."):
    for name, kernel in vars(importlib.import_module(found.name)).items():
        if getattr(kernel, "targetoptions", {}).get("no_cpython_wrapper") is False:
            print(name, len(kernel.signatures))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    counts = dict(map(str.split, output.splitlines()))
    assert "boost" in counts
    assert counts == dict.fromkeys(counts, "1")
