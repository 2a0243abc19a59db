"""Cross-validated choices of learning rate, depth and tree count: on a grid, or drawn at random."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.split import Fold, Split
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.experiments.studies.budget import Budget
from gbt.models.fitted import Encoded, parallel_map
from gbt.models.metrics import metrics_for
from gbt.models.registry import Grid
from gbt.models.search import Search, Trial, best_trial

MOST_TREES = min(1000, limits.MAX_TREES)
USUAL_DRAWS = 40
#: It does not count the draws, so that more of them are tried on the same rows.
SEARCH_BUDGET = Budget(450_000_000, depth=10)
MAP_BUDGET = Budget(450_000_000, depth=5)
#: Each snapshot redraws the charts, which on the same machine takes time from the fits.
MOST_SNAPSHOTS = 8
#: The SUSY experiment's booster. Its leaf limits are the defaults of scikit-learn's histogram one.
SUSY_SETTINGS = Settings(rate=0.1, depth=3, trees=200, min_leaf=20, leaves=31)


class Candidate(NamedTuple):
    learning_rate: float
    max_depth: int
    n_estimators: int


@dataclass(frozen=True)
class Searched:
    trials: list[Trial]
    #: These two stay empty until every candidate has been tried.
    winner: Trial | None = None
    test_scores: dict[str, float] | None = None


def draw_candidates(draws: int, seed: int, most_trees: int = MOST_TREES) -> list[Candidate]:
    counts = sorted({math.ceil(most_trees / part) for part in (10, 4, 2, 1)})
    space = list(product((0.001, 0.01, 0.1, 0.2, 0.3, 0.5), (2, 3, 5, 10), counts))
    order = np.random.default_rng(seed).permutation(len(space))
    return [Candidate(*space[index]) for index in order[:draws]]


def map_grid(most_trees: int) -> list[Candidate]:
    counts = sorted({min(count, most_trees) for count in (3, 10, 30, 100, 300, 1000)})
    cells = product((0.01, 0.03, 0.1, 0.3, 1.0), (1, 2, 3, 5), counts)
    return [Candidate(*cell) for cell in cells]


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
    dataset: Dataset, folds: Sequence[Fold], settings: Settings, candidates: Iterable[Candidate]
) -> Iterator[Progress | Searched]:
    def cost(grid: Grid) -> int:
        return grid.trees[-1] * grid.candidates[0]["max_depth"] ** 2

    def validate(grid: Grid) -> list[Trial]:
        return next(Search(settings.model, grid, dataset, folds, settings.seed).run())

    # Cheap fits first, so that there is soon something to look at.
    grids = sorted(shared_fits(candidates), key=cost)
    shares = np.cumsum([cost(grid) for grid in grids]) / sum(map(cost, grids))
    trials: list[Trial] = []
    shown = -1
    with parallel_map() as map_:
        for share, new_trials in zip(shares, map_(validate, grids), strict=True):
            trials = trials + new_trials
            yield Progress(float(share))
            if (step := int(share * MOST_SNAPSHOTS)) > shown:
                shown = step
                yield Searched(trials)


def loss_map(split: Split, settings: Settings) -> Iterator[Progress | Searched]:
    return cross_validate(split.dataset, split.tuning_folds(), settings, map_grid(settings.trees))


def random_search(split: Split, settings: Settings, draws: int) -> Iterator[Progress | Searched]:
    """The test part is used once, after the winner has been chosen."""
    test, n_classes = split.test, len(split.dataset.classes)
    candidates = draw_candidates(draws, settings.seed, settings.trees)
    for searched in cross_validate(split.dataset, split.tuning_folds(), settings, candidates):
        yield searched

    assert isinstance(searched, Searched)
    winner = best_trial(searched.trials, n_classes)
    fitted = Encoded.of(settings.model, split.train).fit(winner.parameters, settings.seed)
    predicted = fitted.predict(test.features)
    scores = {m.title: m(test.target, predicted) for m in metrics_for(n_classes)[:2]}
    yield replace(searched, winner=winner, test_scores=scores)
