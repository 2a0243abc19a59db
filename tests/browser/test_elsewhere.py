"""The player away from its own fits: in a saved page, in JupyterLab, and on another's model."""

import json
import os
import secrets
import subprocess
import sys
import time

import lightgbm
import numpy as np
import pandas as pd
import psutil
import pytest
import xgboost
from playwright.sync_api import Error, expect
from sklearn.ensemble import RandomForestClassifier

import gbt
from benchmarks.serving import ROOT, free_port, menu_item
from gbt.experiments.plane import Axis
from tests.browser.test_player import (
    PATIENCE,
    SMALL,
    go_to,
    number,
    open_player,
    picture,
    pixel_centres,
    press,
    stage_is,
    wash,
)
from tests.ui.test_show import HOSTILE, customers


@pytest.fixture
def open_file(browser):
    context, problems = browser.new_context(offline=True), []

    def open_file(path):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.goto(path.as_uri())
        page.wait_for_selector(".player[data-stage]")
        return page

    yield open_file
    context.close()
    assert not problems


def download(page, player, choice, path):
    press(player, "Save or present")
    with page.expect_download(timeout=90_000) as caught:
        press(player, choice)
    caught.value.save_as(path)
    return path


def plane(n_rows=300):
    X = np.random.default_rng(0).uniform(size=(n_rows, 2))
    return X, (np.hypot(*(X - 0.5).T) < 0.35).astype(int)


