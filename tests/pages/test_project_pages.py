"""Projects, saved from the pages and opened on Your data."""

from dataclasses import replace
from pathlib import Path

import lightgbm
import numpy as np
import pytest
from streamlit.util import calc_hash

from gbt import compare
from gbt.data.gym import members
from gbt.data.preparing import prepare
from gbt.ensembles.exchange import model_bytes
from gbt.experiments.model.export import fitted_model
from gbt.experiments.settings import Settings
from gbt.projects.project import open_project
from gbt.ui.data.upload import Draft, take
from gbt.ui.keeper import parts
from gbt.ui.runtime.work import Work

#: Saved from Compare, with costs. A later release must open it as it is.
STORED = Path(__file__).parents[1] / "projects" / "stored" / "compared_v1.gbt"


def bring(page, name, content):
    page._page_hash = calc_hash("data")
    page.run().file_uploader[0].set_value((name, content, "application/octet-stream")).run()
    assert not page.exception
    return page


def go_to(page, name):
    page._page_hash = calc_hash(name)
    assert not page.run().exception
    return page


def state(page):
    return page.session_state["visitor"]


def without_table():
    return replace(open_project(STORED), table=None, parts={}).to_bytes()


def test_a_stored_project_gives_its_corrections_costs_and_results(open_page):
    page, project = bring(open_page("data"), "gym.gbt", STORED.read_bytes()), open_project(STORED)
    assert state(page).work.upload.prepared.schema == project.schema
    assert project.schema["fee"].unit == "€"
    go_to(page, "compare").segmented_control(key="option_compare_view").set_value("mistakes").run()
    assert page.number_input[0].value == 7
    next(menu for menu in page.selectbox if menu.label == "Model").select("Gradient boosting").run()
    assert float(page.metric[0].value) == pytest.approx(project.threshold, rel=0.01)
    [found] = (
        j.result for j in state(page).work.jobs.values() if j.steps.__name__ == "score_models"
    )
    saved = project.parts["comparison"].facts["held_out"]["outcomes"]
    assert [o.seconds for o in found.outcomes] == [o["seconds"] for o in saved]  # So no refit.


def test_a_project_without_its_table_waits_for_one_through_a_wrong_file_and_a_restart(open_page):
    page = bring(open_page("data"), "gym.gbt", without_table())
    assert "without its table" in page.info[0].value
    bring(page, "other.csv", b"a,b\n" + b"1,2\n3,4\n" * 30)
    assert "lacks columns" in page.error[0].value

    parts.unpack(restored := Work(parts=state(page).work.parts))
    assert restored.draft.project.content == state(page).work.draft.project.content

    bring(page, "next.csv", members().tail(300).to_csv(index=False).encode())
    project, work = open_project(STORED), state(page).work
    assert work.upload.prepared.schema.used == project.schema.used
    assert state(page).choices["trees"] == project.settings["trees"]
    assert work.model_file.model.n_stages == project.model.n_stages
    assert any("trained on" in menu.label for menu in go_to(page, "model").selectbox)


def test_the_guesses_of_the_release_that_saved_a_project_stand():
    project = open_project(STORED)
    guessed = project.schema.changed("locker row", role="unused", categories=None)
    take(work := Work(), Draft(replace(project, schema=guessed).to_bytes(), "old.gbt"))
    assert work.upload.prepared.schema.used == guessed.used != project.schema.used


def test_a_damaged_project_loses_nothing(open_page):
    page = bring(open_page("data", depth=5), "mine.csv", members().head(80).to_csv().encode())
    before, choices = state(page).work.upload, dict(state(page).choices)
    bring(page, "gym.gbt", STORED.read_bytes()[:3000])
    assert "damaged" in page.error[0].value
    assert (state(page).work.upload, state(page).choices) == (before, choices)


def test_a_hosts_project_opens_by_its_link_as_the_visitors_own(open_page, monkeypatch):
    monkeypatch.setenv("GBT_DATA_DIR", str(STORED.parent))
    page = open_page("data", data=STORED.name)
    assert state(page).choices["data"] == "uploaded"
    assert state(page).work.own_data["uploaded"].private


def test_compares_files_predict_what_was_scored():
    dataset = prepare(members().head(200), "cancelled").dataset
    found = compare(dataset)
    scored = found.outcome("Gradient boosting")
    model = fitted_model(dataset, found.request, Settings().with_parameters(scored.parameters))
    assert list(model.classes) == list(dataset.classes)
    rows = dataset.features.iloc[found.test_rows]
    theirs = lightgbm.Booster(model_str=model_bytes(model, ".txt").decode())
    np.testing.assert_allclose(theirs.predict(rows), scored.predicted[:, 1], atol=1e-5)
