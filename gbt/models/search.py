"""Candidates tried on the same folds, and the choice among them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from gbt.data.dataset import Dataset
from gbt.data.split import N_FOLDS, Fold
from gbt.models.fitted import Encoded, Map, calibrated, fit_calibration
from gbt.models.metrics import ROC_AUC, metrics_for, row_losses
from gbt.models.registry import Grid, Model, Parameters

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

    def without_rows(self) -> Trial:
        return replace(self, out_of_fold=None)


@dataclass(frozen=True)
class Tuned:
    trials: list[Trial]
    #: The rest stay empty until the search is over.
    chosen: Trial | None = None
    #: What to fit to all the training rows.
    parameters: Parameters | None = None
    test_scores: dict[str, float] | None = None


@dataclass(eq=False)
class Family:
    """Candidates that differ only in their number of trees, and so share every fit."""

    #: Fewest trees first.
    candidates: list[Parameters]
    #: For each fold so far, each candidate's predictions.
    by_fold: list[list[np.ndarray]] = field(default_factory=list)


def families_of(candidates: Iterable[Parameters]) -> list[Family]:
    alike = defaultdict(list)
    for candidate in candidates:
        alike[repr(candidate | {"n_estimators": None})].append(candidate)
    return [Family(sorted(f, key=lambda each: each.get("n_estimators", 0))) for f in alike.values()]


@dataclass(frozen=True)
class Validation:
    """One model's fits to some folds."""

    model: Model
    dataset: Dataset
    folds: Sequence[Fold]
    seed: int
    map_: Map = map
    #: As in Grid.
    doubt: float = 0.0
    _encoded: dict[int, tuple[Encoded, Any]] = field(default_factory=dict, init=False)

    def extend(self, families: Sequence[Family], n_folds: int) -> Iterator[Family]:
        """Take families that have had the same folds on to `n_folds`. Each is yielded when done."""
        folds = range(len(families[0].by_fold), n_folds)
        predictions = self.map_(self._predict, product(families, self.map_(self._encode, folds)))
        for family in families:
            family.by_fold += [next(predictions) for _ in folds]
            yield family

    def trials(self, family: Family) -> list[Trial]:
        # Earlier folds may hold predictions for numbers of trees that have since been dropped.
        return list(map(self._trial, family.candidates, *family.by_fold, strict=False))

    def doubted(self, predicted: np.ndarray) -> np.ndarray:
        n_classes = len(self.dataset.classes)
        return (1 - self.doubt) * predicted + self.doubt / n_classes if n_classes else predicted

    def _encode(self, fold: int) -> tuple[Encoded, Any]:
        if fold not in self._encoded:
            fitted, unseen = self.folds[fold]
            encoded = Encoded.of(self.model, self.dataset.with_rows(fitted))
            self._encoded[fold] = (
                encoded,
                encoded.encoder.transform(self.dataset.features.iloc[unseen]),
            )
        return self._encoded[fold]

    def _predict(self, task: tuple[Family, tuple[Encoded, Any]]) -> list[np.ndarray]:
        family, (encoded, unseen) = task
        fitted = encoded.fit(family.candidates[-1], self.seed)
        if len(family.candidates) == 1:
            return [fitted.predict_encoded(unseen)]
        counts = [each["n_estimators"] for each in family.candidates]
        return list(fitted.predict_prefixes(unseen, counts))

    def _trial(self, parameters: Parameters, *by_fold: np.ndarray) -> Trial:
        data, unseen = self.dataset, [rows for _, rows in self.folds[: len(by_fold)]]
        rows, pooled, calibration = np.concatenate(unseen), np.concatenate(by_fold), None
        target, metric = data.target[rows], metrics_for(len(data.classes))[0]
        if data.classes and not hasattr(
            self.model.make(data, self.seed, **parameters), "predict_proba"
        ):
            calibration = fit_calibration(pooled, target)
            pooled = calibrated(calibration, pooled)
        if metric is ROC_AUC:
            score = _mean_auc([data.target[each] for each in unseen], by_fold)
        else:
            score = metric(target, self.doubted(pooled))
        loss = float(row_losses(target, self.doubted(pooled)).mean())
        return Trial(parameters, score, loss, calibration, len(by_fold), OutOfFold(rows, pooled))


def cross_validate(
    model: Model,
    candidates: Sequence[Parameters],
    dataset: Dataset,
    folds: Sequence[Fold],
    seed: int,
    map_: Map = map,
) -> Iterator[list[Trial]]:
    """The trials so far, after each fit. Candidates that differ only in trees share a fit."""
    steps = try_all(Validation(model, dataset, folds, seed, map_), Grid(candidates))
    return (step.trials for step in steps if not step.chosen)


def try_all(validation: Validation, grid: Grid) -> Iterator[Tuned]:
    """Every candidate on every fold. The last result names the winner."""
    trials: list[Trial] = []
    for family in validation.extend(families_of(grid.candidates), len(validation.folds)):
        trials += validation.trials(family)
        family.by_fold.clear()
        yield Tuned(plain := [trial.without_rows() for trial in trials])
    yield Tuned(plain, best_trial(trials, len(validation.dataset.classes)))


def _mean_auc(targets: Sequence[np.ndarray], predictions: Sequence[np.ndarray]) -> float:
    pairs = zip(targets, predictions, strict=True)
    return float(np.mean([ROC_AUC(y, p) for y, p in pairs if np.ptp(y)] or [0.5]))


def best_trial(trials: Sequence[Trial], n_classes: int) -> Trial:
    if metrics_for(n_classes)[0] is ROC_AUC:
        highest = max(trial.score for trial in trials)
        trials = [trial for trial in trials if trial.score >= highest - AUC_TIE]
    return min(trials, key=lambda trial: trial.loss)