def matches(page, X, predict):
    """The share of the picture, outline and all, that has the colour of these probabilities."""
    image, complete = picture(page), X[~np.isnan(X).any(axis=1)]
    axes = [Axis.of(pd.Series(column)) for column in complete.T]
    places = [axis.values(side) for axis, side in zip(axes, pixel_centres(image).T, strict=True)]
    chances = predict(np.column_stack(places))[:, 1]
    painted = wash((chances > 0.5).astype(int), np.abs(2 * chances - 1))
    return np.mean(np.abs(image.reshape(-1, 3) - painted).max(axis=1) < 3)


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBClassifier(n_estimators=15, n_jobs=1),
        lightgbm.LGBMClassifier(n_estimators=15, min_child_samples=3, verbose=-1, n_jobs=1),
        RandomForestClassifier(15, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_saved_surface_is_the_librarys_own_even_after_training_on_gaps(
    open_file, tmp_path, model
):
    X, y = plane()
    X[:60:2, 0] = X[1:60:2, 1] = np.nan
    gbt.show(model.fit(X, y), X, y).save(tmp_path / "page.html", rows=False)
    page = open_file(tmp_path / "page.html")
    stage_is(page, 15)
    assert matches(page, X, model.predict_proba) > 0.97
    assert "test" not in page.locator(".player").inner_text().lower()


def test_a_saved_table_explains_its_rows_and_pairs_offline(open_file, tmp_path):
    X, y = customers()
    model = gbt.BoostingClassifier(20).fit(X, y)
    gbt.show(model, X, y).save(tmp_path / "page.html")
    page = open_file(tmp_path / "page.html")
    expect(page.locator("h1")).to_contain_text(HOSTILE[:12])
    press(page, "One row")
    go_to(page, 7)
    row = int(page.locator(".who b").inner_text().split("K-")[1].split("-")[0])
    said = page.locator(".row > .caption").inner_text().split("gives ")[1].split("%")[0]
    assert number(said) / 100 == pytest.approx(model.at_stage(7).predict_proba(X)[row, 1], abs=1e-3)
    expect(page.get_by_role("spinbutton", name="income")).to_be_disabled()
    press(page, "Two columns")
    for name in ("income", "plan", "tenure"):
        page.get_by_label("Across", exact=True).select_option(label=name)
        expect(page.locator(".pair .x-title")).to_contain_text(name)


def test_both_players_save_what_is_on_screen(visit, open_file, tmp_path):
    page = open_player(visit, **SMALL, stage=12, view="decision")
    before = page.locator(".model .caption").inner_text()
    copy = open_file(download(page, page, "With rows", tmp_path / "plane.html"))
    stage_is(copy, 12)
    expect(copy.locator(".model .caption")).to_have_text(before)
    expect(copy.locator("footer")).to_contain_text("all 300 rows")
    expect(copy.locator(".actions button:visible")).to_have_text(["Best"])

    page = open_player(visit, "/model", trees=20, stage=9, panel="row")
    before = page.locator(".who b").inner_text()
    copy = open_file(download(page, page, "With rows", tmp_path / "table.html"))
    expect(copy.locator(".who b")).to_have_text(before)
    copy = open_file(download(page, page, "Without rows", tmp_path / "bare.html"))
    stage_is(copy, 9)
    expect(copy.get_by_role("button", name="One row")).to_be_hidden()


def test_a_file_of_two_columns_plays_on_the_playground(visit):
    X, y = plane()
    table = pd.DataFrame(X, columns=["east", "north"])
    model = xgboost.XGBClassifier(n_estimators=12, n_jobs=1).fit(table, y)
    page = visit("/data")
    content = table.assign(label=y).to_csv(index=False).encode()
    file = {"name": "spots.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("combobox", name="Positive class").wait_for()
    menu_item(page, "Model").click()
    page.get_by_text("Open a model file").click()
    content = bytes(model.get_booster().save_raw("json"))
    file = {"name": "theirs.json", "mimeType": "application/json", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text("Which rows was it trained on?").wait_for()
    menu_item(page, "Playground").click()
    page.locator(".model canvas").wait_for()
    stage_is(page, 12)
    page.get_by_label("Points shown").select_option("none")
    assert matches(page, X, model.predict_proba) > 0.97
    assert "test" not in page.locator(".player").inner_text().lower()
    expect(page.get_by_role("slider", name="Learning rate")).to_have_count(0)
    page.get_by_text("Show “theirs.json”").click()
    expect(page.get_by_role("button", name="Side by side")).to_be_visible(**PATIENCE)


CELL = """
import gbt
from tests.ui.test_show import customers
X, y = customers()
gbt.show(gbt.BoostingClassifier(20).fit(X, y), X, y)
"""


@pytest.fixture
def lab(browser, tmp_path):
    """A page of a real JupyterLab, open on a notebook of one cell."""
    cell = {"cell_type": "code", "source": CELL, "metadata": {}, "outputs": [], "id": "1"}
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = {"cells": [cell | {"execution_count": None}], "metadata": {"kernelspec": kernel}}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}))
    port, token = free_port(), secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {name: str(tmp_path / f".{name}") for name in folders}
    flags = [f"--port={port}", "--ip=localhost", "--no-browser", "--allow-root"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = psutil.Popen(
        [sys.executable, "-m", "jupyterlab", *flags, *offline],
        cwd=tmp_path,
        env=os.environ | env | {"JUPYTER_TOKEN": token, "PYTHONPATH": str(ROOT)},
        stderr=subprocess.DEVNULL,
    )
    page = browser.new_page(viewport={"width": 1366, "height": 1000})
    page.set_default_timeout(120_000)
    try:
        for _ in range(240):
            try:
                page.goto(f"http://localhost:{port}/lab/tree/a.ipynb?token={token}")
                break
            except Error:
                time.sleep(0.5)
        yield page
    finally:
        page.close()
        for process in [*server.children(recursive=True), server]:
            process.kill()
        server.wait()


def test_in_jupyterlab_the_kernel_answers_what_if(lab, open_file, tmp_path):
    lab.get_by_text("| Idle").wait_for()
    lab.locator(".jp-Cell .cm-content").click()
    lab.keyboard.press("Shift+Enter")
    player = lab.frame_locator("iframe[title='gbt player']")
    press(player, "One row")
    player.get_by_label("Find a row").fill("8")
    player.get_by_label("Find a row").press("Enter")
    expect(player.locator(".who")).to_contain_text("K-7-", **PATIENCE)
    player.get_by_role("spinbutton", name="tenure").fill("2.5")
    caption = player.locator(".row > .caption")
    expect(caption).to_contain_text("With your changes", **PATIENCE)
    X, y = customers()
    chance = gbt.BoostingClassifier(20).fit(X, y).predict_proba(X.assign(tenure=2.5))[7, 1]
    said = caption.inner_text().split("gives ")[1].split("%")[0]
    assert number(said) / 100 == pytest.approx(chance, abs=1e-3)
    copy = open_file(download(lab, player, "With rows", tmp_path / "page.html"))
    expect(copy.locator(".who")).to_contain_text("K-7-")
