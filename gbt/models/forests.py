"""scikit-learn's random forests, tree for tree, with the data checked once and not for every tree.

On a thousand rows, the checks and copies take three times as long as growing the tree does.
"""

import copy
from typing import Any, Self

import numpy as np
from sklearn import ensemble
from sklearn.tree import _classes as parts

#: On more cells than this the checks are lost in the work, which is then worth several threads.
FEW_CELLS = 50_000


class _CheckedOnce(ensemble._forest.BaseForest):
    """For the settings that `registry` uses: no weights, constraints or limit on the leaves."""

    n_estimators: int
    n_jobs: int | None
    estimators_: list[Any]

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if X.size > FEW_CELLS:
            return super().fit(X, y)
        usual = self.n_estimators, self.n_jobs
        self.n_estimators = self.n_jobs = 1
        super().fit(X, y)
        self.n_estimators, self.n_jobs = usual
        seeds = np.random.RandomState(self.random_state).randint(2**31 - 1, size=self.n_estimators)
        self._grow_like_the_first(X, y, seeds[1:].tolist())
        return self

    def _grow_like_the_first(self, X: np.ndarray, y: np.ndarray, seeds: list[int]) -> None:
        first, rng = self.estimators_[0], np.random.RandomState()
        X, n_rows, shape = np.asarray(X, np.float32), len(X), first.tree_.__reduce__()[1]
        has_gaps = first._compute_missing_values_in_feature_mask(X)
        if hasattr(self, "classes_"):
            y = np.searchsorted(self.classes_, y)
            criterion = parts.CRITERIA_CLF[self.criterion](1, first.tree_.n_classes)
        else:
            criterion = parts.CRITERIA_REG[self.criterion](1, n_rows)
        target, leaf = np.array(y, float).reshape(-1, 1), self.min_samples_leaf
        splitter = parts.DENSE_SPLITTERS["best"](criterion, first.max_features_, leaf, 0, rng, None)
        builder = parts.DepthFirstTreeBuilder(
            splitter, 2 * leaf, leaf, 0, self.max_depth or 2**31 - 1, 0
        )
        for seed in seeds:
            rng.seed(seed)
            drawn = np.bincount(rng.randint(0, n_rows, self._n_samples_bootstrap), minlength=n_rows)
            rng.seed(seed)
            tree = copy.copy(first)
            tree.random_state, tree.tree_ = seed, parts.Tree(*shape)
            builder.build(tree.tree_, X, target, drawn.astype(float), has_gaps)
            self.estimators_.append(tree)

    def _mean_of_trees(self, X: np.ndarray) -> np.ndarray:
        X = self._validate_X_predict(X)
        total: Any = sum(tree.tree_.predict(X) for tree in self.estimators_)
        return total / len(self.estimators_)


class RandomForestClassifier(_CheckedOnce, ensemble.RandomForestClassifier):
    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._mean_of_trees(X)


class RandomForestRegressor(_CheckedOnce, ensemble.RandomForestRegressor):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._mean_of_trees(X)[:, 0]
