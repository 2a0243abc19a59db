"""Every candidate tried on the same folds, and the choice among them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from gbt.data.dataset import Dataset
from gbt.data.split import N_FOLDS, Fold
from gbt.models.fitted import Encoded, Map, calibrated, fit_calibration
from gbt.models.metrics import ROC_AUC, metrics_for, row_losses
from gbt.models.registry import Model, Parameters

#: AUC ignores calibration, so among candidates this close to the best, log-loss decides.
AUC_TIE = 0.001


class OutOfFold(NamedTuple):
    #: Positions in the data set, and what was predicted for each by a fit that had not seen it.
    rows: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True)
class Trial:
    parameters: Parameters
    #: The task's leading metric on the validation rows; AUC is averaged over the folds.
    score: float
    loss: float
    calibration: Pipeline | None
    #: Fewer than the winner's, if it was dropped early.
    n_folds: int = N_FOLDS
    #: Only the winner keeps these.
    out_of_fold: OutOfFold | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Tuned:
    trials: list[Trial]
    #: The rest stay empty until the search is over.
    chosen: Trial | None = None
    #: What to fit to all the training rows.
    parameters: Parameters | None = None
    test_scores: dict[str, float] | None = None


def cross_validate(
    model: Model,
    candidates: Sequence[Parameters],
    dataset: Dataset,
    folds: Sequence[Fold],
    seed: int,
    map_: Map = map,
    keeps_predictions: bool = False,
) -> Iterator[list[Trial]]:
    """The trials so far, after each fit. Candidates that differ only in trees share a fit."""
    n_classes, targets = len(dataset.classes), [dataset.target[unseen] for _, unseen in folds]
    target, metric = np.concatenate(targets), metrics_for(n_classes)[0]
    fits = defaultdict(list)
    for candidate in candidates:
        fits[repr(candidate | {"n_estimators": None})].append(candidate)

    def encode(fold: Fold) -> tuple[Encoded, Any]:
        encoded = Encoded.of(model, dataset.with_rows(fold[0]))
        return encoded, encoded.encoder.transform(dataset.features.iloc[fold[1]])

    def predict(task: tuple[list[Parameters], tuple[Encoded, Any]]) -> list[np.ndarray]:
        sharing, (encoded, unseen) = task
        fitted = encoded.fit(sharing[-1], seed)
        if len(sharing) == 1:
            return [fitted.predict_encoded(unseen)]
        return list(fitted.predict_prefixes(unseen, [each["n_estimators"] for each in sharing]))

    def trial(parameters: Parameters, *by_fold: np.ndarray) -> Trial:
        pooled, calibration = np.concatenate(by_fold), None
        if n_classes and not hasattr(model.make(dataset, seed, **parameters), "predict_proba"):
            calibration = fit_calibration(pooled, target)
            pooled = calibrated(calibration, pooled)
        score = _mean_auc(targets, by_fold) if metric is ROC_AUC else metric(target, pooled)
        loss, rows = float(row_losses(target, pooled).mean()), np.concatenate([f[1] for f in folds])
        kept = OutOfFold(rows, pooled) if keeps_predictions else None
        return Trial(parameters, score, loss, calibration, len(folds), kept)

    for sharing in fits.values():
        sharing.sort(key=lambda each: each.get("n_estimators", 0))
    predictions = map_(predict, product(fits.values(), map_(encode, folds)))
    trials: list[Trial] = []
    for sharing in fits.values():
        trials = [*trials, *map(trial, sharing, *(next(predictions) for _ in folds), strict=True)]
        yield trials


def _mean_auc(targets: Sequence[np.ndarray], predictions: Sequence[np.ndarray]) -> float:
    pairs = zip(targets, predictions, strict=True)
    return float(np.mean([ROC_AUC(y, p) for y, p in pairs if np.ptp(y)] or [0.5]))


def best_trial(trials: Sequence[Trial], n_classes: int) -> Trial:
    if metrics_for(n_classes)[0] is ROC_AUC:
        highest = max(trial.score for trial in trials)
        trials = [trial for trial in trials if trial.score >= highest - AUC_TIE]
    return min(trials, key=lambda trial: trial.loss)
