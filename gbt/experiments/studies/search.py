"""Cross-validated choices of learning rate, depth and tree count: on a grid, or drawn at random."""

import math
from collections.abc import Generator, Iterator, Sequence

import numpy as np

from gbt import limits
from gbt.data.split import Split
from gbt.experiments.comparison.steps import final_fit
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.models.fitted import parallel_map
from gbt.models.registry import Parameters, grid
from gbt.models.search import Trial, Tuned, best_trial, cross_validate

MOST_TREES = min(1000, limits.MAX_TREES)
USUAL_DRAWS = 40
#: Each snapshot redraws the charts, which on the same machine takes time from the fits.
MOST_SNAPSHOTS = 8
#: The SUSY experiment's booster. Its leaf limits are the defaults of scikit-learn's histogram one.
SUSY_SETTINGS = Settings(rate=0.1, depth=3, trees=200, min_leaf=20, leaves=31)


def draw_candidates(draws: int, seed: int, most_trees: int = MOST_TREES) -> list[Parameters]:
    space = grid(
        learning_rate=(0.001, 0.01, 0.1, 0.2, 0.3, 0.5),
        max_depth=(2, 3, 5, 10),
        n_estimators=sorted({math.ceil(most_trees / part) for part in (10, 4, 2, 1)}),
    ).candidates
    return [space[index] for index in np.random.default_rng(seed).permutation(len(space))[:draws]]


def map_grid(most_trees: int) -> Sequence[Parameters]:
    counts = sorted({min(count, most_trees) for count in (3, 10, 30, 100, 300, 1000)})
    rates = (0.01, 0.03, 0.1, 0.3, 1.0)
    return grid(learning_rate=rates, max_depth=(1, 2, 3, 5), n_estimators=counts).candidates


def _cost(candidate: Parameters) -> int:
    return candidate["n_estimators"] * candidate["max_depth"] ** 2


def _search(
    split: Split, settings: Settings, candidates: Sequence[Parameters]
) -> Generator[Progress | Tuned, None, list[Trial]]:
    # Cheap fits first, so that there is soon something to look at.
    candidates, folds, shown = sorted(candidates, key=_cost), split.tuning_folds(), -1
    with parallel_map() as map_:
        for trials in cross_validate(
            settings.model, candidates, split.dataset, folds, split.seed, map_
        ):
            share = sum(_cost(trial.parameters) for trial in trials) / sum(map(_cost, candidates))
            yield Progress(share)
            if (step := int(share * MOST_SNAPSHOTS)) > shown:
                shown = step
                yield Tuned(trials)
    return trials


def loss_map(split: Split, settings: Settings) -> Iterator[Progress | Tuned]:
    return _search(split, settings, map_grid(settings.trees))


def random_search(
    split: Split, settings: Settings, draws: int, final: Split | None = None
) -> Iterator[Progress | Tuned]:
    """The test part is used once, after the winner has been chosen.

    If `split` is a sample, the winner is fitted and scored on `final`, which has the same sides.
    """
    trials = yield from _search(split, settings, draw_candidates(draws, split.seed, settings.trees))
    winner, final = best_trial(trials, len(split.dataset.classes)), final or split
    yield Tuned(trials, winner)
    yield Progress(1, f"Fitting the winner to {len(final.train_rows):,} rows")
    fitted = final_fit(settings.model, winner.parameters, winner, final)
    yield Tuned(trials, winner, winner.parameters, fitted.scores(final.test))
