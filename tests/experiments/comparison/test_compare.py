import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from gbt import BoostingClassifier, DataError, compare, read_table
from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.experiments.comparison import plan
from gbt.experiments.comparison.plan import Request, capped_split, plan_notes, tuning_rows
from gbt.experiments.comparison.steps import score_split
from gbt.experiments.progress import last_result
from gbt.models import registry

CONTENDERS = ["Gradient boosting", "Random forest", "SVM"]
EXTRAS = ("linear", "tree")


def noise(rows, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return table.assign(y=rng.choice(["no", "yes"], rows))


def test_importing_gbt_loads_no_streamlit():
    code = "import gbt, sys; print(sorted(gbt.__all__), 'streamlit' in sys.modules)"
    names = [
        "BoostingClassifier",
        "BoostingRegressor",
        "DataError",
        "TableNote",
        "TreeModel",
        "compare",
        "load_model",
        "read_table",
        "save_model",
        "show",
        "tune",
    ]
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{names} False\n"


@pytest.mark.slow
def test_the_svm_wins_on_the_noisy_face():
    face = generate("face", 7000)
    request = Request(test_size=5 / 7, plain_trees=True)
    found = last_result(score_split(capped_split(face, request), request))
    assert (len(found.train_rows), len(found.test_rows)) == (2000, 5000)
    assert found.verdict.startswith("SVM is best.")
    test, auc = face.with_rows(found.test_rows), found.scores["roc_auc"]
    ceiling = reference.roc_auc_score(test.target, face.truth(test.features)[:, 1])
    full_grid = pd.Series([0.868, 0.870, 0.890], CONTENDERS)  # scikit-learn under GridSearchCV.
    assert auc[CONTENDERS].between(full_grid - 0.005, ceiling).all()
    for title, model in found.models.items():
        p = model.predict(test.features)
        assert auc[title] == pytest.approx(reference.roc_auc_score(test.target, p[:, 1]))
        assert found.scores.log_loss[title] == pytest.approx(reference.log_loss(test.target, p))
    assert auc.between(
        found.intervals.roc_auc_low - 1e-9, found.intervals.roc_auc_high + 1e-9
    ).all()


@pytest.mark.slow
def test_every_model_learns_the_clean_face():
    scores = compare(generate("clean-face", 7000), test_size=5 / 7).scores.loc[CONTENDERS]
    assert (scores.roc_auc > 0.98).all()
    assert (scores.accuracy > 0.95).all()


@pytest.mark.slow
def test_with_shuffled_labels_every_model_scores_at_chance():
    moons = generate("moons", 2500)
    shuffled = replace(moons, target=np.random.default_rng(0).permutation(moons.target))
    found = compare(shuffled, test_size=0.8, extra_models=EXTRAS)
    assert len(found.scores) == 6
    assert found.scores.roc_auc.between(0.46, 0.54).all()  # Three standard errors.
    assert found.verdict.startswith("No model")


@pytest.mark.slow
def test_duplicated_records_do_not_inflate_the_scores():
    copied = noise(400).sample(1200, replace=True, random_state=0)
    found = compare(copied, "y")
    assert found.scores.roc_auc.max() < 0.65
    assert found.verdict.startswith("No model")
    assert any("may repeat another" in note for note in found.notes)


def test_a_few_categorical_columns_whose_rows_repeat_are_scored_fairly():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 4, (900, 2))
    # No cell can be guessed from the others, so holding whole cells out would score at chance.
    label = rng.permutation(np.arange(16) % 2)[codes @ [4, 1]] ^ (rng.random(900) < 0.1)
    table = pd.DataFrame(np.array(list("abcd"))[codes], columns=["p", "q"]).assign(y=label)
    assert compare(table, "y").scores.accuracy[CONTENDERS].between(0.85, 0.95).all()


@pytest.mark.slow
def test_held_out_rows_have_no_influence_on_tuning_encoding_or_fitting():
    data = generate("moons", 200)
    data.features.iloc[::7, 0] = np.nan
    first = compare(data, extra_models=["linear"])
    wrecked = data.features.copy()
    wrecked.iloc[first.test_rows] *= 1000
    second = compare(replace(data, features=wrecked), extra_models=["linear"])
    for title, model in first.models.items():
        np.testing.assert_array_equal(
            model.predict(data.features), second.models[title].predict(data.features)
        )


@pytest.mark.parametrize("counts", [(30, 30, 2, 1), (40, 4), (6, 2, 2), (5, 5)])
@pytest.mark.slow
def test_classes_of_few_rows_give_finite_scores(counts):
    table = noise(sum(counts)).assign(y=np.repeat(list("abcd")[: len(counts)], counts))
    found = compare(table, "y", extra_models=EXTRAS)
    assert np.isfinite(found.scores).all(axis=None)
    assert np.isfinite(found.intervals).all(axis=None)
    assert any("“d”" in note for note in found.notes) == (1 in counts)


