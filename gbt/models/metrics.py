"""Scores of predictions, for many weightings of the rows at once, as the bootstrap needs.

A prediction is a row of class probabilities, or a number. `weights` is (resamples, rows).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


def row_losses(target: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each row's log-loss, or its squared error."""
    if predicted.ndim == 1:
        return (target - predicted) ** 2
    return -np.log(predicted[np.arange(len(target)), target])


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ values / weights.sum(axis=1)


def _class_auc(is_member: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a member outscores a non-member, with ties counting half."""
    others = np.flatnonzero(~is_member)
    others = others[np.argsort(score[others])]
    below = np.cumulative_sum(weights[:, others], axis=1, include_initial=True)
    beaten, not_lost = (
        below[:, np.searchsorted(score[others], score[is_member], side)]
        for side in ("left", "right")
    )
    pairs = weights[:, is_member].sum(axis=1) * below[:, -1]
    return (weights[:, is_member] * (beaten + not_lost)).sum(axis=1) / (2 * pairs)


def _roc_auc(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    labels = [1] if predicted.shape[1] == 2 else np.unique(target)
    return np.mean([_class_auc(target == k, predicted[:, k], weights) for k in labels], axis=0)


def _mean_loss(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _mean(row_losses(target, predicted), weights)


def _accuracy(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _mean(predicted.argmax(axis=1) == target, weights)


def _balanced(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    classes = (target == label for label in np.unique(target))
    return np.mean([_accuracy(target[k], predicted[k], weights[:, k]) for k in classes], axis=0)


def _rmse(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.sqrt(_mean_loss(target, predicted, weights))


def _mae(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _mean(np.abs(target - predicted), weights)


def _r2(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = target - target.mean()
    variance = _mean(centred**2, weights) - _mean(centred, weights) ** 2
    return 1 - _mean_loss(target, predicted, weights) / variance


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    #: 1 where higher is better, -1 where lower is.
    sign: int
    weighted: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    has_units: bool = False

    def __call__(self, target: np.ndarray, predicted: np.ndarray) -> float:
        return float(self.weighted(target, predicted, np.ones((1, len(target))))[0])

    def text(self, value: float, beside: float | None = None) -> str:
        """Three decimals or, in the target's own units, as many as give `beside` four digits."""
        scale = abs(value if beside is None else beside) if self.has_units else 0
        decimals = max(3 - math.floor(math.log10(scale)), 0) if scale else 3
        return f"{value:z,.{decimals}f}" if decimals < 9 else f"{value:.3g}"


ROC_AUC = Metric("roc_auc", "AUC", 1, _roc_auc)
LOG_LOSS = Metric("log_loss", "log-loss", -1, _mean_loss)
ACCURACY = Metric("accuracy", "accuracy", 1, _accuracy)
BALANCED_ACCURACY = Metric("balanced_accuracy", "balanced accuracy", 1, _balanced)
RMSE = Metric("rmse", "RMSE", -1, _rmse, has_units=True)
MAE = Metric("mae", "MAE", -1, _mae, has_units=True)
R2 = Metric("r2", "R²", 1, _r2)


def metrics_for(n_classes: int) -> tuple[Metric, ...]:
    """The first is the one that models are tuned and ranked by. Regression has no classes."""
    if n_classes == 0:
        return RMSE, MAE, R2
    if n_classes == 2:
        return ROC_AUC, LOG_LOSS, ACCURACY, BALANCED_ACCURACY
    return LOG_LOSS, ROC_AUC, ACCURACY, BALANCED_ACCURACY
