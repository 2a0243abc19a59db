import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from gbt import DataError, limits
from gbt.ensembles.exchange import load_model, model_bytes
from gbt.ensembles.exchange.archive import Archive, Part, packed
from gbt.projects.project import TableFile, is_project, open_project
from tests.projects.shop import fitted, project

STORED = Path(__file__).parent / "stored"


def test_a_project_comes_back_whole():
    table, said, prepared, booster = fitted()
    extra = {"results": Part({"best": "booster"}, {"scores": np.arange(3.0)})}
    data = project(settings={"depth": "4"}, threshold=0.3, table=table, parts=extra).to_bytes()
    opened = open_project(data)
    assert (opened.schema, opened.said, opened.table) == (prepared.schema, said, table)
    assert (opened.settings, opened.threshold) == ({"depth": "4"}, 0.3)
    assert opened.parts["results"].arrays["scores"].tolist() == [0, 1, 2]
    assert opened.learned["spend"].high == prepared.dataset.features["spend"].max()
    assert opened.to_bytes() == data
    features, labels = prepared.dataset.features, np.array(prepared.dataset.classes)
    assert load_model(data).predict(features).tolist() == labels[booster.predict(features)].tolist()


def test_a_project_of_version_1_still_opens():
    opened = open_project(STORED / "version_1.gbt")
    assert (opened.schema.target, opened.said.target) == ("left", "left")
    assert (opened.settings, opened.threshold) == ({"depth": "3"}, 0.4)
    assert opened.table.content.startswith(b"id,spend,discount,joined,plan,left")
    assert opened.model.classes.tolist() == ["no", "yes"]


def test_a_project_is_told_from_other_files():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "a,b")
    data = project().to_bytes()
    assert is_project(data) and is_project(data[:100])
    assert not any(map(is_project, [file.getvalue(), b"PK", b"PKs,b\n1,2", b""]))
    with pytest.raises(DataError, match="not a project"):
        open_project(b"a,b\n1,2")
    with pytest.raises(DataError, match="holds a model, but not how its table was read"):
        open_project(model_bytes(fitted()[3], ".gbt"))


def test_a_table_over_the_limit_stays_packed(monkeypatch):
    data = project(table=TableFile("big.csv", bytes(2_000_000))).to_bytes()
    monkeypatch.setattr(limits, "MAX_UPLOAD_MB", 1)
    assert open_project(data, only_model=True).model.n_stages == 20
    with pytest.raises(DataError, match="over the limit"):
        open_project(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda facts: facts.pop("schema"),
        lambda facts: facts.update(threshold="high"),
        lambda facts: facts.update(settings=[]),
        lambda facts: facts["learned"].pop("spend"),
        lambda facts: facts["said"]["reading"].update(separator=3),
        lambda facts: facts["schema"]["columns"]["joined"].update(date_parts=["era"]),
        lambda facts: facts["schema"]["columns"]["plan"].update(categories=["a", "a"]),
        lambda facts: facts["schema"]["columns"]["plan"].pop("categories"),
    ],
)
def test_a_damaged_project_is_refused(damage):
    facts = Archive(io.BytesIO(project().to_bytes())).part("project").facts
    damage(facts)
    with pytest.raises(DataError, match="damaged"):
        open_project(packed({"project": Part(facts)}))
