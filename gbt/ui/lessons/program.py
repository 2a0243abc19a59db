"""Gradient boosting for two classes, labelled 0 and 1."""

import numpy as np
from scipy.special import expit  # 1 / (1 + exp(-score))
from sklearn.tree import DecisionTreeRegressor


class Booster:
    def __init__(self, stages: int, rate: float, depth: int) -> None:
        self.stages, self.rate, self.depth = stages, rate, depth

    def fit(self, X: np.ndarray, y: np.ndarray) -> Booster:
        # The best constant score: the log-odds of class 1.
        self.baseline = np.log(y.mean() / (1 - y.mean()))
        score = np.full(len(y), self.baseline)
        self.trees = []
        for _ in range(self.stages):
            # 1. Find the step that each row asks for.
            p = expit(score)
            residual, hessian = y - p, p * (1 - p)
            # 2. Gather rows with similar residuals.
            tree = DecisionTreeRegressor(max_depth=self.depth)
            leaf = tree.fit(X, residual).apply(X)
            # 3. Give each leaf Newton's step.
            R = np.bincount(leaf, residual)
            H = np.bincount(leaf, hessian)
            leaf_step = R / np.maximum(H, 1e-150)
            # 4. Add the tree, shrunk.
            score += self.rate * leaf_step[leaf]
            self.trees.append((tree, leaf_step))
        return self

    def probability(self, X: np.ndarray) -> np.ndarray:
        score = np.full(len(X), self.baseline)
        for tree, leaf_step in self.trees:
            score += self.rate * leaf_step[tree.apply(X)]
        return expit(score)
