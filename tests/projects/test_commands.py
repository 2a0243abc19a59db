import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gbt
from gbt import launcher, limits
from gbt.data.catalogue import DATA_FILE, host_files
from gbt.projects import commands
from gbt.projects.project import open_project
from gbt.projects.results import RESULTS, saved_results
from tests.projects.shop import customers, fitted, project

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def run(capsysbinary, tmp_path, monkeypatch):
    """In a folder with shop.gbt and new.csv. Gives the exit code, the output and the notes."""
    monkeypatch.chdir(tmp_path)
    Path("shop.gbt").write_bytes(project(threshold=0.2).to_bytes())
    customers(50, seed=2).drop(columns="left").to_csv("new.csv", index=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gbt", *map(str, arguments)])
        try:
            code = launcher.main()
        except SystemExit as exit:
            code = exit.code
        return code or 0, *(text.decode() for text in capsysbinary.readouterr())

    return run


def expected(path):
    _, _, prepared, booster = fitted()
    return booster.predict_proba(prepared.features_of(Path(path).read_bytes())[0])[:, 1]


@pytest.mark.parametrize(("flags", "threshold"), [([], 0.2), (["--threshold", "0.9"], 0.9)])
def test_predictions_follow_the_users_columns_and_the_threshold(run, flags, threshold):
    code, out, notes = run("predict", "shop.gbt", "new.csv", *flags)
    found, chances = pd.read_csv(io.StringIO(out)), expected("new.csv")
    assert code == 0 and out.startswith("id,") and notes.endswith("Predicted 50 rows.\n")
    pd.testing.assert_frame_equal(found.iloc[:, :-2], pd.read_csv("new.csv"))
    np.testing.assert_allclose(found["left P(yes)"], chances)
    assert found["left prediction"].tolist() == np.where(chances > threshold, "yes", "no").tolist()


def test_a_project_of_version_1_predicts_what_it_did(run):
    _, out, _ = run("predict", STORED / "version_1.gbt", STORED / "version_1.csv")
    found = pd.read_csv(io.StringIO(out))
    np.testing.assert_allclose(found["left P(yes)"], found["expected"], rtol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["long.csv", "long.parquet"])
def test_a_file_past_the_limits_is_scored_in_pieces(run, monkeypatch, name):
    rows = customers(130_000, seed=3)
    rows.to_csv(name, index=False) if name.endswith("csv") else rows.to_parquet(name)
    chances = expected(name)
    monkeypatch.setattr(limits, "MAX_UPLOAD_MB", 1)
    monkeypatch.setattr(limits, "MAX_ROWS", 100_000)
    assert run("predict", "shop.gbt", name, "-o", "out.csv")[0] == 0
    found = pd.read_csv("out.csv")
    assert found["id"].tolist() == rows["id"].tolist()
    assert np.array_equal(found["left P(yes)"], chances)


def test_cells_cannot_run_in_a_spreadsheet_or_a_terminal(run):
    customers(20).assign(id="=1+1", plan="\033[2J").to_csv("new.csv", index=False)
    _, out, notes = run("predict", "shop.gbt", "new.csv")
    assert "\n'=1+1," in out and "first table does not have" in notes and "\033" not in notes


@pytest.mark.parametrize("failure", [gbt.DataError("Bad row."), KeyboardInterrupt()])
def test_a_failure_leaves_the_old_file_and_no_other(run, monkeypatch, failure):
    def fails_half_way(project, table):
        yield b"half", 1
        raise failure

    monkeypatch.setattr(commands, "predicted_csv", fails_half_way)
    Path("out.csv").write_text("kept")
    assert run("predict", "shop.gbt", "new.csv", "-o", "out.csv")[0] in (1, 130)
    assert Path("out.csv").read_text() == "kept"
    assert {path.name for path in Path().iterdir()} == {"shop.gbt", "new.csv", "out.csv"}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("predict shop.gbt absent.csv", 1, "“absent.csv” cannot be opened"),
        ("predict absent.gbt new.csv", 1, "No such file or directory: absent.gbt"),
        ("predict new.csv shop.gbt", 1, "not a project"),
        ("predict shop.gbt new.csv -o new.csv", 1, "would lose a file"),
        ("predict shop.gbt new.csv -o absent/out.csv", 1, "does not exist"),
        ("predict shop.gbt new.csv --threshold 2", 2, "not between 0 and 1"),
        ("predict shop.gbt", 2, "required: table"),
        ("compare new.csv --target churn", 1, "no column “churn”"),
        ("compare new.csv --target spend --miss 5", 1, "needs a target with two classes"),
        ("compare new.csv --miss 5 --threshold 0.2", 1, "only one of them"),
        ("compare shop.gbt", 1, "a project, not a table"),
        ("perdict shop.gbt new.csv", 2, "no file or command called 'perdict'"),
    ],
)
def test_mistakes_get_a_message_and_an_exit_code(run, arguments, code, words):
    found, out, notes = run(*arguments.split())
    assert (found, out) == (code, "") and words in notes


@pytest.mark.slow
def test_compare_gives_the_verdict_a_report_and_a_project_that_predicts(run):
    customers(150).to_csv("shop.csv", index=False)
    files = ["--report", "report.html", "--project", "tuned.gbt", "--with-table"]
    code, out, _ = run("compare", "shop.csv", "--target", "left", "--miss", "5", *files)
    with pytest.warns(gbt.TableNote):
        found = gbt.compare(gbt.read_table("shop.csv"), "left")
    assert code == 0 and out.endswith(f"{found.verdict}\n")
    assert "Gradient boosting" in Path("report.html").read_text()

    saved, booster = open_project("tuned.gbt"), found.outcome("Gradient boosting")
    assert saved.table.content == Path("shop.csv").read_bytes()
    kept = saved_results(saved.parts[RESULTS], found.dataset).known.outcomes
    assert {o.title: o.scores for o in kept} == {o.title: o.scores for o in found.outcomes}
    assert saved.threshold == found.decide(miss=5).loc[booster.title, "threshold"]
    predicted = pd.read_csv(io.StringIO(run("predict", "tuned.gbt", "shop.csv")[1]))
    held_out = predicted["left P(yes)"][found.test_rows]  # Compare keeps clear of 0 and 1.
    np.testing.assert_allclose(held_out, booster.predicted[:, 1], atol=2e-6)


def test_the_dashboard_gets_streamlits_flags_and_only_the_file_named(run, monkeypatch):
    from streamlit import cli_util, config, runtime
    from streamlit.web import cli

    started, opened = [], []
    monkeypatch.setattr(cli, "main", lambda arguments, **_: started.append(arguments[3:]))
    monkeypatch.setattr(cli_util, "open_browser", opened.append)
    monkeypatch.setattr(launcher.threading.Thread, "start", launcher.threading.Thread.run)
    monkeypatch.setattr(runtime, "exists", lambda: True)
    options = {"server.headless": False, "server.address": "localhost", "server.port": 8600}
    usual = config.get_option
    monkeypatch.setattr(config, "get_option", lambda name: options.get(name, usual(name)))
    monkeypatch.setenv(DATA_FILE, "")
    run("--server.port", "8600")
    assert host_files() == {}
    run("new.csv", "--server.port", "8600")
    assert started == [["--server.port", "8600"]] * 2
    assert opened == ["http://localhost:8600", "http://localhost:8600/data?data=new.csv"]
    assert host_files() == {"new.csv": Path("new.csv").absolute()}
    assert "gbt predict" in run("--help")[1]
