import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest

from gbt import DataError
from gbt.ensembles.exchange import load_model
from tests.ensembles.exchange.tables import (
    NUMERIC,
    assert_close,
    assert_same_predictions,
    awkward_rows,
    table,
    target,
)

X = table()
QUICK = {"n_estimators": 8, "min_data_per_group": 3, "cat_smooth": 1, "n_jobs": 1, "verbose": -1}


def fitted(kind, X=X, fit=None, **parameters):
    make = lgb.LGBMRegressor if kind == "amount" else lgb.LGBMClassifier
    return make(**QUICK | parameters).fit(X, target(table(), kind), **fit or {})


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (2, {}),
        (2, {"use_missing": False}),
        (2, {"boosting_type": "dart", "skip_drop": 0}),
        (2, {"objective": "cross_entropy"}),
        (5, {}),
        ("amount", {"num_leaves": 300, "min_child_samples": 1}),
        ("amount", {"min_split_gain": 1e9}),
        *[("amount", {"objective": name}) for name in ["l1", "huber", "fair", "quantile", "mape"]],
        *[("amount", {"objective": name}) for name in ["poisson", "gamma", "tweedie"]],
    ],
    ids=str,
)
def test_predictions_and_contributions_are_lightgbms(kind, parameters, tmp_path):
    estimator = fitted(kind, **parameters)
    estimator.booster_.save_model(path := tmp_path / "model.txt")
    rows = awkward_rows(load_model(estimator), X)
    for source in estimator, path, path.read_bytes().replace(b"\n", b"\r\n"):
        model = load_model(source)
        assert_same_predictions(model, estimator, rows)
    ours = model.contributions(rows).reshape(len(rows), -1)
    assert_close(ours, estimator.predict(rows, pred_contrib=True))


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (2, {"sigmoid": 2.5}),
        (3, {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
        ("amount", {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
        ("amount", {}),
    ],
    ids=str,
)
def test_stages_are_lightgbms(kind, parameters):
    estimator = fitted(kind, **parameters)
    model = load_model(estimator)
    assert_same_predictions(model, estimator, X)
    early = model.at_stage(3)
    ours = early.predict(X) if kind == "amount" else early.predict_proba(X)
    theirs = estimator.booster_.predict(X, num_iteration=3)
    assert_close(ours[:, 1] if kind == 2 else ours, theirs)


def test_stage_0_is_the_mean_that_lightgbm_keeps_in_its_first_tree():
    start = load_model(fitted("amount", X[NUMERIC])).at_stage(0)
    assert_close(start.predict(X), target(X, "amount").mean())


def test_a_model_stops_at_its_best_round_and_keeps_its_labels():
    later, labels = table(200, seed=5), np.array([-1, 7])
    estimator = lgb.LGBMClassifier(**QUICK | {"n_estimators": 100, "learning_rate": 1})
    stop = {"eval_X": later, "eval_y": target(later, 2)}
    estimator.fit(X, labels[target(X, 2)], **stop, callbacks=[lgb.early_stopping(5, verbose=False)])
    model = load_model(estimator)
    assert model.n_stages == estimator.best_iteration_ < 50
    assert_same_predictions(model, estimator, later)


def test_a_tree_that_is_one_long_branch():
    x = np.arange(60.0)[:, None]
    parameters = {"num_leaves": 60, "min_child_samples": 1, "min_data_in_bin": 1, "n_estimators": 1}
    estimator = lgb.LGBMRegressor(**QUICK | parameters, boost_from_average=False)
    model = load_model(estimator.fit(x, (-3.0) ** x[:, 0] / 1e20))
    assert model.ensemble.trees.nodes["depth"].max() > 32
    assert_close(model.predict(x), estimator.booster_.predict(x))


def test_unseen_categories_and_more_than_a_split_can_hold():
    many = table(n_towns=400)
    estimator = fitted(2, many, min_data_in_bin=1, min_child_samples=2)
    rows = table(seed=4, n_towns=500)
    assert_same_predictions(load_model(estimator), estimator, rows)


def test_ordered_categories_are_found_among_the_numbers():
    ordered = X.assign(colour=X["colour"].cat.as_ordered())
    model = load_model(estimator := fitted(2, ordered))
    assert model.categories[1].tolist() == list("rgb")
    nodes = model.ensemble.trees.nodes
    assert set(nodes["is_categorical"][nodes["feature"] == 1]) == {True}
    assert_same_predictions(model, estimator, awkward_rows(model, ordered))


def test_categories_that_are_whole_numbers():
    codes = np.column_stack([X["income"], 1000 * X["town"].cat.codes.replace(-1, np.nan)])
    model = load_model(estimator := fitted(2, codes, fit={"categorical_feature": [1]}))
    codes[:50, 1] = 7
    assert model.names is None and model.ensemble.trees.nodes["is_categorical"].any()
    assert_close(model.predict_proba(codes)[:, 1], estimator.booster_.predict(codes))


def lookalikes():
    grade = pd.Categorical.from_codes(np.arange(len(X)) % 3, list("abc"), ordered=True)
    return pd.DataFrame({"count": np.arange(len(X)) // 200, "grade": grade})


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: lgb.LGBMRanker(**QUICK).fit(X, target(X, 2), group=[600]), "ranking"),
        (lambda: fitted("amount", X[NUMERIC], linear_tree=True), "linear leaves"),
        (lambda: fitted("amount", zero_as_missing=True), "zero_as_missing"),
        (lambda: fitted("amount", reg_sqrt=True), "reg_sqrt"),
        (lambda: fitted(3, objective="multiclassova"), "multiclassova"),
        (lambda: fitted("amount", objective=lambda y, p: (p - y, np.ones(len(y)))), "custom"),
        (lambda: fitted(2, lookalikes()), "which column each list"),
        (lgb.LGBMClassifier, "not been fitted"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(make, words):
    with pytest.raises(DataError, match=words):
        load_model(make())
