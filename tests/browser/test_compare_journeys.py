import os
import re
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from benchmarks.serving import ROOT

CHURNS, STAYS = "=gone <b>", "stays"
BOOSTER = "Gradient boosting"


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    spend, plan = rng.random(rows).round(4), rng.choice(["basic", "plus"], rows)
    gone = spend + 0.3 * (plan == "plus") + rng.normal(0, 0.1, rows) < 0.5
    names = [f"c{seed}-{row}" for row in range(rows)]
    labels = np.where(gone, CHURNS, STAYS)
    return pd.DataFrame({"id": names, "**spend**": spend, "plan": plan, "churn": labels})


def click(page, name):
    page.get_by_role("button", name=name).filter(visible=True).click()


def look_at(page, view):
    page.locator(".st-key-option_compare_view").get_by_text(view, exact=True).click()


def download(page, name, folder):
    with page.expect_download() as pending:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).first.click()
    pending.value.save_as(path := folder / pending.value.suggested_filename)
    return path


def test_from_a_file_to_a_verdict_and_every_download(visit, browser, tmp_path):
    table, unlabelled = customers(300, 0), customers(40, 1)
    table.loc[3, "churn"] = None
    table.to_csv(tmp_path / "it's.csv", sep=";", index=False)
    page = visit("/data")
    page.locator("input[type=file]").set_input_files(tmp_path / "it's.csv")
    click(page, "Compare models")
    page.get_by_text("They differ most").wait_for()
    scored = page.get_by_test_id("stTable").inner_text()
    look_at(page, "Mistakes")
    page.get_by_role("slider", name="Threshold").press("ArrowRight")
    page.get_by_text("Above 0.51").wait_for()
    page.get_by_text("Your data", exact=True).filter(visible=True).click()
    click(page, "Compare models")
    look_at(page, "Scores")
    assert page.get_by_test_id("stTable").inner_text() == scored
    look_at(page, "Download")

    scores = pd.read_csv(download(page, "Scores", tmp_path), index_col="model")
    held_out = pd.read_csv(download(page, "Predictions", tmp_path))
    assert held_out.id.tolist() == table.id[held_out.Row - 1].tolist()
    assert set(held_out.churn) == {"'" + CHURNS, STAYS}
    [probability] = held_out.filter(like="SVM P(").to_numpy().T
    area = roc_auc_score(held_out.churn != STAYS, probability)
    assert max(area, 1 - area) == pytest.approx(scores.roc_auc["SVM"])

    script = download(page, "Script", tmp_path)
    check = f"{script.read_text()}\nresult.scores.to_csv('again.csv')"
    installed = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, env=installed, check=True)
    again, metrics = pd.read_csv(tmp_path / "again.csv", index_col="model"), list(scores)[:4]
    pd.testing.assert_frame_equal(again[metrics], scores[metrics], rtol=1e-12)

    report, requests = browser.new_page(), []
    report.on("request", lambda request: requests.append(request.url))
    report.goto((saved := download(page, "Report", tmp_path)).as_uri())
    expect(report.locator(".js-plotly-plot")).to_have_count(11)
    assert [url for url in requests if not url.startswith("data:")] == [saved.as_uri()]
    report.close()

    unlabelled[["plan", "id", "**spend**"]].to_csv(tmp_path / "new.csv", index=False)
    page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    new = pd.read_csv(download(page, "40 new rows", tmp_path))
    assert new.id.tolist() == unlabelled.id.tolist()
    assert (new.iloc[:, 3].str.lstrip("'") == unlabelled.churn).mean() > 0.8

    # The file outlasts a look at another view, and the threshold chosen there applies to it.
    look_at(page, "Mistakes")
    page.get_by_text("Above 0.51").wait_for()
    page.get_by_role("slider", name="Threshold").press("End")
    page.get_by_text("Above 0.99").wait_for()
    look_at(page, "Download")
    guess, probability = pd.read_csv(download(page, "40 new rows", tmp_path)).iloc[:, 3:].T.values
    assert ((probability > 0.5) & (probability <= 0.99)).any()
    assert len(set(guess[probability <= 0.99])) == 1


