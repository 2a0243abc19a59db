"""How much the scores depend on which rows happened to be held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from gbt.models.metrics import ROC_AUC, Metric

CONFIDENCE = 0.95
BATCH = 50
COUNT_RESAMPLES = 4000


def count_resamples(predicted: np.ndarray) -> int:
    return int(np.clip(20_000_000 // predicted.size, 200, 1000)) // BATCH * BATCH


def resample_scores(
    metrics: Sequence[Metric], target: np.ndarray, predicted: np.ndarray, groups: np.ndarray
) -> dict[str, np.ndarray]:
    """Each metric under the Bayesian bootstrap, which weights every record at random.

    No class can vanish from a resample, and copies share a weight. The weights are the same for
    every model, so the differences between two models' resamples are paired.
    """
    records, record = np.unique(groups, return_inverse=True)
    rng = np.random.default_rng(0)
    batches: dict[str, list[np.ndarray]] = {metric.name: [] for metric in metrics}
    for _ in range(count_resamples(predicted) // BATCH):
        weights = rng.standard_exponential((len(records), BATCH))[record].T
        for metric in metrics:
            batches[metric.name].append(metric.weighted(target, predicted, weights))
    return {name: np.concatenate(scores) for name, scores in batches.items()}


def resample_counts(kinds: np.ndarray, n_kinds: int, groups: np.ndarray) -> np.ndarray:
    """How many rows are of each kind (a column each), under the same bootstrap.

    Every kind gains half a record, as in Jeffreys' interval, so that 0 of 5 does not mean never.
    """
    record = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((record.max(initial=0) + 1, n_kinds))
    np.add.at(counts, (record, kinds), 1)
    # Records with the same counts are drawn together: their weights add up to a gamma variable.
    patterns, repeats = np.unique(counts, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    weights = rng.standard_gamma(repeats, (COUNT_RESAMPLES, len(patterns)))
    halves = rng.standard_gamma(0.5, (COUNT_RESAMPLES, n_kinds))
    return weights @ patterns + halves * max(len(kinds) / len(counts), 1)


def count_records(metric: Metric, target: np.ndarray, groups: np.ndarray) -> int:
    """The different records that a score rests on; for AUC, the rarer class's."""
    parts = [target == 0, target == 1] if metric is ROC_AUC else [...]
    return min(len(np.unique(groups[part])) for part in parts)


def interval(resamples: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(resamples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


class Estimate(NamedTuple):
    """A measured value with its interval. All three are NaN where there was nothing to measure."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, resamples: np.ndarray) -> Self:
        if np.isnan(value):
            return cls(np.nan, np.nan, np.nan)
        low, high = interval(resamples)
        return cls(float(value), min(low, float(value)), max(high, float(value)))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Lead:
    """By how much one model beats another, give or take `margin`."""

    size: float
    margin: float

    @classmethod
    def of(cls, size: float, differences: np.ndarray, n_records: int, n_rivals: int) -> Lead:
        # The leader was picked after looking, so the risk is shared out among all who might have
        # led, times their rivals. One of `n_rivals` is the baseline, which is seldom in the race.
        tail = (1 - CONFIDENCE) / (n_rivals * max(n_rivals - 1, 2))
        return cls(size, float(stats.t.isf(tail, max(n_records - 1, 1)) * differences.std(ddof=1)))

    @property
    def is_clear(self) -> bool:
        return self.size > self.margin + 1e-9
