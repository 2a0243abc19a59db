"""scikit-learn's fitted trees, forests and boosters, and our own estimators."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, tree

from gbt.booster.base import Boosting
from gbt.booster.ensemble import Ensemble, Output
from gbt.booster.inputs import Categories
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.checks import refusal
from gbt.ensembles.exchange.model import Source, TreeModel
from gbt.ensembles.exchange.readers.assembly import LooseTrees, assembled, set_covers
from gbt.ensembles.scikit_learn import from_adaboost, from_boosting, from_forest, trees_of

BOOSTERS = ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor
HISTOGRAMS = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
ADABOOSTS = ensemble.AdaBoostClassifier, ensemble.AdaBoostRegressor
AVERAGES = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
)
ESTIMATORS = Boosting, *BOOSTERS, *HISTOGRAMS, *ADABOOSTS, *AVERAGES
HISTOGRAM_OUTPUTS: dict[str, Output] = {
    "log_loss": "log_odds",
    "squared_error": "value",
    "absolute_error": "value",
    "quantile": "value",
    "poisson": "log_value",
    "gamma": "log_value",
}


def from_fitted(model: Any) -> TreeModel:
    names = tuple(model.feature_names_in_) if hasattr(model, "feature_names_in_") else None
    classes = getattr(model, "classes_", None)
    if isinstance(model, Boosting):
        source = Source("gbt", getattr(model, "loss", "log_loss"))
        return TreeModel(model.ensemble_, names, list(model.categories_), classes, source)
    if classes is not None and getattr(model, "n_outputs_", 1) == 1 and len(classes) < 2:
        raise refusal("a model of only one class")
    convert = _from_histograms if isinstance(model, HISTOGRAMS) else _from_exact_trees
    converted = convert(model)
    loss = getattr(model, "loss", None) or getattr(model, "criterion", "exponential")
    return TreeModel(converted, names, _categories(model), classes, Source("scikit-learn", loss))


def _categories(model: Any) -> Categories:
    categories: Categories = [None] * model.n_features_in_
    if (is_categorical := getattr(model, "is_categorical_", None)) is not None:
        _, encoder, _ = model._preprocessor.transformers_[0]
        for column, labels in zip(np.flatnonzero(is_categorical), encoder.categories_, strict=True):
            categories[column] = pd.Index(labels[~pd.isna(labels)].tolist())
    return categories


def _from_exact_trees(model: Any) -> Ensemble:
    try:
        if isinstance(model, BOOSTERS):
            converted, trees = from_boosting(model), [m.tree_ for m in model.estimators_.ravel()]
        else:
            convert = from_adaboost if isinstance(model, ADABOOSTS) else from_forest
            converted, trees = convert(model), trees_of(model)
    except ValueError as error:
        raise refusal(f"this {type(model).__name__}", str(error)) from error
    if all(np.array_equal(each.n_node_samples, each.weighted_n_node_samples) for each in trees):
        return converted

    # Contributions divide a node by weight, in which a row drawn twice counts twice.
    covers = []
    for each in trees:
        children = np.column_stack([each.children_left, each.children_right])
        in_order = each.weighted_n_node_samples[np.append(0, children[children >= 0])]
        covers += [in_order] * (len(converted.trees) // len(trees))
    weights = np.concatenate(covers)
    unit = set_covers(converted.trees, weights, are_rows=not (weights % 1).any())
    return replace(converted, cover_unit=unit)


def _from_histograms(model: Any) -> Ensemble:
    if model.loss not in HISTOGRAM_OUTPUTS:
        raise refusal(f"scikit-learn's loss {quoted(model.loss)}")
    columns = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:  # Its trees count the categorical columns first.
        columns = np.argsort(~model.is_categorical_, stable=True)

    trees = [each for stage in model._predictors for each in stage]
    nodes = np.concatenate([each.nodes for each in trees])
    is_split = nodes["is_leaf"] == 0
    is_categorical = is_split & (nodes["is_categorical"] == 1)
    words = np.concatenate([_left_words(each) for each in trees]).astype("<u4")
    senders, sent = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little").nonzero()
    loose = LooseTrees(
        sizes=np.array([len(each.nodes) for each in trees]),
        left=np.where(is_split, nodes["left"].astype(int), -1),
        right=nodes["right"].astype(int),
        feature=columns[nodes["feature_idx"]],
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"] == 1,
        is_categorical=is_categorical,
        values=nodes["value"][:, None],
        gain=nodes["gain"],
        cover=nodes["count"],
        sending_nodes=np.flatnonzero(is_categorical)[senders],
        sent_categories=sent,
    )
    baseline, output = model._baseline_prediction.ravel(), HISTOGRAM_OUTPUTS[model.loss]
    return assembled(loose, len(columns), baseline, output, covers_are_rows=True)


def _left_words(predictor: Any) -> np.ndarray:
    """(categorical split, word): the bits of the categories that go left."""
    splits = predictor.nodes[predictor.nodes["is_leaf"] == 0]
    return predictor.raw_left_cat_bitsets[splits["bitset_idx"][splits["is_categorical"] == 1]]
