import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gbt import DataError, limits
from gbt.ensembles.exchange import load_model
from gbt.ensembles.exchange.archive import Archive, Part, packed
from gbt.ensembles.exchange.model_part import MODEL, as_part

#: Never write these again. The table's last columns are what the estimator itself predicted.
STORED = Path(__file__).parent / "stored"


def test_a_file_of_version_1_still_opens():
    model, rows = load_model(STORED / "version_1.gbt"), pd.read_csv(STORED / "version_1.csv")
    assert model.classes.tolist() == ["löw", "mid", "top"]
    assert model.source == ("gbt", "log_loss")
    np.testing.assert_allclose(model.predict_proba(rows), rows[model.classes], rtol=1e-12)


def test_a_model_opens_among_other_parts_without_unpacking_them(monkeypatch):
    model = load_model(STORED / "version_1.gbt")
    cells = np.arange(600_000, dtype=">f8").reshape(2, -1).T
    others = {"settings": Part({"depth": 3, "name": "é"}), "table": Part(None, {"cells": cells})}
    archive = Archive(io.BytesIO(data := packed(others | {MODEL: as_part(model)})))
    assert "table" in archive and "results" not in archive
    assert archive.part("settings") == others["settings"]
    assert np.array_equal(archive.part("table").arrays["cells"], cells)

    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 1)
    assert load_model(data).names == model.names
    with pytest.raises(DataError, match="GBT_MAX_UNPACKED_MB"):
        archive.part("table")


def test_only_numbers_are_packed():
    with pytest.raises(TypeError, match="not plain numbers"):
        packed({"table": Part({}, {"cells": np.array([object()])})})
