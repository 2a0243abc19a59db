"""scikit-learn's gradient boosting, AdaBoost, forests, bagging and single trees, as ensembles."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from gbt.booster.ensemble import Ensemble, Output
from gbt.booster.trees import LEAF, NODE, Trees, joined

#: The kinds of split on categories: by a list of those that go left, and by a hash of each.
LISTED, HASHED = 1, 2


def from_boosting(model: Any) -> Ensemble:
    """A fitted GradientBoostingClassifier or GradientBoostingRegressor."""
    if model.init not in (None, "zero"):
        raise ValueError("A model that starts from another estimator is not a sum of trees.")
    baseline = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    nodes = [_nodes(tree.tree_, tree.tree_.value[:, 0, 0]) for tree in model.estimators_.ravel()]
    unit = 2.0 if model.loss == "exponential" else 1.0  # Its scores are half the log-odds.
    output: Output = "log_odds" if is_classifier(model) else "value"
    trees = Trees.of(joined(nodes), model.n_features_in_)
    return Ensemble(trees, unit * baseline, unit * model.learning_rate, output)


def from_forest(model: Any) -> Ensemble:
    """A fitted forest, bagged trees or a single tree. Of three or more classes, each has a copy."""
    trees = trees_of(model)
    first = int(trees[0].max_n_classes == 2)  # Of two classes, only the second has a score.
    values = [tree.value[:, 0, first:] for tree in trees]
    # Leaves count from what the roots predict, so that stage 0 means what it does in boosting.
    baseline = np.mean([value[0] for value in values], axis=0)
    pairs = zip(trees, values, strict=True)
    nodes = [_nodes(tree, steps) for tree, value in pairs for steps in (value - baseline).T]
    # A bagged tree may be given only some of the columns, which it then numbers from 0.
    for number, columns in enumerate(getattr(model, "estimators_features_", [])):
        for copy in nodes[number * len(baseline) : (number + 1) * len(baseline)]:
            copy["feature"] = np.where(copy["feature"] == LEAF, LEAF, columns[copy["feature"]])
    output: Output = "probability" if is_classifier(model) else "value"
    converted = Trees.of(joined(nodes), model.n_features_in_)
    return Ensemble(converted, baseline, 1.0, output, is_average=True)


def from_adaboost(model: Any) -> Ensemble:
    """A fitted AdaBoostClassifier. A leaf holds its tree's vote, for or against a class.

    At a rate of 1 the sum of the votes estimates the log-odds (Friedman, Hastie and Tibshirani,
    2000). scikit-learn divides it by the votes' total, so that is the rate here.
    """
    if not is_classifier(model):
        raise ValueError("AdaBoost for numbers takes a median, which is not a sum of trees.")
    trees, n_classes = trees_of(model), model.n_classes_
    shares = np.eye(n_classes) - 1 / n_classes
    ballots = np.array([[-1.0], [1.0]]) if n_classes == 2 else shares
    nodes = [
        _nodes(tree, vote * steps)
        for tree, vote in zip(trees, model.estimator_weights_, strict=False)  # It may stop early.
        for steps in ballots[tree.value[:, 0].argmax(axis=1)].T
    ]
    rate = n_classes / (n_classes - 1) ** 2 / model.estimator_weights_.sum()
    converted = Trees.of(joined(nodes), model.n_features_in_)
    return Ensemble(converted, np.zeros(ballots.shape[1]), rate, "log_odds")


def trees_of(model: Any) -> list[Any]:
    members = getattr(model, "estimators_", [model])
    if not all(hasattr(member, "tree_") for member in members):
        raise ValueError("Only a model made of decision trees can be converted.")
    if members[0].n_outputs_ > 1:
        raise ValueError("A model of several targets cannot be converted.")
    if any((member.tree_.split_kind == HASHED).any() for member in members):
        raise ValueError("Random splits on categories cannot be converted.")
    if members[0].is_categorical_ is not None and not hasattr(model, "is_categorical_"):
        raise ValueError("Trees that each number the categories themselves cannot be converted.")
    return [member.tree_ for member in members]


def _nodes(tree: Any, values: np.ndarray) -> np.ndarray:
    is_split = tree.children_left >= 0
    left, right = tree.children_left[is_split], tree.children_right[is_split]
    # Ours lie beside their siblings: the root, and then each split's two children.
    order = np.append(0, np.column_stack([left, right]))
    place, impurity = np.argsort(order), tree.impurity * tree.weighted_n_node_samples
    nodes = np.zeros(tree.node_count, NODE)
    nodes["feature"] = np.where(is_split, tree.feature, LEAF)
    nodes["is_categorical"] = is_listed = is_split & (tree.split_kind == LISTED)
    if is_listed.any():
        words = tree._left_cat_bitset[is_listed].astype("<u4")
        nodes["left_categories"][is_listed] = words.view(np.uint8)
    thresholds = in_double_precision(tree.threshold)
    nodes["threshold"] = np.where(is_split & ~is_listed, thresholds, np.inf)
    nodes["missing_left"] = np.where(is_split, tree.missing_go_to_left, True)
    nodes["left"] = np.where(is_split, place[tree.children_left], place)
    nodes["value"] = np.where(is_split, 0, values)
    nodes["gain"][is_split] = impurity[is_split] - impurity[left] - impurity[right]
    nodes["depth"], nodes["n_rows"] = tree.compute_node_depths() - 1, tree.n_node_samples
    return nodes[order]


def in_double_precision(thresholds: np.ndarray) -> np.ndarray:
    """The largest x that goes left, given that scikit-learn first rounds x to single precision."""
    nearest = thresholds.astype(np.float32)
    below = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
    middle = (below.astype(float) + np.nextafter(below, np.inf)) / 2
    return np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))
