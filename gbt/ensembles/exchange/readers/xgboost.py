"""XGBoost's JSON and UBJSON."""

import json
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gbt.booster.columns import MAX_CATEGORIES
from gbt.booster.ensemble import Output
from gbt.data.errors import DataError
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.checks import check_listed, check_size, refusal, require
from gbt.ensembles.exchange.model import Source, TreeModel
from gbt.ensembles.exchange.readers import treelite, ubjson
from gbt.ensembles.exchange.readers.assembly import assembled
from gbt.ensembles.scikit_learn import in_double_precision

OUTPUTS: dict[str, Output] = {
    "binary:logistic": "log_odds",
    "reg:logistic": "log_odds",
    "multi:softprob": "log_odds",
    "multi:softmax": "log_odds",
    "reg:squarederror": "value",
    "reg:linear": "value",
    "reg:squaredlogerror": "value",
    "reg:absoluteerror": "value",
    "reg:pseudohubererror": "value",
    "reg:quantileerror": "value",
    "count:poisson": "log_value",
    "reg:gamma": "log_value",
    "reg:tweedie": "log_value",
}
#: By XGBoost's numbers for them, the types of label that its UBJSON writes as if they had a sign.
UNSIGNED = {10: np.uint8, 12: np.uint16, 14: np.uint32}
#: Arrays that treelite takes to have an entry for each node.
BY_NODE = ("left_children", "right_children", "split_indices", "sum_hessian", "loss_changes")


def from_fitted(model: Any) -> TreeModel:
    """A Booster, or one of the estimators around it."""
    if not hasattr(model, "get_booster"):
        return from_ubjson(bytes(model.save_raw("ubj")), stops_at_best=False)
    if not pd.isna(model.missing):
        raise refusal(f"a model that takes {model.missing} for missing", "Train it with NaN.")
    if callable(model.objective):
        raise refusal("a custom objective")
    return from_ubjson(bytes(model.get_booster().save_raw("ubj")), stops_at_best=True)


# treelite refuses a model that has labels for its categories, so it is given one without them.
def from_ubjson(data: bytes, stops_at_best: bool | None = None) -> TreeModel:
    document = ubjson.Document(data)
    learner = _learner(document.value)
    if labels := document.spans.get("cats"):
        data = data[: labels.start] + b"{}" + data[labels.stop :]
    parsed = treelite.parsed("XGBoost", lambda library: library.frontend.from_xgboost_ubjson(data))
    return _model(learner, parsed, stops_at_best)


def from_json(data: bytes, document: Any) -> TreeModel:
    learner, text = _learner(document), data.decode()
    if key := re.search(r'"cats"\s*:\s*(?=\{)', text):
        _, end = json.JSONDecoder().raw_decode(text, key.end())
        text = text[: key.end()] + "{}" + text[end:]
    data = text.encode()
    parsed = treelite.parsed("XGBoost", lambda library: library.frontend.from_xgboost_json(data))
    return _model(learner, parsed, stops_at_best=None)


def _forest(learner: Any) -> Any:
    booster = learner["gradient_booster"]  # Older XGBoost wraps a second one around dropout.
    return booster.get("gbtree", booster)["model"]


def _learner(document: Any) -> Any:
    """The model within a document, if we can reproduce it and treelite can safely be given it."""
    if "learner" not in document:
        raise DataError("The file is not an XGBoost model: write one with save_model.")
    learner = document["learner"]
    has_two = {"gbtree", "model"} <= set(learner["gradient_booster"]) or "Model" in document
    require(not has_two, "a part appears twice")
    objective, shape = learner["objective"]["name"], learner["learner_model_param"]
    if learner["gradient_booster"]["name"] == "gblinear":
        raise refusal("XGBoost's linear booster, which has no trees")
    if objective not in OUTPUTS:
        kind = "ranking objective" if objective.startswith("rank:") else "objective"
        raise refusal(f"XGBoost's {kind} {quoted(objective)}")
    if int(shape.get("num_target", 1)) != 1:
        raise refusal("a model of several targets or quantiles", "Train one for each.")

    forest, n_scores = _forest(learner), max(int(shape["num_class"]), 1)
    trees, scores = forest["trees"], np.asarray(forest["tree_info"])
    n_nodes = sum(len(tree["left_children"]) for tree in trees)
    check_size(max(len(trees), n_scores), n_nodes, int(shape["num_feature"]))
    is_sound = scores.shape == (len(trees),) and ((scores >= 0) & (scores < n_scores)).all()
    require(is_sound, "its trees do not match its classes")
    require((n_scores > 1) == objective.startswith("multi:"), "its classes do not suit its scores")
    check_listed(sum(len(tree.get("categories", ())) for tree in trees))
    for tree in trees:
        _check_tree(tree, n_scores)
    return learner


