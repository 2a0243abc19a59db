"""Scripts that version 0.2.0 gave for download still run."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "version_1"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::gbt.TableNote")
@pytest.mark.parametrize(
    ("name", "rows", "models"),
    [("file", 60, 5), ("bundled", 150, 5), ("generator", 100, 6), ("drawing", 40, 5)],
)
def test_a_downloaded_script_still_compares_its_rows(name, rows, models, monkeypatch, capsys):
    monkeypatch.chdir(FOLDER)
    exec((FOLDER / f"{name}.py.txt").read_text(), ran := {})
    result = ran["result"]
    assert (len(result.train_rows) + len(result.test_rows), len(result.scores)) == (rows, models)
    assert result.scores.roc_auc.max() > 0.85
    assert result.verdict in capsys.readouterr().out
