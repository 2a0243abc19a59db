import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from gbt import BoostingClassifier, BoostingRegressor, DataError
from gbt.booster.inputs import Sample
from gbt.ensembles.exchange import load_model
from tests.ensembles.exchange.tables import NUMERIC, assert_close, table, target

X = table()


@pytest.fixture(scope="module")
def estimator():
    return BoostingClassifier(20).fit(X, target(X, 3))


@pytest.mark.parametrize(
    "changed",
    [
        lambda X: X.iloc[:, ::-1].assign(unrelated="text"),
        lambda X: X.astype({"town": "str", "colour": object, "floor": "str"}),
        lambda X: X.assign(colour=X["colour"].cat.set_categories(list("xbgr"))),
        lambda X: X.rename(columns={"age in years": "age_in_years"}),
        lambda X: pl.from_pandas(X.astype({"floor": int})),
        lambda X: X.to_numpy(),
    ],
)
def test_columns_go_by_name_and_categories_by_label(estimator, changed):
    assert_close(load_model(estimator).predict_proba(changed(X)), estimator.predict_proba(X))


def test_the_users_table_is_left_alone(estimator):
    rows = X.assign(town=X["town"].cat.rename_categories(range(40)).cat.add_categories("tøwn 1"))
    rows.loc[0, "town"] = "tøwn 1"
    before = rows.copy()
    load_model(estimator).predict(rows)
    pd.testing.assert_frame_equal(rows, before)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (X.drop(columns=["town", "income"]), "lacks: “income” and “town”"),
        (pd.concat([X, X["income"]], axis=1), "More than one column could be the model's “income”"),
        (X.assign(income="high"), "'income' should hold numbers"),
        (X.assign(income=np.inf), "infinity"),
        (np.zeros((3, 2)), "takes 6 columns, which go by position here, but the table has 2"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(estimator, rows, words):
    with pytest.raises(DataError, match=words):
        load_model(estimator).predict(rows)


def test_a_model_without_names_takes_columns_by_position():
    estimator = BoostingRegressor(5).fit(X[NUMERIC].to_numpy(), target(X, "amount"))
    model = load_model(estimator)
    assert_close(model.predict(X[NUMERIC]), estimator.predict(X[NUMERIC].to_numpy()))
    with pytest.raises(DataError, match="takes 3 columns"):
        model.predict(X)
    with pytest.raises(DataError, match="use predict"):
        model.predict_proba(X[NUMERIC])


def test_a_model_passes_between_processes(estimator):
    model = pickle.loads(pickle.dumps(load_model(estimator).at_stage(7)))
    assert repr(model) == "<TreeModel from gbt: 7 stages, 6 columns, 3 classes>"
    assert_close(model.predict_proba(X), estimator.at_stage(7).predict_proba(X))


def test_the_loss_of_a_log_link_is_in_amounts():
    y = target(X, "amount")
    estimator = HistGradientBoostingRegressor("poisson", max_iter=5).fit(X, y)
    model = load_model(estimator)
    losses = model.ensemble.staged_loss(Sample(model.numbers(X), y, np.ones(len(y))))
    assert_close(losses, [y.var(), *(np.mean((y - p) ** 2) for p in estimator.staged_predict(X))])
