import json

import lightgbm as lgb
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import shap
import treelite
import xgboost as xgb
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier

from gbt import BoostingClassifier, BoostingRegressor, DataError
from gbt.ensembles.exchange import load_model, model_bytes, save_model
from tests.ensembles.exchange.tables import (
    NUMERIC,
    assert_close,
    assert_same_predictions,
    awkward_rows,
    table,
    target,
)

X, LABELS = table(), np.array(["löw", "mid", "top"])
WIDE = table(3000, n_towns=255)
MODELS = {
    "two classes": lambda: BoostingClassifier(20, max_depth=4).fit(X, LABELS[target(X, 2)]),
    "yes or no": lambda: BoostingClassifier(5).fit(X, target(X, 2) == 1),
    "three classes": lambda: BoostingClassifier(10).fit(X, 10 * target(X, 3)),
    "amount": lambda: BoostingRegressor(20, max_depth=5).fit(X, 1e6 + target(X, "amount")),
    "many categories": lambda: BoostingRegressor(5, max_depth=6).fit(WIDE, target(WIDE, "amount")),
    "no trees": lambda: BoostingClassifier(1).fit(X, target(X, 3)).at_stage(0),
    "only leaves": lambda: BoostingRegressor(3).fit(X, np.ones(len(X))),
    "log link": lambda: HistGradientBoostingRegressor("poisson", max_iter=5).fit(X, target(X, 3)),
    "weights": lambda: xgb.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1).fit(
        X, target(X, 2)
    ),
    "forest": lambda: RandomForestClassifier(5, random_state=0).fit(X[NUMERIC], target(X, 2)),
    "forest of three": lambda: RandomForestClassifier(5, min_samples_leaf=9, random_state=0).fit(
        X[NUMERIC], target(X, 3)
    ),
}


@pytest.fixture(scope="module", params=MODELS)
def case(request):
    """An estimator, and rows to try it on."""
    estimator = MODELS[request.param]()
    seen = WIDE if request.param == "many categories" else X
    return estimator, awkward_rows(load_model(estimator), seen[estimator.feature_names_in_])


def session(model):
    data, options = model_bytes(model, ".onnx"), onnxruntime.SessionOptions()
    onnx.checker.check_model(data, full_check=True)
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(data, options)


def as_inputs(rows):
    def cells(column):
        is_category = isinstance(column.dtype, pd.CategoricalDtype)
        return column.astype(object).fillna("").map(str) if is_category else column

    return {name: cells(column).to_numpy() for name, column in rows.items()}


def test_onnxruntime_gives_our_predictions(case):
    estimator, rows = case
    outputs = session(estimator).run(None, as_inputs(rows))
    if hasattr(estimator, "classes_"):
        assert outputs[0].tolist() == estimator.predict(rows).tolist()
        assert_close(outputs[1], estimator.predict_proba(rows))
    else:
        np.testing.assert_allclose(outputs[0], estimator.predict(rows), rtol=0, atol=1e-5)


def test_onnx_takes_a_table_without_names_as_one_input():
    numbers = X[NUMERIC].to_numpy()
    estimator = BoostingClassifier(5).fit(numbers, LABELS[target(X, 3)])
    running = session(estimator)
    assert_close(
        running.run(["probabilities"], {"X": numbers})[0], estimator.predict_proba(numbers)
    )
    assert json.loads(running.get_modelmeta().custom_metadata_map["classes"]) == LABELS.tolist()


def test_onnx_takes_new_labels_and_columns_named_like_its_own_parts():
    named = X.rename(columns={"town": "label", "income": "Constant_0"})
    estimator = BoostingClassifier(20).fit(named, target(X, 2))
    rows = named.assign(label=pd.Categorical(["nowhere"] * len(X)))
    assert_close(session(estimator).run(None, as_inputs(rows))[1], estimator.predict_proba(rows))


