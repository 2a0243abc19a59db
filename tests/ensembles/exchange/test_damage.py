"""Files that are cut short, edited, too large or not models at all."""

import io
import json
import pickle
import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pytest
import xgboost as xgb
from hypothesis import given, settings
from hypothesis import strategies as st

from gbt import BoostingClassifier, DataError, limits
from gbt.ensembles.exchange import load_model, model_bytes
from gbt.ensembles.exchange.archive import Archive, Part, packed
from tests.ensembles.exchange.tables import table, target

X = table(n_towns=6)
KINDS = ["json", "ubj", "txt", "gbt"]
ODD_NUMBERS = [-1, 0, 1, 2, 3, 7, 300, 2**31 - 1, -(2**31), 10**30, 0.5, 1e308, np.nan, np.inf]


@cache
def sound(kind):
    y, small = target(X, 3), {"n_estimators": 2, "max_depth": 3, "n_jobs": 1}
    if kind == "gbt":
        return model_bytes(BoostingClassifier(**small).fit(X, y), ".gbt")
    if kind == "txt":
        model = lgb.LGBMClassifier(**small, min_data_per_group=3, verbose=-1).fit(X, y)
        return model.booster_.model_to_string().encode()
    model = xgb.XGBClassifier(**small, enable_categorical=True).fit(X, y)
    return bytes(model.get_booster().save_raw(kind))


def is_refused_or_usable(data):
    try:
        model = load_model(data)
    except DataError:
        return True
    ensemble, rows = model.ensemble, np.ones((20, len(model.categories)))
    rows[::2] = np.nan
    scores, parts = ensemble.scores(rows), ensemble.contributions(rows).reshape(20, -1)
    return np.isfinite(scores).all() and np.isfinite(parts).all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_is_cut_short_is_refused(kind):
    data = sound(kind)
    end = data.index(b"end of trees") if kind == "txt" else len(data)
    for length in [*range(12), *range(12, end, end // 60), end - 1]:
        with pytest.raises(DataError):
            load_model(data[:length])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=100)
@given(seed=st.integers(0, 2**32))
def test_changed_bytes(kind, seed):
    data, rng = bytearray(sound(kind)), np.random.default_rng(seed)
    data[rng.integers(len(data))] = rng.choice([0, 1, 127, 255, rng.integers(256), *b"\n =-9"])
    assert is_refused_or_usable(data)


@pytest.mark.parametrize("kind", ["json", "txt"])
@settings(max_examples=200)
@given(seed=st.integers(0, 2**32), number=st.sampled_from([*ODD_NUMBERS, ""]))
def test_changed_numbers(kind, seed, number):
    data = sound(kind)
    found = list(re.finditer(rb"-?\d[\d.Ee+-]*", data.split(b"end of trees")[0]))
    start, end = found[np.random.default_rng(seed).integers(len(found))].span()
    assert is_refused_or_usable(data[:start] + str(number).encode() + data[end:])


def own_part():
    facts, arrays = Archive(io.BytesIO(sound("gbt"))).part("model")
    return Part(facts, {name: array.copy() for name, array in arrays.items()})


@settings(max_examples=200)
@given(seed=st.integers(0, 2**32), number=st.sampled_from(ODD_NUMBERS))
def test_changed_nodes_in_our_own_file(seed, number):
    part, rng = own_part(), np.random.default_rng(seed)
    array = part.arrays[rng.choice(list(part.arrays))]
    with np.errstate(invalid="ignore"):
        array[rng.integers(len(array))] = np.array(float(number)).astype(array.dtype)
    assert is_refused_or_usable(packed({"model": part}))


@pytest.mark.parametrize("odd", [None, 0, -1, "x", [], [[1]], [None], {}, [1, 1, 1], np.nan])
def test_changed_facts_in_our_own_file(odd):
    facts, arrays = own_part()
    for name in facts:
        assert is_refused_or_usable(packed({"model": Part(facts | {name: odd}, arrays)}))


@pytest.mark.parametrize(
    ("kind", "old", "new", "words"),
    [
        ("txt", rb"left_child=\d", b"left_child=0", "do not form trees"),
        ("txt", rb"num_leaves=\d+", b"num_leaves=2000000000", "GBT_MAX_MODEL_NODES"),
        ("txt", rb"split_feature=\d", b"split_feature=6", "damaged"),
        ("txt", rb"(?s)Tree=5.*(?=end of trees)", b"", "lacks some of its trees"),
        ("txt", rb"(?s)\[objective.*", b"", "cut short"),
        ("json", rb'"left_children":\[1,\d', b'"left_children":[1,1', "damaged"),
        ("json", rb'"tree_info":\[0,', b'"tree_info":[', "do not match its classes"),
        ("json", rb'"categories_sizes":\[\d', b'"categories_sizes":[99999999', "categories"),
        ("json", rb'"num_class":"3"', b'"num_class":"2000000000"', "over the limit"),
        ("json", rb'"id":0', b'"id":0,"id":0', "damaged"),
    ],
)
def test_edits_that_would_lead_native_code_astray(kind, old, new, words):
    with pytest.raises(DataError, match=words):
        load_model(re.sub(old, new, sound(kind), count=1))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["TREES", "NODES", "DEPTH", "COLUMNS", "MB"])
