"""CatBoost's JSON, where its trees are symmetric and split on numbers alone."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gbt.booster.ensemble import Output
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.checks import check_size, refusal, require
from gbt.ensembles.exchange.model import Source, TreeModel
from gbt.ensembles.exchange.readers.assembly import LooseTrees, assembled
from gbt.ensembles.scikit_learn import in_double_precision

OUTPUTS: dict[str, Output] = {
    "Logloss": "log_odds",
    "CrossEntropy": "log_odds",
    "MultiClass": "log_odds",
    "RMSE": "value",
    "MAE": "value",
    "MAPE": "value",
    "Quantile": "value",
    "Expectile": "value",
    "Huber": "value",
    "LogCosh": "value",
    "Lq": "value",
    "Poisson": "log_value",
    "Tweedie": "log_value",
}
NOT_NUMBERS = "CatBoost's statistics of categories, text or embeddings, which are not trees"


def from_fitted(model: Any) -> TreeModel:
    if model.get_cat_feature_indices() or model.get_text_feature_indices():
        raise refusal(NOT_NUMBERS)
    with TemporaryDirectory() as folder:  # CatBoost gives its trees only to a file.
        model.save_model(path := str(Path(folder, "model.json")), format="json")
        return from_json(json.loads(Path(path).read_bytes()))


def from_json(document: Any) -> TreeModel:
    about, features = document["model_info"], document["features_info"]
    objective = about["params"]["loss_function"]["type"]
    if objective not in OUTPUTS:
        raise refusal(f"CatBoost's objective {quoted(objective)}")
    if any(found for kind, found in features.items() if kind != "float_features"):
        raise refusal(NOT_NUMBERS)
    if "oblivious_trees" not in document:
        raise refusal("CatBoost's trees that are not symmetric (grow_policy)")
    if float(about.get("binclass_probability_threshold", 0.5)) != 0.5:
        raise refusal("a CatBoost model with a probability threshold of its own")

    columns, (scale, bias) = features["float_features"], document["scale_and_bias"]
    trees, baseline = document["oblivious_trees"], np.array(bias, float).ravel()
    n_nodes = sum(2 * len(tree["leaf_weights"]) - 1 for tree in trees)
    check_size(len(trees) * len(baseline), n_nodes * len(baseline), len(columns))
    missing_left = np.array([column["nan_value_treatment"] != "AsTrue" for column in columns])
    loose = _loose_trees(trees, missing_left, len(baseline))
    loose.values *= float(scale)
    ensemble = assembled(loose, len(columns), baseline, OUTPUTS[objective], covers_are_rows=False)

    given, classes = tuple(column["feature_id"] for column in columns), None
    is_named = all(given) and given != tuple(map(str, range(len(given))))
    if ensemble.output == "log_odds":
        labels = about.get("class_params", {})
        classes = np.array(labels.get("class_names") or labels.get("class_to_label") or [0, 1])
    source = Source("CatBoost", objective)
    return TreeModel(ensemble, given if is_named else None, [None] * len(columns), classes, source)


def _loose_trees(trees: list[Any], missing_left: np.ndarray, n_scores: int) -> LooseTrees:
    """Node n has the children 2n + 1 and 2n + 2, so the leaves come last, in CatBoost's order."""
    lefts, features, borders, values, covers = [], [], [], [], []
    for tree in trees:
        levels, n_leaves = (tree["splits"] or [])[::-1], len(tree["leaf_weights"])
        require(n_leaves == 2 ** min(len(levels), 62), "a tree lacks some of its leaves")
        widths, in_leaves = 2 ** np.arange(len(levels) + 1), np.full(n_leaves, -1)
        lefts.append(np.append(2 * np.arange(n_leaves - 1) + 1, in_leaves))
        features.append(np.repeat([*(level["float_feature_index"] for level in levels), 0], widths))
        borders.append(np.repeat([*(level["border"] for level in levels), 0.0], widths))
        steps = np.array(tree["leaf_values"], float).reshape(n_leaves, n_scores)
        values.append(np.vstack([np.zeros((n_leaves - 1, n_scores)), steps]))
        covers.append(np.append(np.zeros(n_leaves - 1), tree["leaf_weights"]))
    left, feature, none = np.concatenate(lefts), np.concatenate(features), np.empty(0, int)
    with np.errstate(over="ignore"):
        threshold = in_double_precision(np.concatenate(borders).astype(np.float32))
    return LooseTrees(
        sizes=np.array([len(part) for part in lefts]),
        left=left,
        right=left + 1,
        feature=feature,
        threshold=threshold,
        missing_left=missing_left[feature],
        is_categorical=np.zeros(len(left), bool),
        values=np.concatenate(values),
        gain=np.zeros(len(left)),
        cover=np.concatenate(covers),
        sending_nodes=none,
        sent_categories=none,
    )