def _check_tree(tree: Any, n_scores: int) -> None:
    size, width = (int(tree["tree_param"][key]) for key in ("num_nodes", "size_leaf_vector"))
    if width > 1 and "sum_hessian" not in tree:
        raise refusal(
            "an older XGBoost's multi_output_tree, which does not record how its rows were divided",
            "Train the model with the latest XGBoost.",
        )
    is_whole = all(len(tree[key]) == size for key in BY_NODE) and width in (0, 1, n_scores)
    require(is_whole and size, "a tree lacks some of its nodes")
    if "leaf_weights" in tree:  # A leaf's right child is then its row of these.
        rows = np.asarray(tree["right_children"])[np.asarray(tree["left_children"]) == -1]
        n_rows = len(tree["leaf_weights"]) // max(width, 1)
        require(((rows >= 0) & (rows < n_rows)).all(), "a tree lacks some of its leaves")
    if n_lists := len(tree.get("categories_nodes", ())):
        starts, sizes = (np.asarray(tree[f"categories_{key}"]) for key in ("segments", "sizes"))
        ends = np.cumsum(sizes)
        is_tiled = len(sizes) == n_lists and np.array_equal(starts, ends - sizes)
        is_sound = is_tiled and sizes.min() >= 0 and ends[-1] == len(tree["categories"])
        require(is_sound, "categories are amiss")


def _model(learner: Any, parsed: Any, stops_at_best: bool | None) -> TreeModel:
    loose, n_columns = treelite.loose_trees(parsed, "sum_hess"), parsed.num_feature
    # XGBoost asks whether x < threshold, in single precision.
    with np.errstate(over="ignore"):
        below = np.nextafter(loose.threshold.astype(np.float32), np.float32(-np.inf))
        threshold = in_double_precision(below)
    swap = loose.is_categorical  # It lists the categories that go right.
    left, right = np.where(swap, [loose.right, loose.left], [loose.left, loose.right])
    missing_left = loose.missing_left ^ swap
    loose = replace(loose, threshold=threshold, left=left, right=right, missing_left=missing_left)

    names = tuple(learner.get("feature_names", ())) or None
    categories = _labels(_forest(learner), n_columns)
    n_codes = np.full(n_columns, MAX_CATEGORIES)
    np.maximum.at(n_codes, loose.feature[loose.sending_nodes], loose.sent_categories + 1)
    for column in np.unique(loose.feature[loose.is_categorical]):
        if categories[column] is None:  # The table is to hold the codes themselves.
            categories[column] = pd.RangeIndex(n_codes[column])
        treelite.check_category_count(len(categories[column]), names, column)

    objective, baseline = learner["objective"]["name"], treelite.header_field(parsed, "base_scores")
    wanted = _stage_by_stage(learner, len(baseline) // loose.values.shape[1], stops_at_best)
    ensemble = assembled(loose, n_columns, baseline, OUTPUTS[objective], False, wanted)
    classes = np.arange(max(len(baseline), 2)) if ensemble.output == "log_odds" else None
    return TreeModel(ensemble, names, categories, classes, Source("XGBoost", objective))


def _labels(forest: Any, n_columns: int) -> list[Any]:
    categories: list[pd.Index | None] = [None] * n_columns
    for column, coded in enumerate(forest.get("cats", {}).get("enc", ())):
        if len(coded.get("offsets", ())):
            categories[column] = pd.Index(_texts(coded))
        elif len(coded.get("values", ())):
            numbers = np.asarray(coded["values"]).astype(UNSIGNED.get(coded["type"], np.int64))
            categories[column] = pd.Index(numbers.tolist())
    return categories


def _texts(coded: Any) -> list[str]:
    is_old, ends = "utf8_bytes" not in coded, coded["offsets"]
    text = np.asarray(coded["values" if is_old else "utf8_bytes"]).astype(np.uint8).tobytes()
    if is_old and not text.isascii():  # It counts characters, but cuts the bytes by those counts.
        raise refusal(
            "category labels that are not ASCII, which older XGBoost garbles when it saves them",
            "Train the model with the latest XGBoost.",
        )
    is_tiled = ends[0] == 0 and (np.diff(ends) >= 0).all() and ends[-1] == len(text)
    require(is_tiled, "categories are amiss")
    return [text[start:end].decode() for start, end in pairwise(ends)]


def _stage_by_stage(learner: Any, n_trees_per_stage: int, stops_at_best: bool | None) -> np.ndarray:
    """The trees that predict, in our order. A round may have several trees for each class."""
    forest, notes = _forest(learner), learner.get("attributes", {})
    scores = np.asarray(forest["tree_info"], int)
    if stops_at_best is None:  # An estimator stops at its best round, and a Booster does not.
        stops_at_best = "scikit_learn" in notes
    if stops_at_best and "best_iteration" in notes:
        n_parallel = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
        n_kept = (int(notes["best_iteration"]) + 1) * n_parallel * n_trees_per_stage
        require(n_kept > 0, "its best round is not one of its rounds")
        scores = scores[:n_kept]
    counts = np.bincount(scores, minlength=n_trees_per_stage)
    require(len(counts) == n_trees_per_stage and not np.ptp(counts), "a class lacks some trees")
    return np.argsort(scores, stable=True).reshape(n_trees_per_stage, -1).T.ravel()
