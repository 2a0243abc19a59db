"""Exact against histogram boosting, ours and scikit-learn's, and what fewer bins do."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from gbt.data.dataset import Dataset
from gbt.experiments.galleries import grid_for, predictions
from gbt.experiments.plane import Plane
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.experiments.studies.budget import Budget, Shape
from gbt.experiments.studies.parts import Parts
from gbt.models.encoders import category_codes
from gbt.models.metrics import metrics_for

BIN_COUNTS = (4, 16, 255)


@dataclass(frozen=True)
class Entry:
    name: str
    #: Of processor time on one thread, which other visitors' work does not inflate.
    seconds: float
    scores: dict[str, float]


def contenders(data: Dataset, settings: Settings) -> dict[str, Any]:
    """All four with the settings that all four have; the slowest comes last."""
    common = {
        "learning_rate": settings.rate,
        "max_depth": settings.depth,
        "min_samples_leaf": settings.min_leaf,
        "max_leaf_nodes": settings.leaves if settings.leaves < 2**settings.depth else None,
        "random_state": settings.seed,
    }
    ours, trees = Settings(trees=settings.trees), settings.trees
    histogram, exact = (
        (ensemble.HistGradientBoostingRegressor, ensemble.GradientBoostingRegressor)
        if data.is_regression
        else (ensemble.HistGradientBoostingClassifier, ensemble.GradientBoostingClassifier)
    )
    return {
        "gbt histogram": ours.booster(data, algorithm="histogram", n_jobs=1, **common),
        "gbt exact": ours.booster(data, algorithm="exact", n_jobs=1, **common),
        "scikit-learn histogram": histogram(max_iter=trees, early_stopping=False, **common),
        "scikit-learn exact": exact(n_estimators=trees, **common),
    }


def race(dataset: Dataset, settings: Settings) -> Iterator[Progress | list[Entry]]:
    parts = Parts.of(dataset, settings)
    train, test = parts.train, parts.test
    # scikit-learn's exact booster takes neither categories nor gaps, so none of the four gets any.
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    encoder = make_pipeline(category_codes(train.features), imputer)
    X, X_test = encoder.fit_transform(train.features), encoder.transform(test.features)
    models = contenders(train, settings)
    entries: list[Entry] = []
    for name, model in models.items():
        yield Progress(len(entries) / len(models), f"Timing {name}")
        with threadpool_limits(1):
            start = time.process_time()
            model.fit(X, train.target)
            seconds = time.process_time() - start
            predicted = predictions(model, X_test, dataset)
        metrics = metrics_for(len(dataset.classes))[:2]
        entries.append(Entry(name, seconds, {m.title: m(test.target, predicted) for m in metrics}))
        yield list(entries)


def _seconds(shape: Shape, settings: Settings) -> float:
    """Nearly all of them are scikit-learn's."""
    tree = 1.5e-3 + 1.1e-7 * shape.rows * (shape.columns + 0.5) * settings.depth
    return (tree + 6e-5 * shape.splits(settings)) * shape.trees_per_stage * settings.trees


BUDGET = Budget(6, _seconds)


@dataclass(frozen=True)
class Binned:
    #: By the number of bins; None is the exact algorithm.
    surfaces: dict[int | None, np.ndarray]
    test_loss: dict[int | None, float]


def fewer_bins(dataset: Dataset, settings: Settings, plane: Plane) -> Iterator[Binned]:
    """`dataset` has only the plane's columns, as numbers."""
    parts, grid = Parts.of(dataset, settings), grid_for(plane)
    surfaces, test_loss = {}, {}
    for bins in (*BIN_COUNTS, None):
        choice = {"algorithm": "histogram", "max_bins": bins} if bins else {"algorithm": "exact"}
        model = settings.booster(dataset, n_jobs=1, **choice)
        model.fit(parts.train.features, parts.train.target)
        surfaces[bins] = predictions(model, grid, dataset)
        test_loss[bins] = float(model.staged_loss(parts.test.features, parts.test.target)[-1])
    yield Binned(surfaces, test_loss)
