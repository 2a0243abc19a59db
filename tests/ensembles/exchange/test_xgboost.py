from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb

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

X, STORED = table(), Path(__file__).parent / "stored"


def fitted(kind, X=X, **parameters):
    make = xgb.XGBRegressor if kind == "amount" else xgb.XGBClassifier
    defaults = {"n_estimators": 8, "max_depth": 4, "enable_categorical": True, "n_jobs": 1}
    return make(**defaults | parameters).fit(X, target(table(), kind))


def matrix(rows):
    return xgb.DMatrix(rows, enable_categorical=True, nthread=1)


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (2, {}),
        (2, {"scale_pos_weight": 3, "base_score": 0.2}),
        (2, {"rate_drop": 0.5, "one_drop": 1}),
        (2, {"grow_policy": "lossguide", "max_depth": 0, "max_leaves": 20}),
        (5, {}),
        (3, {"objective": "multi:softmax"}),
        (3, {"num_parallel_tree": 3, "subsample": 0.6}),
        (3, {"multi_strategy": "multi_output_tree"}),
        ("amount", {}),
        ("amount", {"gamma": 1e9}),
        ("amount", {"objective": "reg:absoluteerror"}),
        ("amount", {"objective": "reg:pseudohubererror"}),
        ("amount", {"objective": "reg:squaredlogerror"}),
        ("amount", {"objective": "reg:quantileerror", "quantile_alpha": 0.8}),
        ("amount", {"objective": "count:poisson"}),
        ("amount", {"objective": "reg:gamma"}),
        ("amount", {"objective": "reg:tweedie"}),
    ],
    ids=str,
)
def test_predictions_and_contributions_are_xgboosts(kind, parameters):
    estimator = fitted(kind, **parameters)
    booster = estimator.get_booster()
    rows = awkward_rows(load_model(estimator), X)
    for source in estimator, booster.save_raw("json"), booster.save_raw("ubj"):
        model = load_model(source)
        assert_same_predictions(model, estimator, rows)
    assert_close(model.contributions(rows), booster.predict(matrix(rows), pred_contribs=True))


def test_pruned_trees_leave_their_deleted_nodes_behind():
    estimator = fitted("amount", X[NUMERIC], tree_method="exact", gamma=10, max_depth=6)
    assert b'"num_deleted":"0"' not in estimator.get_booster().save_raw("json")[:9000]
    model = load_model(estimator)
    assert_same_predictions(model, estimator, awkward_rows(model, X[NUMERIC]))


@pytest.mark.parametrize("suffix", [".json", ".ubj"])
def test_a_model_stops_where_the_object_that_saved_it_does(tmp_path, suffix):
    later = table(200, seed=5)
    estimator = xgb.XGBClassifier(
        learning_rate=1, early_stopping_rounds=4, enable_categorical=True, n_jobs=1
    ).fit(X, target(X, 3), eval_set=[(later, target(later, 3))], verbose=False)
    booster = estimator.get_booster()
    assert estimator.best_iteration + 1 < booster.num_boosted_rounds()
    estimator.save_model(path := tmp_path / f"model{suffix}")
    for source in estimator, path:
        assert_same_predictions(load_model(source), estimator, later)
    booster.save_model(path)
    for source in booster, path:
        assert_close(load_model(source).predict_proba(later), booster.predict(matrix(later)))


def test_stages_are_xgboosts_rounds():
    estimator = fitted(3)
    early = estimator.predict_proba(X, iteration_range=(0, 3))
    assert_close(load_model(estimator).at_stage(3).predict_proba(X), early)


def test_a_forest():
    estimator = fitted("amount", X[NUMERIC], n_estimators=1, num_parallel_tree=5, subsample=0.6)
    assert_same_predictions(load_model(estimator), estimator, X[NUMERIC])


def test_categories_without_labels_are_their_codes():
    codes = np.column_stack([X["income"], X["town"].cat.codes.replace(-1, np.nan)])
    model = load_model(estimator := fitted(2, codes, feature_types=["q", "c"]))
    codes[:50, 1] = 200
    assert model.names is None
    assert_same_predictions(model, estimator, codes)


def test_a_column_may_be_called_cats():
    renamed = X.rename(columns={"town": "cats", "colour": '"cats":{'})
    estimator = fitted(2, renamed)
    estimator.get_booster().set_attr(cats="{}")
    for kind in "json", "ubj":
        model = load_model(estimator.get_booster().save_raw(kind))
        assert_same_predictions(model, estimator, renamed)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.uint32, np.int64])
def test_labels_that_are_large_whole_numbers(kind):
    labels = pd.Index([1, 2, np.iinfo(kind).max], kind)
    rows = X.assign(floor=X["floor"].cat.rename_categories(labels))
    estimator = fitted(2, rows)
    assert load_model(estimator).categories[-1].tolist() == labels.tolist()
    assert_same_predictions(load_model(estimator), estimator, rows)


def test_files_of_older_versions_give_what_those_versions_predicted():
    dart, rows = (
        load_model(STORED / "xgboost_1.7_dart.json"),
        [[0, 1], [0, 2], [np.nan] * 2, [2, 4]],
    )
    assert_close(dart.predict_proba(rows)[:, 1], [0.6061869, 0.306376, 0.7623023, 0.6733206])
    labelled = load_model(STORED / "xgboost_3.1.ubj")
    assert_close(labelled.predict(pd.DataFrame({"c": ["e", "cd"]})), [1.5641676, 1.0595546])
    with pytest.raises(DataError, match="not ASCII"):
        load_model(STORED / "xgboost_3.1_accents.ubj")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: xgb.XGBRanker(n_estimators=1).fit(X[NUMERIC], target(X, 2), group=[600]), "rank"),
        (lambda: xgb.XGBRegressor(booster="gblinear").fit(X[NUMERIC], target(X, 2)), "linear"),
        (lambda: xgb.XGBRegressor(n_estimators=1).fit(np.eye(2), np.eye(2)), "several targets"),
        (lambda: fitted(2, objective="binary:hinge"), "binary:hinge"),
        (lambda: fitted("amount", objective="survival:cox"), "survival:cox"),
        (lambda: fitted("amount", objective=lambda y, p: (p - y, np.ones(len(y)))), "custom"),
        (lambda: fitted(2, missing=0), "takes 0 for missing"),
        (lambda: fitted(2, table(n_towns=300)), "300 categories in “town”"),
        (lambda: xgb.XGBRegressor(objective="reg:logistic").fit(np.eye(2), [0, 1]), "booster"),
        (xgb.XGBClassifier, "not been fitted"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_cannot_be_reproduced_is_refused_by_name(make, words):
    with pytest.raises(DataError, match=words):
        load_model(make())
