"""One booster fitted to one scatter, held to a size that a visitor and a browser can bear."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from gbt import limits
from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.dataset import Dataset
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.settings import Settings
from gbt.models.recipes import trees_per_stage


@dataclass(frozen=True, eq=False)
class Run:
    scatter: Scatter
    settings: Settings
    #: Fitted to plain arrays, without column names.
    model: BoostingClassifier | BoostingRegressor
    #: Both curves start at stage 0, before the first tree.
    train_loss: np.ndarray
    test_loss: np.ndarray

    @property
    def train(self) -> Dataset:
        return self.scatter.train

    @property
    def test(self) -> Dataset:
        return self.scatter.test

    @property
    def floor(self) -> float | None:
        return self.scatter.floor

    @property
    def best_stage(self) -> int:
        return int(np.argmin(self.test_loss))

    def cut_to(self, trees: int) -> Self:
        """The run that a fit of only this many stages would have given."""
        model, settings = self.model.at_stage(trees), replace(self.settings, trees=trees)
        model.n_estimators = trees
        train_loss, test_loss = self.train_loss[: trees + 1], self.test_loss[: trees + 1]
        return type(self)(self.scatter, settings, model, train_loss, test_loss)

    # Like a data set's, these two decide where results made from a run are cached.
    @property
    def digest(self) -> Hashable:
        return self.scatter.digest, self.settings, getattr(self.model, "loss", None)

    @property
    def private(self) -> bool:
        return self.scatter.private


class Problem(Protocol):
    """What decides the size of a fit: a scatter, or a table with all its columns."""

    @property
    def train(self) -> Dataset: ...

    @property
    def classes(self) -> tuple[int, ...]: ...


def playable(problem: Problem, settings: Settings) -> Settings:
    """`settings` with no more stages than the limits on leaves and on rows × trees allow."""
    rows, per_stage = len(problem.train), trees_per_stage(problem)
    leaves = min(2**settings.depth, settings.leaves, max(rows // settings.min_leaf, 1))
    most_trees = min(limits.MAX_PLAYER_LEAVES // leaves, limits.MAX_PLAYER_ROW_TREES // rows)
    return replace(settings, trees=min(settings.trees, max(most_trees // per_stage, 1)))


def cut_short(problem: Problem, settings: Settings) -> list[str]:
    """A note, if fewer stages are playable than `settings` ask for."""
    stages = playable(problem, settings).trees
    note = (
        f"Only the first {stages:,} of {settings.trees:,} stages are fitted, to stay quick. "
        "Shallower trees or fewer points allow more."
    )
    return [note] if stages < settings.trees else []


def fit_run(
    scatter: Scatter,
    settings: Settings,
    monitor: Callable[[int], object] | None = None,
    **extra: str,
) -> Run:
    train, test = scatter.train, scatter.test
    # Plain arrays spare the booster its look at column types, a large part of a small fit.
    features = train.features.to_numpy()
    model = settings.booster(train, n_jobs=None, **extra)
    model.fit(features, train.target, monitor=monitor, record_loss=True)
    test_loss = model.staged_loss(test.features.to_numpy(), test.target)
    return Run(scatter, settings, model, model.train_loss_, test_loss)