def test_each_limit_is_named(kind, name, monkeypatch):
    data = sound(kind)
    monkeypatch.setattr(limits, f"MAX_MODEL_{name}", 0.001 if name == "MB" else 2)
    with pytest.raises(DataError, match=f"GBT_MAX_MODEL_{name}"):
        load_model(data)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def rezipped(changes, method=zipfile.ZIP_DEFLATED):
    archive = zipfile.ZipFile(io.BytesIO(sound("gbt")))
    return zipped({name: archive.read(name) for name in archive.namelist()} | changes, method)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"a,b\n1,2\n", "not a model that gbt reads"),
        (lambda: b'{"a": 1}', "JSON, but not a model"),
        (lambda: b'{"a":' * 200_000, "damaged"),
        (lambda: b"{i\x01a" + b"[" * 200_000, "damaged"),
        (lambda: b'{"a":[' + b"[]," * 10_000_000, "more parts than any model"),
        (lambda: b"{i\x01a[#l\x01\0\0\0" + b"Z" * 2**24, "more parts than any model"),
        (lambda: zipped({"table.csv": "a,b"}), "not a .gbt file"),
        (lambda: packed({"table": Part({})}), "has no “model”"),
        (lambda: rezipped({"model/value": bytes(20_000_000)}), "damaged"),
        (lambda: rezipped({}, zipfile.ZIP_BZIP2), "damaged"),
        (lambda: rezipped({"index.json": json.dumps({"format": "gbt", "version": 2})}), "newer"),
    ],
)
def test_other_files(make, words):
    with pytest.raises(DataError, match=words):
        load_model(make())


def test_a_pickle_is_never_opened(tmp_path):
    class Telltale:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    with pytest.raises(DataError, match="is a pickle"):
        load_model(pickle.dumps(Telltale()))
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize(("library", "kind"), [("treelite", "txt"), ("onnx", "gbt")])
def test_a_missing_extra_names_its_install_command(library, kind, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=re.escape('pip install ".[exchange]"')):
        model_bytes(sound(kind), ".onnx")


@pytest.mark.slow
def test_files_open_without_their_libraries(tmp_path):
    for kind in KINDS:
        (tmp_path / kind).write_bytes(sound(kind))
    script = """
import sys
sys.modules.update(xgboost=None, lightgbm=None, catboost=None)
from gbt.ensembles.exchange import load_model
assert "treelite" not in sys.modules and "onnx" not in sys.modules
print(*(load_model(path).n_stages for path in sys.argv[1:]))
"""
    command = [sys.executable, "-c", script, *(tmp_path / kind for kind in KINDS)]
    root = Path(__file__).parents[3]
    assert subprocess.check_output(command, text=True, cwd=root).split() == ["2"] * 4
