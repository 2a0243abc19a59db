"""A fitted model as rectangles to add up, which is all that the stage player knows of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from gbt.booster import BoostingClassifier, BoostingRegressor


@dataclass(frozen=True)
class Rectangles:
    """Every node of every tree. A node holds the rows with lower < x <= upper."""

    baseline: np.ndarray
    rate: float
    #: Where each tree's nodes begin, and where the last tree's end.
    starts: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    #: Negative in a leaf.
    feature: np.ndarray
    #: Each node's two children, counted from its tree's root.
    children: np.ndarray
    value: np.ndarray
    n_rows: np.ndarray

    @classmethod
    def of(cls, model: BoostingClassifier | BoostingRegressor) -> Self:
        trees, nodes = model.trees_, model.trees_.nodes
        lower, upper = trees.rectangles()
        children = np.column_stack([nodes["left"], nodes["left"] + 1])
        columns = (nodes["feature"], children, nodes["value"], nodes["n_rows"])
        return cls(model.baseline_, model.learning_rate, trees.starts, lower, upper, *columns)

    @classmethod
    def of_scikit_learn(cls, model: GradientBoostingRegressor) -> Self:
        trees = [estimator.tree_ for estimator in model.estimators_[:, 0]]
        starts = np.cumsum([0, *(tree.node_count for tree in trees)])
        feature, threshold, left, right, value, n_rows = (
            np.concatenate([getattr(tree, field).ravel() for tree in trees])
            for field in (
                *("feature", "threshold", "children_left", "children_right"),
                *("value", "n_node_samples"),
            )
        )
        children = np.column_stack([left, right]).clip(min=0)
        lower = np.full((len(feature), model.n_features_in_), -np.inf)
        upper = -lower
        level, roots = starts[:-1], np.repeat(starts[:-1], np.diff(starts))
        while len(parents := level[feature[level] >= 0]):
            lefts, rights = children[parents].T + roots[parents]
            for child in (lefts, rights):
                lower[child], upper[child] = lower[parents], upper[parents]
            upper[lefts, feature[parents]] = lower[rights, feature[parents]] = threshold[parents]
            level = np.concatenate([lefts, rights])
        baseline = model.init_.constant_.ravel()
        return cls(
            baseline, model.learning_rate, starts, lower, upper, feature, children, value, n_rows
        )

    def ranked(self, feature: int, values: np.ndarray) -> tuple[np.ndarray, ...]:
        """One feature's thresholds in order, with the nodes' bounds and `values` as ranks.

        A value is inside a node exactly when low <= its rank < high. Ranks are small, and unlike
        rounded coordinates they cannot carry a point across a threshold.
        """
        edges = np.unique(np.concatenate([self.lower[:, feature], [-np.inf, np.inf]]))
        low, high = (np.searchsorted(edges, side[:, feature]) for side in (self.lower, self.upper))
        ranks = (low, high, np.searchsorted(edges, values) - 1)
        return edges[1:-1], *(rank.astype(np.min_scalar_type(len(edges) - 1)) for rank in ranks)
