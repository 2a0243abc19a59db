"""Every candidate of a grid tried on the same folds, and the choice among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.split import Fold
from gbt.models.fitted import Calibration, Encoded, Fitted, Map
from gbt.models.metrics import ROC_AUC, metrics_for, row_losses
from gbt.models.registry import Grid, Model, Parameters

#: AUC ignores calibration, so among candidates this close to the best, log-loss decides.
AUC_TIE = 0.001


@dataclass(frozen=True)
class Trial:
    parameters: Parameters
    #: The task's leading metric on the validation rows; AUC is averaged over the folds.
    score: float
    loss: float
    calibration: Calibration | None


@dataclass(frozen=True)
class Search:
    model: Model
    grid: Grid
    dataset: Dataset
    folds: Sequence[Fold]
    seed: int

    def run(self, map_: Map = map) -> Iterator[list[Trial]]:
        """Each candidate's trials, one for each tree count."""
        encoded = list(map_(self._encode, self.folds))
        results = map_(self._validate, product(self.grid.candidates, encoded))
        for candidate in self.grid.candidates:
            gives_margins, by_fold = zip(*(next(results) for _ in self.folds), strict=True)
            sizes = [{"n_estimators": count} for count in self.grid.trees] or [{}]
            yield [
                self._trial(candidate | size, predictions, gives_margins[0])
                for size, predictions in zip(sizes, zip(*by_fold, strict=True), strict=True)
            ]

    def fit_best(self, rows: np.ndarray) -> Fitted:
        """The whole search at once: its best candidate, at its final size, fitted to `rows`."""
        best = best_trial([t for trials in self.run() for t in trials], len(self.dataset.classes))
        encoded = Encoded.of(self.model, self.dataset.with_rows(rows))
        fitted = encoded.fit(self.grid.final(best.parameters), self.seed)
        return replace(fitted, calibration=best.calibration)

    def _encode(self, fold: Fold) -> tuple[Encoded, Any]:
        encoded = Encoded.of(self.model, self.dataset.with_rows(fold[0]))
        return encoded, encoded.encoder.transform(self.dataset.features.iloc[fold[1]])

    def _validate(self, task: tuple[Parameters, tuple[Encoded, Any]]) -> tuple[bool, list]:
        candidate, (encoded, unseen) = task
        if not self.grid.trees:
            fitted = encoded.fit(candidate, self.seed)
            return fitted.gives_margins, [fitted.predict_encoded(unseen)]
        fitted = encoded.fit(candidate | {"n_estimators": self.grid.trees[-1]}, self.seed)
        return fitted.gives_margins, list(fitted.predict_prefixes(unseen, self.grid.trees))

    def _trial(
        self, parameters: Parameters, by_fold: Sequence[np.ndarray], are_margins: bool
    ) -> Trial:
        n_classes = len(self.dataset.classes)
        targets = [self.dataset.target[rows] for _, rows in self.folds]
        target, pooled = np.concatenate(targets), np.concatenate(by_fold)
        calibration = Calibration.of(pooled, target, n_classes) if are_margins else None
        pooled = calibration(pooled) if calibration else pooled
        metric = metrics_for(n_classes)[0]
        if metric is ROC_AUC:
            pairs = zip(targets, by_fold, strict=True)
            score = float(np.mean([metric(y, p) for y, p in pairs if np.ptp(y)] or [0.5]))
        else:
            score = metric(target, pooled)
        return Trial(parameters, score, float(row_losses(target, pooled).mean()), calibration)


def best_trial(trials: Sequence[Trial], n_classes: int) -> Trial:
    if metrics_for(n_classes)[0] is ROC_AUC:
        highest = max(trial.score for trial in trials)
        trials = [trial for trial in trials if trial.score >= highest - AUC_TIE]
    return min(trials, key=lambda trial: trial.loss)
