"""One model fitted with its encoder, so that it takes a table and gives probabilities or values."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import gen_batches
from threadpoolctl import threadpool_limits

from gbt.data.dataset import Dataset
from gbt.models.encoders import TotalVariance
from gbt.models.metrics import metrics_for
from gbt.models.registry import Model, Parameters, output

#: No model may call a class impossible, or one row could make its log-loss infinite.
LEAST_PROBABILITY = 1e-6
ROWS_PER_PIECE = 2500
#: joblib counts only the cores that affinity and a container's quota allow.
THREADS = min(cpu_count(), 4)
#: The built-in `map`, or a thread pool's.
Map = Callable[..., Iterator[Any]]


@contextmanager
def parallel_map() -> Iterator[Map]:
    """A `map` over threads, which BLAS's own would only fight with. Solvers may stop early."""
    # Recorded as well as ignored, because scikit-learn resets the filters under other threads.
    with warnings.catch_warnings(record=True), threadpool_limits(1, "blas"):
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
        with ThreadPoolExecutor(THREADS) as pool:
            yield pool.map


def over_all_classes(probabilities: np.ndarray, seen: np.ndarray, n_classes: int) -> np.ndarray:
    """A column for every class, including any that the model was never shown."""
    full = np.full((len(probabilities), n_classes), LEAST_PROBABILITY)
    full[:, seen] += probabilities * (1 - n_classes * LEAST_PROBABILITY)
    return full


def fit_calibration(margins: np.ndarray, target: np.ndarray) -> Pipeline:
    """Platt's method: a logistic regression from margins on unseen rows to their classes."""
    if not np.ptp(target):  # With nothing to calibrate on, trust the margins mildly.
        margins, target = 2 * np.eye(margins.shape[1]) - 1, np.arange(margins.shape[1])
    # One scale for all: a rare class's margin hardly varies, until the next fit shifts it.
    scalers = StandardScaler(with_std=False), TotalVariance(margins.shape[1])
    return make_pipeline(*scalers, LogisticRegression(max_iter=200)).fit(margins, target)


def calibrated(calibration: Pipeline, margins: np.ndarray) -> np.ndarray:
    probabilities = calibration.predict_proba(margins)
    return over_all_classes(probabilities, calibration.classes_, margins.shape[1])


@dataclass(frozen=True)
class Fitted:
    model: Model
    encoder: Any
    estimator: Any
    n_classes: int
    calibration: Pipeline | None = None

    def predict(self, features: pd.DataFrame, map_: Map = map) -> np.ndarray:
        """A column of probabilities for each class, or one value for each row."""

        def piece(rows: slice) -> np.ndarray:
            return self.predict_encoded(self.encoder.transform(features.iloc[rows]))

        return np.concatenate(list(map_(piece, gen_batches(len(features), ROWS_PER_PIECE))))

    def scores(self, data: Dataset) -> dict[str, float]:
        """The two leading metrics, by title."""
        predicted = self.predict(data.features)
        return {m.title: m(data.target, predicted) for m in metrics_for(self.n_classes)[:2]}

    def predict_encoded(self, X: Any) -> np.ndarray:
        return self._complete(output(self.estimator, X))

    def predict_prefixes(self, X: Any, counts: Sequence[int]) -> Iterator[np.ndarray]:
        assert self.model.prefixes
        return map(self._complete, self.model.prefixes(self.estimator, X, counts))

    def _complete(self, raw: np.ndarray) -> np.ndarray:
        if self.n_classes == 0:
            return raw
        if hasattr(self.estimator, "predict_proba"):
            return over_all_classes(raw, self.estimator.classes_, self.n_classes)
        margins = np.full((len(raw), self.n_classes), -1.0)
        margins[:, self.estimator.classes_] = raw if raw.ndim == 2 else np.outer(raw, [-1, 1])
        return calibrated(self.calibration, margins) if self.calibration else margins


@dataclass(frozen=True)
class Encoded:
    """Training rows that are encoded once and then fitted with many parameters."""

    model: Model
    data: Dataset
    encoder: Any
    X: Any

    @classmethod
    def of(cls, model: Model, data: Dataset) -> Encoded:
        encoder = model.encoder(data.features)
        return cls(model, data, encoder, encoder.fit_transform(data.features))

    def fit(self, parameters: Parameters, seed: int, threads: int = 1) -> Fitted:
        estimator = self.model.make(self.data, seed, **parameters)
        if getattr(estimator, "n_jobs", None):
            # Back to one thread afterwards: a forest sums its trees in whatever order they end.
            estimator.set_params(n_jobs=threads).fit(self.X, self.data.target).set_params(n_jobs=1)
        else:
            estimator.fit(self.X, self.data.target)
        return Fitted(self.model, self.encoder, estimator, len(self.data.classes))