def test_lightgbm_gives_our_predictions_and_contributions(case, tmp_path):
    estimator, rows = case
    # LightGBM takes any number this small for zero.
    rows = rows.assign(**{name: rows[name].mask(rows[name].abs() < 2e-35, 0) for name in NUMERIC})
    save_model(estimator, path := tmp_path / "model.txt")
    booster = lgb.Booster(model_file=path)
    if hasattr(estimator, "classes_"):
        ours = estimator.predict_proba(rows)
        assert_close(ours[:, 1] if ours.shape[1] == 2 else ours, booster.predict(rows))
    else:
        np.testing.assert_allclose(estimator.predict(rows), booster.predict(rows), rtol=1e-12)
    ours = load_model(estimator).contributions(rows).reshape(len(rows), -1)
    assert_close(ours, booster.predict(rows, pred_contrib=True))


@pytest.mark.parametrize("name", ["two classes", "three classes", "amount", "log link"])
def test_shap_treelite_and_we_read_the_lightgbm_file(name, tmp_path):
    model = load_model(MODELS[name]())
    save_model(model, path := tmp_path / "model.txt")
    rows, predict = awkward_rows(model, X), "predict" if model.classes is None else "predict_proba"
    ours = getattr(model, predict)(rows)
    assert_close(getattr(load_model(path), predict)(rows), ours)

    theirs = treelite.gtil.predict(treelite.frontend.load_lightgbm_model(path), model.numbers(rows))
    assert_close(theirs.squeeze(), ours[:, 1] if name == "two classes" else ours)

    explainer = shap.TreeExplainer(lgb.Booster(model_file=path))
    values = np.moveaxis(explainer(rows).values, 1, -1)
    assert_close(values, model.contributions(rows)[..., :-1])


def test_lightgbm_takes_labels_in_any_order_and_new_ones():
    estimator = MODELS["two classes"]()
    rows = table(seed=7, n_towns=60)
    rows["colour"] = rows["colour"].cat.reorder_categories(list("bgr"))
    booster = lgb.Booster(model_str=model_bytes(estimator, ".txt").decode())
    assert_close(booster.predict(rows), estimator.predict_proba(rows)[:, 1])


def test_odd_names_reach_lightgbm_and_come_back():
    named = X.rename(columns={"town": 'a "town",\n{x}', "income": "Tree=€"})
    estimator = BoostingRegressor(5).fit(named, target(X, "amount"))
    text = model_bytes(estimator, ".txt")
    assert len(lgb.Booster(model_str=text.decode()).dump_model()["feature_names"]) == 6
    assert_same_predictions(load_model(text), estimator, named)
    with pytest.raises(DataError, match="cannot tell “a b” from “a_b”"):
        model_bytes(estimator.fit(pd.DataFrame({"a b": [1, 2], "a_b": [1, 2]}), [1, 2]), ".txt")


def test_our_own_file_keeps_everything(case, tmp_path):
    estimator, rows = case
    save_model(estimator, path := tmp_path / "model.GBT")
    before, after = load_model(estimator), load_model(path)
    assert_same_predictions(after, estimator, rows)
    assert np.array_equal(after.contributions(rows), before.contributions(rows))
    assert (after.names, after.source) == (before.names, before.source)
    assert model_bytes(after, ".gbt") == path.read_bytes()


def test_intervals_and_dates_as_categories():
    days = pd.to_datetime("2026-01-01") + pd.to_timedelta(X["visits"], "D")
    rows = pd.DataFrame({"band": pd.qcut(X["income"], 4), "day": days.astype("category")})
    estimator = BoostingRegressor(10).fit(rows, target(X, "amount"))
    assert_same_predictions(load_model(model_bytes(estimator, ".gbt")), estimator, rows)
    with pytest.raises(DataError, match="categories of “band”"):
        model_bytes(estimator, ".txt")


def test_a_refused_model_leaves_the_old_file_alone(tmp_path):
    (path := tmp_path / "model.txt").write_text("kept")
    with pytest.raises(DataError, match="not been fitted"):
        save_model(BoostingRegressor(), path)
    with pytest.raises(DataError, match=r"\.onnx, \.txt or \.gbt, not in “\.pkl”"):
        save_model(MODELS["yes or no"](), tmp_path / "model.pkl")
    assert path.read_text() == "kept" and list(tmp_path.iterdir()) == [path]