def test_costs_on_a_ready_made_table_reach_the_files_and_a_row_opens(visit, tmp_path):
    page = visit("/compare?data=breast_cancer&compare_view=mistakes&compare_own=True&trees=30")
    page.get_by_text("Worst-predicted rows").wait_for()
    page.get_by_text("From costs").click()
    (miss := page.get_by_role("spinbutton", name="A miss costs")).fill("40")
    miss.press("Enter")
    page.wait_for_url(re.compile("compare_miss=40"))
    page.reload()
    expect(miss).to_have_value("40", timeout=90_000)
    shown = float(page.get_by_test_id("stMetricValue").first.inner_text())

    look_at(page, "Download")
    scores = pd.read_csv(download(page, "Scores", tmp_path), index_col="model")
    assert scores.threshold.iloc[0] == pytest.approx(shown, rel=0.01)
    held_out = pd.read_csv(download(page, "Predictions", tmp_path))
    for title, threshold in scores.threshold.items():
        guess, chance = held_out.filter(regex=f"^{title} ").T.values
        assert np.array_equal(guess == "malignant", chance > threshold)
    check = f"{download(page, 'Script', tmp_path).read_text()}\ndecision.to_csv('again.csv')"
    installed = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, env=installed, check=True)
    again = pd.read_csv(tmp_path / "again.csv", index_col="model")
    assert "Your booster" in again.index
    pd.testing.assert_frame_equal(again, scores[list(again)])
    held_out.iloc[:, 1:31].to_csv(tmp_path / "new.csv", index=False)
    page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    new = pd.read_csv(download(page, "new rows", tmp_path))
    assert new.iloc[:, -2].equals(held_out[f"{scores.index[0]} prediction"])

    look_at(page, "Mistakes")
    worst = held_out.Row[(chance_of_actual(held_out, scores.index[0])).idxmin()]
    page.get_by_text("Worst-predicted rows").wait_for()
    page.get_by_test_id("stDataFrame").hover(position={"x": 35, "y": 52})
    page.get_by_test_id("stDataFrame").click(position={"x": 36, "y": 53})
    page.wait_for_url(re.compile(rf"/model\?.*row={worst - 1}\b"))
    loss = scores.log_loss["Your booster" if scores.index[0] == "Your booster" else BOOSTER]
    expect(page.get_by_text("At the last stage")).to_contain_text(f"{loss:.3f}", timeout=90_000)


def chance_of_actual(held_out, title):
    chance = held_out[f"{title} P(malignant)"]
    return chance.where(held_out.target == "malignant", 1 - chance)


def test_cancel_frees_the_cpu_and_keeps_the_finished_models(visit, server):
    def busy_seconds():
        return sum(child.cpu_times().user for child in psutil.Process(server.pid).children(True))

    page = visit("/compare?data=face&points=2000&compare_search=full")
    page.get_by_test_id("stTable").wait_for()
    click(page, "Cancel")
    page.get_by_text("Cancelled.").wait_for()
    time.sleep(1)
    before = busy_seconds()
    time.sleep(1)
    assert busy_seconds() - before < 0.02
    expect(page.get_by_test_id("stTable")).to_contain_text("Gradient boosting")


def test_the_noisy_face_is_a_preset_on_which_the_svm_wins(visit):
    page = visit("/compare?points=50")
    click(page, "Noisy face")
    page.get_by_text("Scores on 5,000 held-out rows").wait_for()
    expect(page.get_by_text("Full grid")).to_be_visible()
    page.get_by_text("SVM is best.").wait_for()
    page.get_by_text("They differ most").wait_for()
    panels = page.locator(".st-key-surfaces .hm image")
    expect(panels).to_have_count(page.get_by_role("row").count())  # The map and its scale too.
    first, *_, gaps, _ = (panel.bounding_box() for panel in panels.all())
    assert [gaps[side] for side in ("y", "width")] == pytest.approx(
        [first["y"], first["width"]], abs=2
    )


def test_a_phone_shows_every_score_without_scrolling_sideways(visit):
    page = visit("/compare?data=moons&points=100", width=390)
    page.get_by_text("They differ most").wait_for()
    table = page.get_by_role("table")
    expect(table.get_by_text("Balanced accuracy")).to_be_visible()
    assert table.bounding_box()["width"] <= 390 - 2 * table.bounding_box()["x"]
    assert table.get_by_role("row").last.bounding_box()["height"] < 60
