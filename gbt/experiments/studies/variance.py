"""Bias and variance: the same two models fitted to resamples of one training set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.galleries import grid_for
from gbt.experiments.plane import Plane
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.models.fitted import Encoded, parallel_map
from gbt.models.registry import MODELS

RESAMPLES = 10
GRID = 128
MOST_TEST_ROWS = 2000
#: A forest has settled long before this many trees.
MOST_FOREST_TREES = 100
FOREST_LEAF = 5


@dataclass(frozen=True)
class Spread:
    """How one model behaves over the resamples, at each of several tree counts."""

    #: Its name in `MODELS`.
    model: str
    trees: list[int]
    #: (tree count, cell): how many of the resamples' boundaries pass through the cell.
    boundaries: np.ndarray
    #: How many of the resamples have no boundary anywhere on the plane.
    n_blank: np.ndarray
    variance: np.ndarray
    #: Squared. Where the truth is unknown it is measured from the targets, and includes noise.
    bias: np.ndarray


@dataclass(frozen=True)
class Resampled:
    #: By the model's title.
    spreads: dict[str, Spread]
    true_boundary: np.ndarray | None
    n_resamples: int


def stage_stops(n_stages: int) -> list[int]:
    return [*(stop for stop in (1, 3, 10, 30, 100, 300) if stop < n_stages), n_stages]


def boundary(surface: np.ndarray, level: float) -> np.ndarray:
    """The cells next to a change of class or, for regression, a crossing of `level`."""
    side = surface > level if surface.ndim == 1 else surface.argmax(axis=1)
    side = side.reshape(GRID, GRID)
    is_edge = np.zeros((GRID, GRID), bool)
    is_edge[1:] |= side[1:] != side[:-1]
    is_edge[:, 1:] |= side[:, 1:] != side[:, :-1]
    return is_edge.ravel()


def bias_and_variance(predicted: np.ndarray, wanted: np.ndarray) -> tuple[float, float]:
    """Two parts that add up to the mean squared error of `predicted`, which is (resample, ...)."""
    return float(np.mean((predicted.mean(axis=0) - wanted) ** 2)), float(predicted.var(0).mean())


def _bootstrap(train: Dataset, rng: np.random.Generator) -> Dataset:
    """Drawn with replacement within each class, so that no class goes missing."""
    strata = np.zeros(len(train)) if train.is_regression else train.target
    members = (np.flatnonzero(strata == stratum) for stratum in np.unique(strata))
    return train.with_rows(np.concatenate([rng.choice(rows, len(rows)) for rows in members]))


def _wanted(test: Dataset) -> np.ndarray:
    if test.truth:
        return test.truth(test.features.to_numpy())
    return test.target if test.is_regression else np.eye(len(test.classes))[test.target]


def resample(split: Split, settings: Settings, plane: Plane) -> Iterator[Progress | Resampled]:
    """`split` has only the plane's columns, as numbers."""
    train, grid = split.train, grid_for(plane, GRID)
    test = split.test_sample(MOST_TEST_ROWS)
    X = pd.DataFrame(np.vstack([grid, test.features]), columns=test.features.columns)
    level = float(np.median(train.target))
    counts = {
        "boosting": stage_stops(settings.trees),
        "forest": stage_stops(min(settings.trees, MOST_FOREST_TREES)),
    }
    forest = MODELS["forest"].with_parameters(min_samples_leaf=FOREST_LEAF)

    def fit_both(number: int) -> dict[str, list[tuple[np.ndarray, np.ndarray]]]:
        rows = _bootstrap(train, np.random.default_rng([settings.seed, number]))
        fits = {}
        for name, model in (("boosting", settings.model), ("forest", forest)):
            fitted = Encoded.of(model, rows).fit({"n_estimators": counts[name][-1]}, number)
            outputs = fitted.predict_prefixes(fitted.encoder.transform(X), counts[name])
            fits[name] = [(boundary(o[: len(grid)], level), o[len(grid) :].copy()) for o in outputs]
        return fits

    truth, wanted = boundary(train.truth(grid), level) if train.truth else None, _wanted(test)
    done = []
    with parallel_map() as map_:
        for fits in map_(fit_both, range(RESAMPLES)):
            done.append(fits)
            spreads = {
                MODELS[name].title: _spread(name, trees, [fit[name] for fit in done], wanted)
                for name, trees in counts.items()
            }
            yield Progress(len(done) / RESAMPLES)
            if len(done) > 1:
                yield Resampled(spreads, truth, len(done))


def _spread(
    model: str,
    trees: list[int],
    fits: Sequence[list[tuple[np.ndarray, np.ndarray]]],
    wanted: np.ndarray,
) -> Spread:
    """`fits` has a (boundary, test predictions) for each resample and tree count."""
    edges = np.array([[cells for cells, _ in fit] for fit in fits])
    boundaries, n_blank = edges.sum(0).astype(np.uint8), (~edges.any(axis=2)).sum(0)
    by_count = (np.array([fit[place][1] for fit in fits]) for place in range(len(trees)))
    bias, variance = np.transpose([bias_and_variance(predicted, wanted) for predicted in by_count])
    return Spread(model, trees, boundaries, n_blank, variance, bias)
