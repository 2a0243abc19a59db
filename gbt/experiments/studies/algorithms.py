"""Exact against histogram boosting, ours and scikit-learn's, and what fewer bins do."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gbt.data.split import Split
from gbt.experiments.galleries import grid_for
from gbt.experiments.plane import Plane
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.models.fitted import Encoded
from gbt.models.registry import BOOSTERS

BIN_COUNTS = (4, 16, 255)


@dataclass(frozen=True)
class Entry:
    name: str
    #: Of processor time on one thread, which other visitors' work does not inflate.
    seconds: float
    scores: dict[str, float]


def race(split: Split, settings: Settings) -> Iterator[Progress | list[Entry]]:
    """All four boosters, with the settings that all four have."""
    common = {
        "n_estimators": settings.trees,
        "learning_rate": settings.rate,
        "max_depth": settings.depth,
        "min_samples_leaf": settings.min_leaf,
        "max_leaf_nodes": settings.leaves if settings.leaves < 2**settings.depth else None,
    }
    train, test = split.train, split.test
    entries: list[Entry] = []
    for model in BOOSTERS:
        yield Progress(len(entries) / len(BOOSTERS), f"Timing {model.title}")
        encoded = Encoded.of(model, train)
        with threadpool_limits(1):
            # A process's first fit also pays for setting up.
            encoded.fit(common | {"n_estimators": 1}, settings.seed)
            start = time.process_time()
            fitted = encoded.fit(common, settings.seed)
            seconds = time.process_time() - start
        entries = [*entries, Entry(model.title, seconds, fitted.scores(test))]
        yield entries


@dataclass(frozen=True)
class Binned:
    #: By the number of bins; None is the exact algorithm.
    surfaces: dict[int | None, np.ndarray]
    test_loss: dict[int | None, float]


def fewer_bins(split: Split, settings: Settings, plane: Plane) -> Iterator[Binned]:
    """`split` has only the plane's columns, as numbers."""
    encoded, test = Encoded.of(settings.model, split.train), split.test
    cells = pd.DataFrame(grid_for(plane), columns=test.features.columns)
    surfaces, test_loss = {}, {}
    for bins in (*BIN_COUNTS, None):
        choice = {"algorithm": "histogram", "max_bins": bins} if bins else {"algorithm": "exact"}
        fitted = encoded.fit(choice, settings.seed)
        surfaces[bins] = fitted.predict(cells)
        test_loss[bins] = float(fitted.estimator.staged_loss(test.features, test.target)[-1])
    yield Binned(surfaces, test_loss)
