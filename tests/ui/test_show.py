"""`gbt.show`, and what its saved pages do and do not hold."""

import base64
import gzip
import json
import re
import struct
import sys

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import log_loss, mean_squared_error

import gbt

HOSTILE = '</script><img src=x onerror="alert(1)">'


def customers(n_rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "income": rng.lognormal(10, 0.5, n_rows),
            "tenure": rng.normal(size=n_rows),
            "plan": pd.Categorical(rng.choice(["basic", HOSTILE], n_rows)),
        },
        index=pd.Index([f"K-{row}-{HOSTILE}" for row in range(n_rows)], name="customer"),
    )
    leaves = X.tenure + (X.plan == "basic") + rng.normal(size=n_rows) > 0.5
    return X, pd.Series(np.where(leaves, "yes", "no"), X.index, name=HOSTILE)


def unpack(packed):
    end = 4 + struct.unpack_from("<I", packed)[0]

    def revive(part):
        if "dtype" not in part:
            return part
        return np.frombuffer(packed, part["dtype"], part["length"], end + part["offset"])

    return json.loads(packed[4:end], object_hook=revive)


def cargo_of(page):
    return gzip.decompress(base64.b64decode(re.search(r'id="cargo">(.*?)<', page)[1]))


def saved(showing, tmp_path, **options):
    showing.save(tmp_path / "page.html", **options)
    return (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("held_out", "standing"),
    [(None, "unknown"), (True, "held out"), (False, "training"), (np.arange(400) >= 300, None)],
)
@pytest.mark.parametrize("n_columns", [2, 3])
def test_only_the_caller_says_which_rows_are_held_out(tmp_path, held_out, standing, n_columns):
    X, y = customers()
    X, y = X.iloc[:, :n_columns], y == "yes"
    theirs = xgboost.XGBClassifier(n_estimators=8, enable_categorical=True, n_jobs=1).fit(X, y)
    page = saved(gbt.show(theirs, X.iloc[:, ::-1], y, held_out=held_out), tmp_path)
    message, tested = unpack(cargo_of(page))["message"], slice(0 if standing else 300, None)
    assert (message["standing"], "dots" in message) == (standing, n_columns == 2)
    expected = log_loss(y[tested], theirs.predict_proba(X)[tested])
    assert message["model"]["loss"]["test"][-1] == pytest.approx(expected, rel=1e-5)
    if n_columns == 2:
        assert message["dots"]["isTest"].sum() == (0 if standing else 100)


@pytest.mark.parametrize("n_columns", [2, 3])
def test_a_page_without_rows_holds_no_rows_values_or_ids(tmp_path, n_columns):
    X, y = customers()
    X, y = X.iloc[:, :n_columns], np.random.default_rng(1).normal(size=len(X))
    showing = gbt.show(gbt.BoostingRegressor(5).fit(X, y), X, y)

    def found(page):
        cargo = cargo_of(page)
        # A column's two ends are a summary, which the page owns up to.
        values = np.concatenate([np.sort(each)[1:-1] for each in (X.income, X.tenure, y)])
        return sum(v.tobytes() in cargo or repr(float(v)).encode() in cargo for v in values)

    full, bare = saved(showing, tmp_path), saved(showing, tmp_path, rows=False)
    assert found(full) > 200 and found(bare) == 0
    for page, has_ids in ((full, n_columns == 3), (bare, False)):
        assert bool(re.search(rb"K-\d+-", page.encode() + cargo_of(page))) == has_ids
    assert "contains no row" in bare
    cargo = unpack(cargo_of(bare))
    if n_columns == 2:
        model, dots = cargo["message"]["model"], cargo["message"]["dots"]
        assert not any(map(len, [*dots.values(), *(side["dots"] for side in model["sides"])]))
    else:
        assert all(asked.startswith("pair") for asked in cargo["answers"])
        assert not any(len(unpack(each.tobytes())["rows"]) for each in cargo["answers"].values())


def test_a_page_names_exactly_the_rows_that_it_holds_and_keeps_text_as_text(tmp_path):
    X, y = customers()
    page = saved(gbt.show(gbt.BoostingClassifier(5).fit(X, y), X, y), tmp_path)
    answers = unpack(cargo_of(page))["answers"]
    rows = {int(asked[4:]) for asked in answers if asked.startswith("row ")}
    assert rows == {int(row) for row in re.findall(r"K-(\d+)-", page)}
    assert f"contains {len(rows)} of the 400 rows" in page
    assert "<img" not in page and page.count("</script>") == 3


def test_arrays_with_gaps_are_scored_whole_and_drawn_where_they_can_be(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = X.sum(axis=1)
    X[:15, 0] = np.nan
    forest = RandomForestRegressor(5, random_state=0).fit(X, y)
    message = unpack(cargo_of(saved(gbt.show(forest, X, y), tmp_path)))["message"]
    assert len(message["dots"]["x"]) == 185 and "15 rows with a gap" in message["notes"][0]
    expected = mean_squared_error(y, forest.predict(X))
    assert message["model"]["loss"]["test"][-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda X, y: {"X": X.drop(columns="plan")}, "lacks"),
        (lambda X, y: {"y": y[:10]}, "one value for each"),
        (lambda X, y: {"y": y.where(y == "yes")}, "missing values"),
        (lambda X, y: {"y": y.str.upper()}, "classes are"),
        (lambda X, y: {"held_out": [1, 2]}, "held_out must be"),
        (lambda X, y: {"model": gbt.BoostingClassifier()}, "not been fitted"),
    ],
)
def test_what_does_not_fit_together_is_refused(change, words):
    X, y = customers(60)
    given = {"model": gbt.BoostingClassifier(2).fit(X, y), "X": X, "y": y}
    with pytest.raises(gbt.DataError, match=words):
        gbt.show(**given | change(X, y))


def test_without_anywidget_a_notebook_gets_the_saved_page(monkeypatch):
    X, y = customers(60)
    showing = gbt.show(gbt.BoostingClassifier(2).fit(X, y), X, y)
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.warns(UserWarning, match=r"pip install \"\.\[notebook\]\""):
        frame = showing._repr_mimebundle_()["text/html"]
    assert frame.startswith("<iframe") and frame.count("<") == 2
