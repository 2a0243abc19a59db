"""Real models of other libraries, uploaded to the Model page."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, mean_squared_error
from streamlit.util import calc_hash

import gbt
from gbt.data.gym import members
from gbt.data.preparing import prepare
from gbt.ensembles.exchange import load_model, model_bytes
from gbt.experiments.model.imported import Marked, lay_over
from gbt.experiments.model.run import run_of
from gbt.ui.keeper import parts
from gbt.ui.runtime.work import Work
from tests.pages.test_data import upload
from tests.pages.test_model_page import ask, message_of
from tests.pages.test_player_pages import players

QUESTION = "Which rows was it trained on?"


@pytest.fixture(scope="module")
def table():
    rows = gbt.read_table(members().head(900).to_csv(index=False).encode())
    rows.insert(1, "part", np.where(np.arange(900) % 3, "fit", "check"))
    return rows


def features(table):
    """In another order than the table's, and without one of its columns."""
    X = table.drop(columns=["member id", "cancelled", "part", "age"]).iloc[:, ::-1]
    return X.astype({name: float if x.dtype.kind in "if" else "category" for name, x in X.items()})


def train(library, table):
    X, y, is_fitted = features(table), table.cancelled == "yes", table.part == "fit"
    if library == "LightGBM":
        model = lightgbm.LGBMClassifier(n_estimators=25, verbose=-1, n_jobs=1)
        return model.fit(X[is_fitted], y[is_fitted]), model.booster_.model_to_string().encode()
    model = xgboost.XGBClassifier(n_estimators=25, enable_categorical=True, n_jobs=1)
    return model.fit(X[is_fitted], y[is_fitted]), bytes(model.get_booster().save_raw("ubj"))


def with_table(open_page, table):
    page = open_page("data", trees=5)
    page.file_uploader[0].set_value(
        ("gym.csv", table.to_csv(index=False).encode(), "text/csv")
    ).run()
    page._page_hash = calc_hash("model")
    return page.run()


def bring_model(page, content, name="model.bin"):
    return page.file_uploader[0].set_value((name, content, "application/octet-stream")).run()


def answer(page, title, name):
    menu = next(menu for menu in page.selectbox if menu.label == QUESTION)
    assert title in menu.options
    return menu.select(name).run()


@pytest.mark.parametrize("library", ["LightGBM", "XGBoost"])
def test_a_file_plays_with_its_own_numbers_and_no_row_is_held_out_unasked(
    open_page, table, library
):
    theirs, content = train(library, table)
    page = bring_model(with_table(open_page, table), content)
    chances, y = theirs.predict_proba(features(table))[:, 1], table.cancelled == "yes"
    message, row = message_of(page), ask(page, "row", find="M0007")
    assert (message["standing"], row["standing"]) == ("unknown", "unknown")
    assert "held" not in page.caption[0].value and "rules" not in message
    assert message["model"]["loss"]["test"][-1] == pytest.approx(log_loss(y, chances), abs=1e-5)
    assert "class 1 is taken to be the positive one, “yes”" in " ".join(message["notes"])
    shap = np.bincount(row["parts"]["cells"], row["parts"]["amounts"])
    score = shap.sum() + message["model"]["baseline"][0]
    assert 1 / (1 + np.exp(-score)) == pytest.approx(chances[6], abs=1e-5)

    answer(page, "Those where part is fit", repr(("part", "fit")))
    message, is_held = message_of(page), table.part == "check"
    for name, rows in (("test", is_held), ("train", ~is_held)):
        expected = log_loss(y[rows], chances[rows])
        assert message["model"]["loss"][name][-1] == pytest.approx(expected, abs=1e-5)
    assert ask(page, "row", row=3)["standing"] == "held out"

    work = page.session_state.visitor.work
    parts.unpack(restored := Work(parts=parts.pack(work)))
    assert restored.model_file.content == content


