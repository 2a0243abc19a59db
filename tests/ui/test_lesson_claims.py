"""What the lessons say of other libraries, asked of the libraries themselves."""

import json

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from gbt.booster.formulas import gain
from gbt.data.generators import generate

DATA = generate("spiral", 3000)
X, y = DATA.features.to_numpy(), DATA.target
WITH_GAPS = np.where(np.arange(len(X))[:, None] % 10, X, np.nan)


def test_a_resample_leaves_out_about_a_third():
    [rows] = BaggingClassifier(n_estimators=1, random_state=0).fit(X, y).estimators_samples_
    assert len(rows) == len(y)
    assert 1 - len(set(rows)) / len(y) == pytest.approx(1 / 3, abs=0.05)


def test_adaboost_follows_the_lessons_steps():
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=10).fit(X, y)
    weights, vote, sign = np.ones(len(y)), np.zeros(len(y)), 2 * y - 1
    for tree, their_say in zip(model.estimators_, model.estimator_weights_, strict=True):
        is_wrong = tree.predict(X) != y
        error = np.average(is_wrong, weights=weights)
        say = np.log((1 - error) / error)
        weights[is_wrong] *= np.exp(say)
        vote += say * (2 * tree.predict(X) - 1)
        assert say == pytest.approx(their_say)
        assert np.average(is_wrong, weights=weights) == pytest.approx(0.5)
        losses = np.exp(-sign * vote / 2)
        np.testing.assert_allclose(weights / weights.sum(), losses / losses.sum())
    assert np.array_equal(vote > 0, model.predict(X))


def test_xgboost():
    xgboost = pytest.importorskip("xgboost")

    def first_tree(X, **parameters):
        model = xgboost.XGBClassifier(n_estimators=1, n_jobs=1, base_score=0.5, **parameters)
        booster = model.fit(X, y).get_booster()
        return booster, json.loads(booster.get_dump(with_stats=True, dump_format="json")[0])

    config = json.loads(first_tree(WITH_GAPS)[0].save_config())["learner"]["gradient_booster"]
    usual = config["tree_train_param"]
    assert [usual[name] for name in ("grow_policy", "max_depth", "lambda")] == [
        "depthwise",
        "6",
        "1",
    ]
    assert "hist" in config["updater"][0]["name"]
    root = first_tree(X, grow_policy="lossguide")[1]
    left = X[:, int(root["split"][1:])].astype("f4") < np.float32(root["split_condition"])
    ours = gain((y - 0.5)[left].sum(), left.sum() / 4, (y - 0.5).sum(), len(y) / 4, l2=1.0)
    assert root["gain"] == pytest.approx(ours, rel=1e-4)
    assert "split" in first_tree(X, max_depth=1, gamma=0.99 * ours)[1]
    assert "leaf" in first_tree(X, max_depth=1, gamma=1.01 * ours)[1]


def test_lightgbm():
    lightgbm = pytest.importorskip("lightgbm")
    booster = lightgbm.LGBMClassifier(n_estimators=1, n_jobs=1, verbose=-1).fit(WITH_GAPS, y)
    text = booster.booster_.model_to_string()
    for usual in ("num_leaves: 31", "max_depth: -1", "enable_bundle: 1", "strategy: bagging"):
        assert f"{usual}]" in text
    waiting = [booster.booster_.dump_model()["tree_info"][0]["tree_structure"]]
    for turn in range(30):
        waiting.sort(key=lambda node: node.get("split_gain", 0))
        node = waiting.pop()
        assert node["split_index"] == turn
        waiting += [node["left_child"], node["right_child"]]


def test_catboost():
    catboost = pytest.importorskip("catboost")

    def fitted(**parameters):
        quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
        return catboost.CatBoostClassifier(iterations=1, **quiet, **parameters).fit(WITH_GAPS, y)

    model = fitted()
    usual = model.get_all_params()
    assert (usual["grow_policy"], usual["depth"]) == ("SymmetricTree", 6)
    assert usual["leaf_estimation_method"] == "Newton"
    assert list(model.get_tree_leaf_counts()) == [64]
    for growth in ("Depthwise", "Lossguide"):
        assert fitted(grow_policy=growth).get_all_params()["grow_policy"] == growth
