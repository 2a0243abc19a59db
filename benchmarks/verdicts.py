"""How often each verdict calls equal models different, and how often it finds a real lead.

Each table has a block of columns for each learner, and the learners are of one kind. If the blocks
tell equally much, the learners are equally good by symmetry; if not, the first is better. They are
simple, so that thousands of comparisons are quick. The splits and the verdicts are Compare's own.

    python -m benchmarks.verdicts [--tables 1000]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table
from gbt.data.dataset import Dataset, Groups
from gbt.data.split import Split
from gbt.experiments.comparison.bootstrap import resample_scores
from gbt.experiments.comparison.outer_folds import outer_splits, pooled
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.models.metrics import Metric, metrics_for
from gbt.models.registry import BASELINE
from gbt.models.search import Trial

BLOCK = 4
#: (training rows, their targets, other rows) -> a value for each of those.
type Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def least_squares(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    return y.mean() + (new - X.mean(axis=0)) @ np.linalg.lstsq(X - X.mean(axis=0), y)[0]


def neighbours(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Five of them, so that it changes much with its training rows."""
    distances = (X**2).sum(axis=1) - 2 * new @ X.T
    return y[np.argpartition(distances, 5)[:, :5]].mean(axis=1)


class Ranking(Comparison):
    """A verdict needs only the leading metric."""

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return super().metrics[:1]


@dataclass(frozen=True)
class Scene:
    title: str
    learner: Learner = least_squares
    n_rows: int = 300
    n_models: int = 2
    is_regression: bool = False
    group_size: int = 1
    is_in_time: bool = False

    def table(self, lead: float, seed: int) -> Dataset:
        rng, n_groups = np.random.default_rng(seed), self.n_rows // self.group_size
        numbers = np.arange(self.n_rows) // self.group_size

        def noise(*shape: int) -> np.ndarray:
            """Half of it is shared by a group's rows."""
            own, shared = (rng.normal(size=(n, *shape)) for n in (self.n_rows, n_groups))
            return (own + shared[numbers]) / np.sqrt(2)

        cause = noise()
        target = cause if self.is_regression else (cause > 0.3).astype(int)
        signal = np.repeat([0.4 + lead] + [0.4] * (self.n_models - 1), BLOCK)
        features = pd.DataFrame(np.outer(cause, signal) + noise(len(signal)))
        groups = Groups("group", numbers, self.is_in_time) if self.group_size > 1 else None
        classes = () if self.is_regression else ("no", "yes")
        return Dataset(self.title, features, target, classes, groups=groups)

    def compared(self, split: Split, metrics: Sequence[Metric]) -> Comparison:
        """With resamples of these metrics only."""
        data, train, test = split.dataset, split.train_rows, split.test_rows
        X, y, groups = data.features.to_numpy(), data.target, split.records[test]

        def outcome(name: str, values: np.ndarray) -> Outcome:
            chance = expit(4 * values - 2)
            predicted = values if self.is_regression else np.c_[1 - chance, chance]
            scores = {metric.name: metric(y[test], predicted) for metric in metrics}
            resamples = resample_scores(metrics, y[test], predicted, groups) if metrics else {}
            trial = Trial({}, 0, 0, None)
            return Outcome(name, name, {}, [], trial, predicted, scores, resamples, {}, ())

        outcomes = [outcome(BASELINE, np.full(len(test), y[train].mean()))]
        for k, block in enumerate(np.hsplit(X, self.n_models)):
            outcomes.append(outcome(str(k), self.learner(block[train], y[train], block[test])))
        return Ranking(Request(), data.classes, train, test, y[test], groups, (), (*outcomes,))

    def verdicts(self, lead: float, seed: int) -> Iterator[Comparison]:
        data = self.table(lead, seed)
        yield self.compared(Split.of(data, 0.3, seed), metrics_for(len(data.classes))[:1])
        splits = outer_splits(data, Request(seed=seed))
        yield pooled([self.compared(split, ()) for split in splits], data)

    def rates(self, lead: float, n_tables: int) -> list[float]:
        """For one split and for outer folds: how often the leader clearly beats a rival.

        With a real lead, only a win by the better model over all the others counts.
        """

        def is_claimed(found: Comparison) -> bool:
            leader, *others = found.ranked_contenders
            clear = [found.lead(leader, other).is_clear for other in others]
            return leader.name == "0" and all(clear) if lead else any(clear)

        claims = [list(map(is_claimed, self.verdicts(lead, seed))) for seed in range(n_tables)]
        return np.mean(claims, axis=0).tolist()


LEAD = 0.4
SCENES = (
    Scene("two classes"),
    Scene("100 rows", n_rows=100),
    Scene("unstable learner", neighbours),
    Scene("four models", neighbours, n_models=4),
    Scene("amounts", neighbours, is_regression=True),
    Scene("groups of 5", group_size=5),
    Scene("60 periods", group_size=5, is_in_time=True),
)


def table_row(scene: Scene, n_tables: int) -> list[str]:
    with threadpool_limits(1):
        rates = [*scene.rates(0, n_tables), *scene.rates(LEAD, n_tables)]
    return [scene.title, *(f"{rate:.1%}" for rate in rates)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="for each figure")
    n_tables = parser.parse_args().tables
    ways = ("one split", "outer folds")
    header = ["300 rows", *(f"{what}, {way}" for what in ("equal", "lead found") for way in ways)]
    with ProcessPoolExecutor() as pool:
        print_table(header, pool.map(partial(table_row, n_tables=n_tables), SCENES))


if __name__ == "__main__":
    main()