def test_a_bad_file_keeps_the_last_model_and_a_misfit_names_its_columns(open_page, table):
    content = train("LightGBM", table)[1]
    page = bring_model(with_table(open_page, table), content, "good.txt")
    bring_model(page, content[: len(content) // 2], "cut.txt")
    assert page.error and players(page)
    assert page.session_state.visitor.work.model_file.name == "good.txt"
    page = bring_model(with_table(open_page, table.drop(columns="fee")), content)
    assert "fee" in page.error[0].value and not players(page)


def test_a_log_link_and_a_forest_have_the_losses_of_their_own_predictions(table):
    X = table[["fee", "age", "km from home"]].astype(float)
    counts = lightgbm.LGBMRegressor(objective="poisson", n_estimators=30, verbose=-1, n_jobs=1)
    counts.fit(X, y := table["visits a month"].astype(float))
    laid = lay_over(
        load_model(counts), table, prepare(table, "visits a month", task="regression"), "all"
    )
    run = run_of(laid.matrix, laid.ensemble)
    assert run.test_loss[-1] == pytest.approx(mean_squared_error(y, counts.predict(X)))
    # The first tree holds the mean too.
    assert run.test_gains[1:].sum() == pytest.approx(run.test_loss[1] - run.test_loss[-1], rel=0.02)

    forest = RandomForestClassifier(8, max_depth=3, random_state=0).fit(X, table.contract)
    laid = lay_over(load_model(forest), table, prepare(table, "contract"), Marked("part", "fit"))
    held = table.part == "check"
    expected = log_loss(table.contract[held], forest.predict_proba(X[held]))
    assert run_of(laid.matrix, laid.ensemble).test_loss[-1] == pytest.approx(expected)


def test_what_would_be_misread_is_refused_or_pointed_out(table):
    def lay(model, frame, target="cancelled"):
        return lay_over(load_model(model), frame, prepare(frame, target), "unknown")

    theirs = train("LightGBM", table)[0]
    with pytest.raises(gbt.DataError, match="predicts a class"):
        lay(theirs, table, "age")
    with pytest.raises(gbt.DataError, match="read as a date"):
        lay(theirs, table.assign(fee=pd.date_range("2020-01-01", periods=900)))
    renamed = table.assign(contract=table.contract.astype(str).replace("yearly", "annual"))
    assert "“contract”" in lay(theirs, renamed).notes[-1]
    flags = table.assign(near=table["km from home"] < 5)
    model = xgboost.XGBClassifier(n_estimators=3, n_jobs=1).fit(
        flags[["near", "fee"]], flags.cancelled == "yes"
    )
    laid = lay(model, flags)
    expected = log_loss(flags.cancelled == "yes", model.predict_proba(flags[["near", "fee"]]))
    assert run_of(laid.matrix, laid.ensemble).test_loss[-1] == pytest.approx(expected, abs=1e-5)


def test_a_second_model_is_shown_with_its_own_order_of_categories(open_page, table):
    page = with_table(open_page, table)
    for order in (["monthly", "two years", "yearly"], ["yearly", "monthly", "two years"]):
        X = features(table).assign(contract=pd.Categorical(table.contract, order))
        model = xgboost.XGBClassifier(n_estimators=2, enable_categorical=True, n_jobs=1)
        content = bytes(model.fit(X, table.cancelled == "yes").get_booster().save_raw("ubj"))
        columns = {each["name"]: each for each in message_of(bring_model(page, content))["columns"]}
        assert columns["contract"]["categories"] == order


def in_a_file(library, table, tmp_path):
    if library == "CatBoost":
        catboost = pytest.importorskip("catboost")
        model = catboost.CatBoostClassifier(25, verbose=0, thread_count=1, train_dir=str(tmp_path))
        model.fit(table[["fee", "age"]].astype(float), table.cancelled == "yes")
        model.save_model(str(path := tmp_path / "model.json"), format="json")
        return path.read_bytes()
    model, content = train(library.split()[0], table)
    if library == "XGBoost JSON":
        return bytes(model.get_booster().save_raw("json"))
    return model_bytes(model, ".gbt") if library == "LightGBM .gbt" else content


@pytest.mark.parametrize(
    "library", ["LightGBM", "LightGBM .gbt", "XGBoost", "XGBoost JSON", "CatBoost"]
)
def test_your_data_takes_a_model_before_its_table(open_page, table, library, tmp_path):
    content = in_a_file(library, table, tmp_path)
    page = bring_model(open_page("data"), content)
    assert f"25 stages from {library.split()[0]}" in page.info[0].value and not page.error
    assert "“fee”" in page.info[0].value
    upload(page, table)
    bring_model(page, content[: len(content) // 2], "cut")
    assert page.error
    if library != "LightGBM .gbt":
        with pytest.raises(gbt.DataError, match=f"{library.split()[0]} model, not a table"):
            gbt.read_table(content)
    page._page_hash = calc_hash("model")
    assert message_of(page.run())["standing"] == "unknown" and not page.error