def test_a_second_class_needs_two_rows():
    with pytest.raises(DataError, match="two different rows each"):
        compare(noise(40).assign(y=["a"] * 39 + ["b"]), "y")
    assert compare(noise(40).assign(y=["a"] * 38 + ["b"] * 2), "y").target.sum() == 1


@pytest.mark.parametrize("rows", [[], [0, 1, 2], [0] * 20])
def test_too_few_different_points_are_refused(rows):
    with pytest.raises(DataError, match="Add"):
        compare(generate("xor", 10).with_rows(np.array(rows, dtype=int)))


def test_regression_with_gaps_categories_and_extreme_units():
    rng = np.random.default_rng(0)
    size, kind = rng.random(400), rng.choice(["flat", "house", None], 400)
    price = 1e9 + 1e6 * (size + (kind == "house") + rng.normal(0, 0.05, 400))
    table = pd.DataFrame({"size": size * 1e-9, "kind": kind, "price": price})
    table["rare"] = np.where(np.arange(400) < 2, rng.random(400) * 1e40, np.nan)
    scores = compare(table, "price", extra_models=EXTRAS).scores
    assert list(scores)[:3] == ["rmse", "mae", "r2"]
    assert scores.r2[[*CONTENDERS, "Linear regression", "Single tree"]].min() > 0.9
    assert abs(scores.r2["Baseline"]) < 0.05


def test_a_capped_svm_says_so_and_stays_calibrated(monkeypatch):
    small = replace(registry.MODELS["svm"], max_rows=600, max_tuning_rows=200)
    monkeypatch.setitem(registry.MODELS, "svm", small)
    monkeypatch.setattr(plan, "TUNING_BUDGET", (0, 500, 500))
    found = compare(generate("moons", 3000))
    assert "SVM: tuned on folds of only 200 rows and fitted to a subsample of 600" in " ".join(
        found.notes
    )
    assert found.models["SVM"].estimator.shape_fit_[0] == 600
    assert found.scores.log_loss["SVM"] < 0.15


@pytest.mark.parametrize(
    ("rows", "columns", "sizes"),
    [(1_000_000, 2, (200_000, 30_000, 10_000)), (4000, 2000, (2800, 1200, 1000))],
)
def test_large_tables_are_sampled_and_the_notes_say_so(rows, columns, sizes):
    features = pd.DataFrame(np.random.default_rng(0).random((rows, columns)))
    made = capped_split(Dataset("large", features, np.arange(rows) % 2, ("0", "1")), Request())
    assert (
        len(made.train_rows),
        len(made.test_rows),
        tuning_rows(made),
    ) == sizes
    assert all(f"{size:,}" in plan_notes(made)[0] for size in sizes)
    assert ("770,000 rows" in " ".join(plan_notes(made))) == (rows == 1_000_000)


def test_the_full_grid_is_the_face_experiments(monkeypatch):
    monkeypatch.setattr(registry, "FULL_TREE_COUNTS", (2, 5, 10, 20, 30))
    found = compare(generate("clean-face", 80), full_grid=True)
    tried = {outcome.name: [t.parameters for t in outcome.trials] for outcome in found.contenders}
    assert [len(tried[name]) for name in ("boosting", "forest", "svm")] == [5, 10, 12]
    assert {p["C"] for p in tried["svm"]} == {1e3, 1e4, 1e5}
    assert {p["max_features"] for p in tried["forest"]} == {1, 2}


@pytest.mark.parametrize("wrong", [{"extra_models": ["knn"]}, {"test_size": 30}, {"target": "y"}])
def test_bad_arguments_are_named(wrong):
    with pytest.raises(ValueError, match=r"knn|test_size|own target"):
        compare(generate("xor", 100), **wrong)


@pytest.mark.parametrize("file", ["titanic_train.csv", "ecoli.data", "breast_cancer_kaggle.csv"])
@pytest.mark.slow
def test_real_files_score_near_their_references(shared_data, file):
    entries = json.loads((shared_data / "real" / "manifest.json").read_text())
    [entry] = [entry for entry in entries if entry["file"] == file]
    table = read_table(shared_data / "real" / file)
    # The reference is over all rows, and one split of a small table is off by chance alone.
    scores = sum(compare(table, entry["target"], random_state=seed).scores for seed in (0, 1)) / 2
    assert np.allclose(scores[entry["metric"]][CONTENDERS], entry["reference"], atol=0.06)


def test_a_booster_of_ones_own_joins_as_it_is():
    data, parameters = generate("moons", 200), {"max_depth": 4, "n_estimators": 7}
    found = compare(data, own_booster=parameters)
    train, test = (data.with_rows(rows) for rows in (found.train_rows, found.test_rows))
    alone = BoostingClassifier(**parameters, random_state=0).fit(train.features, train.target)
    own = found.outcome("Your booster").predicted
    np.testing.assert_allclose(own, alone.predict_proba(test.features), atol=1e-5)
    with pytest.raises(ValueError, match="no 'depth'; choose from"):
        compare(data, own_booster={"depth": 4})
