"""Models of scikit-learn's, of CatBoost's and of our own."""

import numpy as np
import pytest
import shap
from sklearn import ensemble, tree
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from gbt import BoostingClassifier, BoostingRegressor, DataError
from gbt.ensembles.exchange import load_model, model_bytes
from tests.ensembles.exchange.tables import (
    NUMERIC,
    assert_close,
    assert_same_predictions,
    awkward_rows,
    table,
    target,
)

X, LABELS = table(), np.array(list("edcba"))
COMPLETE = X[NUMERIC].fillna(0)
BY_TYPE = {"categorical_features": "from_dtype", "random_state": 0}


def answers(kind):
    return target(X, kind) if kind == "amount" else LABELS[target(X, kind)]


@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (BoostingClassifier(10), 2),
        (BoostingClassifier(10), 4),
        (BoostingRegressor(10, loss="huber"), "amount"),
        (ensemble.HistGradientBoostingClassifier(max_iter=8), 2),
        (ensemble.HistGradientBoostingClassifier(max_iter=8), 5),
        (ensemble.HistGradientBoostingClassifier(learning_rate=1, early_stopping=True), 2),
        (ensemble.HistGradientBoostingRegressor(max_iter=8), "amount"),
        (ensemble.HistGradientBoostingRegressor("absolute_error", max_iter=8), "amount"),
        (ensemble.HistGradientBoostingRegressor("poisson", max_iter=8), "amount"),
        (ensemble.HistGradientBoostingRegressor("gamma", max_iter=8), "amount"),
        (ensemble.RandomForestClassifier(7, **BY_TYPE), 2),
        (ensemble.RandomForestRegressor(5, **BY_TYPE), "amount"),
        (tree.DecisionTreeRegressor(**BY_TYPE), "amount"),
    ],
    ids=lambda value: type(value).__name__ if hasattr(value, "fit") else None,
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_models_of_categories_and_gaps(estimator, kind):
    model = load_model(estimator.fit(X, answers(kind)))
    rows = awkward_rows(model, X)
    rows["town"] = rows["town"].cat.rename_categories({"tøwn 1": "a new town"})
    assert_same_predictions(model, estimator, rows)
    assert_same_predictions(load_model(model_bytes(model, ".gbt")), estimator, rows)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (ensemble.GradientBoostingClassifier(n_estimators=8, subsample=0.7), 2),
        (ensemble.GradientBoostingRegressor(n_estimators=8), "amount"),
        (ensemble.RandomForestClassifier(5, max_depth=5), 3),
        (ensemble.RandomForestRegressor(5, max_depth=5), "amount"),
        (ensemble.ExtraTreesRegressor(5, max_depth=5), "amount"),
        (tree.DecisionTreeClassifier(max_leaf_nodes=12), 3),
        (ensemble.HistGradientBoostingRegressor(max_iter=8), "amount"),
    ],
    ids=lambda value: type(value).__name__ if hasattr(value, "fit") else None,
)
def test_contributions_are_shaps(estimator, kind, is_weighted):
    weights = np.random.default_rng(0).random(len(X)) + 0.1 if is_weighted else None
    estimator.set_params(random_state=0).fit(COMPLETE, answers(kind), sample_weight=weights)
    model, rows = load_model(estimator), table(50, seed=9)[NUMERIC].fillna(0)
    assert_same_predictions(model, estimator, awkward_rows(model, COMPLETE).fillna(0))
    theirs = np.moveaxis(shap.TreeExplainer(estimator).shap_values(rows), 1, -1)
    assert_close(model.contributions(rows)[..., :-1], theirs)


@pytest.mark.parametrize(
    ("estimator", "y", "words"),
    [
        (LinearRegression(), answers("amount"), "a LinearRegression"),
        (make_pipeline(tree.DecisionTreeClassifier()), answers(2), "the model inside"),
        (ensemble.AdaBoostRegressor(n_estimators=2), answers("amount"), "median"),
        (ensemble.RandomForestRegressor(2), COMPLETE, "several targets"),
        (ensemble.RandomForestClassifier(2), np.zeros(len(X)), "only one class"),
        (ensemble.ExtraTreesRegressor(2, categorical_features=[2]), answers("amount"), "Random"),
        (ensemble.GradientBoostingRegressor(init=LinearRegression()), target(X, 2), "starts from"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(estimator, y, words):
    with pytest.raises(DataError, match=words):
        load_model(estimator.fit(COMPLETE.abs(), y))


def cat_boost(kind, X=X[NUMERIC], **parameters):
    catboost = pytest.importorskip("catboost")
    make = catboost.CatBoostRegressor if kind == "amount" else catboost.CatBoostClassifier
    quiet = {"iterations": 8, "thread_count": 1, "verbose": False, "allow_writing_files": False}
    return make(**quiet | parameters).fit(X, answers(kind))


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (2, {}),
        (4, {"nan_mode": "Max"}),
        ("amount", {}),
        ("amount", {"loss_function": "Quantile:alpha=0.7"}),
        ("amount", {"loss_function": "Poisson", "learning_rate": 0.05}),
        ("amount", {"loss_function": "Tweedie:variance_power=1.5"}),
    ],
    ids=str,
)
def test_predictions_and_contributions_are_catboosts(kind, parameters, tmp_path):
    estimator = cat_boost(kind, **parameters)
    estimator.save_model(str(path := tmp_path / "model.json"), format="json")
    rows = awkward_rows(load_model(estimator), X[NUMERIC])
    for source in estimator, path:
        assert_same_predictions(model := load_model(source), estimator, rows)
    theirs = estimator.get_feature_importance(
        pytest.importorskip("catboost").Pool(rows), type="ShapValues", thread_count=1
    )
    assert_close(model.contributions(rows), theirs)


def test_catboost_is_refused_where_its_trees_cannot_be_had():
    with pytest.raises(DataError, match="statistics of categories"):
        load_model(cat_boost(2, X[["income", "floor"]], cat_features=["floor"]))
    with pytest.raises(DataError, match="not symmetric"):
        load_model(cat_boost(2, grow_policy="Lossguide"))
    with pytest.raises(DataError, match="MultiClassOneVsAll"):
        load_model(cat_boost(3, loss_function="MultiClassOneVsAll"))
