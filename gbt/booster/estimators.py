"""The two scikit-learn estimators."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from gbt.booster.base import Boosting, Stages
from gbt.booster.losses import LOG_LOSS, REGRESSION_LOSSES

#: The kernels keep a label in two bytes.
MOST_CLASSES = 2**16


class BoostingClassifier(ClassifierMixin, Boosting):
    """Gradient-boosted trees for two or more classes, trained on log-loss."""

    classes_: np.ndarray

    def _loss(self) -> int:
        return LOG_LOSS

    def _as_target(self, y: np.ndarray, fitting: bool) -> np.ndarray:
        codes, labels = pd.factorize(y, sort=True)
        if (codes < 0).any():
            raise ValueError("Input y contains NaN: every row needs a label.")
        if not fitting:
            positions = pd.Index(self.classes_).get_indexer(labels)
            if (positions < 0).any():
                raise ValueError(f"y has labels that training did not: {labels[positions < 0]}.")
            return positions[codes]
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise ValueError("Input y contains infinity.")
        if labels.dtype.kind in "fc" and len(labels) > max(2, len(y) // 4) and (labels % 1).any():
            raise ValueError("Unknown label type: y is continuous. Use BoostingRegressor.")
        if len(labels) < 2:
            raise ValueError(f"y has only one class, {labels[0]}; at least two are needed.")
        if len(labels) > MOST_CLASSES:
            raise ValueError(f"y has {len(labels):,} classes; the most is {MOST_CLASSES:,}.")
        self.classes_ = labels.astype(y.dtype)
        return codes.astype(np.min_scalar_type(len(labels)))

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of the second class or, with more classes, a score for each."""
        return _squeezed(self._scores(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return _probabilities(self._scores(X))

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self._scores(X))

    def staged_decision_function(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(_squeezed, self._staged_scores(X, stages))

    def staged_predict_proba(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(_probabilities, self._staged_scores(X, stages))

    def staged_predict(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(self._labels, self._staged_scores(X, stages))

    def _labels(self, scores: np.ndarray) -> np.ndarray:
        is_binary = scores.shape[1] == 1
        return self.classes_[(scores[:, 0] > 0).astype(int) if is_binary else scores.argmax(axis=1)]


class BoostingRegressor(RegressorMixin, Boosting):
    """Gradient-boosted trees for a number, trained on squared, absolute or Huber loss."""

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        algorithm: str = "histogram",
        *,
        loss: str = "squared_error",
        alpha: float = 0.9,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int = 1,
        subsample: float = 1.0,
        l2_regularization: float = 0.0,
        leaf_values: str = "newton",
        max_bins: int = 255,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float = 1e-4,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        # scikit-learn reads the parameters from this signature, so it must list them all.
        super().__init__(
            n_estimators,
            learning_rate,
            max_depth,
            algorithm,
            max_leaf_nodes=max_leaf_nodes,
            min_samples_leaf=min_samples_leaf,
            subsample=subsample,
            l2_regularization=l2_regularization,
            leaf_values=leaf_values,
            max_bins=max_bins,
            n_iter_no_change=n_iter_no_change,
            validation_fraction=validation_fraction,
            tol=tol,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.loss = loss
        self.alpha = alpha

    def _loss(self) -> int:
        return REGRESSION_LOSSES[self.loss]

    def _as_target(self, y: np.ndarray, fitting: bool) -> np.ndarray:
        try:
            target = y.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"y must hold numbers; for labels use BoostingClassifier: {error}"
            ) from error
        if not (np.abs(target) < 1e150).all():
            raise ValueError("Input y contains NaN, infinity or a value too large to square.")
        return target

    def predict(self, X: Any) -> np.ndarray:
        return _squeezed(self._scores(X))

    def staged_predict(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(_squeezed, self._staged_scores(X, stages))


def _squeezed(scores: np.ndarray) -> np.ndarray:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _probabilities(scores: np.ndarray) -> np.ndarray:
    return expit(np.hstack([-scores, scores])) if scores.shape[1] == 1 else softmax(scores, axis=1)


def warm_up() -> None:
    """Compile every kernel, or load it from disk, so that the first real fit need not."""
    X, y = np.arange(8.0).reshape(4, 2), np.array([0, 0, 1, 1])
    model = BoostingClassifier(1).fit(X, y)
    model.staged_loss(X, y)
    model.predict(X)
    model.apply(X)
    BoostingClassifier(1).fit(np.eye(4, 100), y)  # A sparse table has a kernel of its own.
