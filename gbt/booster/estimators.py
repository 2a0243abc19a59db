"""The two scikit-learn estimators."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin

from gbt.booster.base import Boosting
from gbt.booster.ensemble import Stages
from gbt.booster.inputs import Sample
from gbt.booster.kernels.inspection import leaf_sums, sent_left
from gbt.booster.losses import LOG_LOSS, REGRESSION_LOSSES, Loss

#: The kernels keep a label in two bytes.
MOST_CLASSES = 2**16


@dataclass(repr=False, eq=False, kw_only=True)
class BoostingClassifier(ClassifierMixin, Boosting):
    """Gradient-boosted trees for two or more classes, trained on log-loss."""

    class_weight: Any = None

    def _loss(self) -> Loss:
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
        self.classes_: np.ndarray = labels.astype(y.dtype)
        return codes.astype(np.min_scalar_type(len(labels)))

    def _class_weights(self, sample: Sample) -> np.ndarray | None:
        if self.class_weight is None:
            return None
        if isinstance(self.class_weight, str):  # "balanced": every class weighs the same in all.
            totals = np.bincount(sample.target, sample.weights, len(self.classes_))
            return totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf)
        labels = self.classes_.tolist()
        unknown = [label for label in self.class_weight if label not in labels]
        # A fold may lack a rare class. But with another class left out, a slip is more likely.
        if unknown and len(self.class_weight) - len(unknown) < len(labels):
            raise ValueError(f"class_weight names {unknown}, but the classes are {labels}.")
        return np.array([self.class_weight.get(label, 1.0) for label in labels], float)

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of the second class or, with more classes, a score for each."""
        return _squeezed(self._scores(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.ensemble_.probabilities(self._scores(X))

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self._scores(X))

    def staged_decision_function(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(_squeezed, self._staged_scores(X, stages))

    def staged_predict_proba(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(self.ensemble_.probabilities, self._staged_scores(X, stages))

    def staged_predict(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(self._labels, self._staged_scores(X, stages))

    def _labels(self, scores: np.ndarray) -> np.ndarray:
        return self.classes_[self.ensemble_.likeliest(scores)]


@dataclass(repr=False, eq=False, kw_only=True)
class BoostingRegressor(RegressorMixin, Boosting):
    """Gradient-boosted trees for a number, trained on squared, absolute or Huber loss."""

    loss: str = "squared_error"
    alpha: float = 0.9

    def _loss(self) -> Loss:
        return REGRESSION_LOSSES[self.loss]

    def _as_target(self, y: np.ndarray, fitting: bool) -> np.ndarray:
        if y.dtype.kind == "c":
            raise ValueError("Complex data not supported: y must hold real numbers.")
        try:
            target = y.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"y must hold numbers; for labels use BoostingClassifier: {error}"
            ) from error
        if pd.isna(y).any() or not (np.abs(target) < 1e150).all():  # As a float, NaT is -9e18.
            raise ValueError("Input y contains NaN, NaT, infinity or a value too large to square.")
        return target

    def predict(self, X: Any) -> np.ndarray:
        return _squeezed(self._scores(X))

    def staged_predict(self, X: Any, stages: Stages = None) -> Iterator[np.ndarray]:
        return map(_squeezed, self._staged_scores(X, stages))


def _squeezed(scores: np.ndarray) -> np.ndarray:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def warm_up_fitting() -> None:
    """Compile, or load from disk, only what a first picture needs: a fit and its losses."""
    X, y = np.eye(2), np.arange(2)
    BoostingClassifier(1).fit(X, y).staged_loss(X, y)


def warm_up() -> None:
    """Compile every kernel, or load it from disk, so that no real work need wait for that."""
    warm_up_fitting()
    X = np.eye(2, 100)  # A sparse table has a kernel of its own.
    model = BoostingClassifier(1).fit(X, np.arange(2))
    model.predict(X)
    model.apply(X)
    model.contributions(X)
    sent_left(model.trees_, X.T)
    leaf_sums(model.ensemble_, Sample(X, np.arange(2), np.ones(2)))
