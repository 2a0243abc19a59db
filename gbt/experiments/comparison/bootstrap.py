"""How much the scores depend on which rows happened to be held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from gbt.models.metrics import Metric

CONFIDENCE = 0.95
BATCH = 50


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
    for _ in range(int(np.clip(20_000_000 // predicted.size, 200, 1000)) // BATCH):
        weights = rng.standard_exponential((len(records), BATCH))[record].T
        for metric in metrics:
            batches[metric.name].append(metric.weighted(target, predicted, weights))
    return {name: np.concatenate(scores) for name, scores in batches.items()}


def interval(resamples: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(resamples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


@dataclass(frozen=True)
class Lead:
    """By how much one model beats another, give or take `margin`."""

    size: float
    margin: float

    @classmethod
    def of(cls, size: float, differences: np.ndarray, n_records: int, n_rivals: int) -> Lead:
        # The leader was picked after looking, so the risk is shared out among its rivals.
        tail = (1 - CONFIDENCE) / (2 * n_rivals)
        return cls(size, float(stats.t.isf(tail, max(n_records - 1, 1)) * differences.std(ddof=1)))

    @property
    def is_clear(self) -> bool:
        return self.size > self.margin + 1e-9
