"""Cross-validated choices of learning rate, depth and tree count: on a grid, or drawn at random."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.experiments.comparison.fitting import Encoded
from gbt.experiments.comparison.metrics import metrics_for
from gbt.experiments.comparison.tuning import Search, Trial, best_trial
from gbt.experiments.folds import Fold
from gbt.experiments.models import MODELS, Grid, Model
from gbt.experiments.settings import Settings
from gbt.experiments.studies.parts import Parts

THREADS = 2
#: The SUSY experiment's booster. Its leaf limits are the defaults of scikit-learn's histogram one.
SUSY_SETTINGS = Settings(rate=0.1, depth=3, trees=200, min_leaf=20, leaves=31)


class Candidate(NamedTuple):
    learning_rate: float
    max_depth: int
    n_estimators: int


def _candidates(
    rates: Iterable[float], depths: Iterable[int], trees: Iterable[int]
) -> list[Candidate]:
    allowed = sorted({min(count, limits.MAX_TREES) for count in trees})
    return [Candidate(*values) for values in product(rates, depths, allowed)]


SEARCH_SPACE = _candidates((0.001, 0.01, 0.1, 0.2, 0.3, 0.5), (2, 3, 5, 10), (100, 250, 500, 1000))
MAP_GRID = _candidates((0.01, 0.03, 0.1, 0.3, 1.0), (1, 2, 3, 5), (3, 10, 30, 100, 300, 1000))


@dataclass(frozen=True)
class Searched:
    trials: list[Trial]
    share_done: float
    #: These two stay empty until every candidate has been tried.
    winner: Trial | None = None
    test_scores: dict[str, float] | None = None


def draw_candidates(draws: int, seed: int) -> list[Candidate]:
    order = np.random.default_rng(seed).permutation(len(SEARCH_SPACE))
    return [SEARCH_SPACE[index] for index in order[:draws]]


def _booster_model(settings: Settings) -> Model:
    def make(data: Dataset, seed: int, **parameters: Any) -> Any:
        return settings.booster(data, n_jobs=1, **parameters)

    return replace(MODELS["boosting"], make=make)


def shared_fits(candidates: Iterable[Candidate]) -> list[Grid]:
    """One grid for each fit: a model's first trees are the model with fewer trees."""
    counts = defaultdict(list)
    for rate, depth, trees in sorted(candidates):
        counts[rate, depth].append(trees)
    return [
        Grid([{"learning_rate": rate, "max_depth": depth}], trees)
        for (rate, depth), trees in counts.items()
    ]


def cross_validate(
    train: Dataset, folds: Sequence[Fold], settings: Settings, candidates: Iterable[Candidate]
) -> Iterator[Searched]:
    def cost(grid: Grid) -> int:
        return grid.trees[-1] * grid.candidates[0]["max_depth"] ** 2

    def validate(grid: Grid) -> list[Trial]:
        return next(Search(_booster_model(settings), grid, train, folds, settings.seed).run())

    # Cheap fits first, so that there is soon something to look at.
    grids = sorted(shared_fits(candidates), key=cost)
    shares = np.cumsum([cost(grid) for grid in grids]) / sum(map(cost, grids))
    trials: list[Trial] = []
    with ThreadPoolExecutor(THREADS) as pool:
        for share, new_trials in zip(shares, pool.map(validate, grids), strict=True):
            trials = trials + new_trials
            yield Searched(trials, float(share))


def loss_map(dataset: Dataset, settings: Settings) -> Iterator[Searched]:
    parts = Parts.of(dataset, settings)
    yield from cross_validate(parts.train, parts.folds, settings, MAP_GRID)


def random_search(dataset: Dataset, settings: Settings, draws: int) -> Iterator[Searched]:
    """The test part is used once, after the winner has been chosen."""
    parts, n_classes = Parts.of(dataset, settings), len(dataset.classes)
    candidates = draw_candidates(draws, settings.seed)
    for searched in cross_validate(parts.train, parts.folds, settings, candidates):
        yield searched

    winner = best_trial(searched.trials, n_classes)
    fitted = Encoded.of(_booster_model(settings), parts.train).fit(winner.parameters, settings.seed)
    predicted = fitted.predict(parts.test.features)
    scores = {m.title: m(parts.test.target, predicted) for m in metrics_for(n_classes)[:2]}
    yield replace(searched, winner=winner, test_scores=scores)
