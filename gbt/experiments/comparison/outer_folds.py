"""A steadier verdict: the whole comparison, tuning included, once for each fold of the table."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.split import Split
from gbt.experiments.comparison.bootstrap import resample_scores
from gbt.experiments.comparison.plan import Known, Request
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.comparison.steps import score_split
from gbt.experiments.progress import Progress
from gbt.models.metrics import ROC_AUC, Metric

#: On more rows, a lead that one split cannot show is too small to wait for.
MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class OuterComparison(Comparison):
    """Its held-out rows are all the folds' together."""

    folds: tuple[Comparison, ...] = ()

    @property
    def widening(self) -> float:
        """Nadeau and Bengio's correction: each fold's rows also train the other folds' models."""
        return math.sqrt(1 + len(self.folds) / (len(self.folds) - 1))


@dataclass(frozen=True)
class KnownFolds:
    """As `Known`, for each fold."""

    folds: Sequence[Known] = field(default=(), compare=False)

    @classmethod
    def of(cls, earlier: Sequence[OuterComparison]) -> KnownFolds:
        by_fold = zip(*(found.folds for found in earlier), strict=True)
        return cls([Known([o for each in fold for o in each.outcomes]) for fold in by_fold])


def outer_splits(dataset: Dataset, request: Request) -> list[Split]:
    whole, splits = Split.of(dataset, request.test_size, request.seed), []
    for train, test in whole.folds(np.arange(len(dataset))):
        split = replace(whole, train_rows=train, test_rows=test)
        with suppress(DataError):  # Such as a period with only one class.
            split.tuning_folds()
            splits.append(split)
    if len(splits) < 2:
        raise DataError("There are too few different rows to repeat the comparison over folds.")
    return splits


def score_outer_folds(
    dataset: Dataset, request: Request, known: KnownFolds | None = None
) -> Iterator[Progress | OuterComparison]:
    splits, folds = outer_splits(dataset, request), []
    for done, split in enumerate(splits):
        earlier = known.folds[done] if known and known.folds else Known()
        for step in score_split(split, request, earlier):
            if isinstance(step, Progress):
                doing = f"Fold {done + 1} of {len(splits)}. {step.doing}"
                yield Progress((done + step.share) / len(splits), doing)
        assert isinstance(step, Comparison)
        folds.append(replace(step, models={}))
    yield pooled(folds, dataset)


def pooled(folds: Sequence[Comparison], dataset: Dataset) -> OuterComparison:
    train, test, target, groups = (
        np.concatenate([getattr(fold, name) for fold in folds])
        for name in ("train_rows", "test_rows", "target", "groups")
    )
    fold_of_row = np.repeat(np.arange(len(folds)), [len(fold.target) for fold in folds])
    # AUC compares rows in pairs, which is fair only between rows that one fit has scored.
    metrics = [
        replace(m, weighted=partial(_within_folds, m, fold_of_row)) if m is ROC_AUC else m
        for m in folds[0].metrics
    ]

    def joined(*outcomes: Outcome) -> Outcome:
        predicted = np.concatenate([outcome.predicted for outcome in outcomes])
        return replace(
            outcomes[0],
            parameters={},  # Each fold has its own.
            predicted=predicted,
            scores={metric.name: metric(target, predicted) for metric in metrics},
            resamples=resample_scores(metrics, target, predicted, groups),
            seconds={n: sum(o.seconds[n] for o in outcomes) for n in outcomes[0].seconds},
        )

    return OuterComparison(
        folds[0].request,
        dataset.classes,
        np.unique(train),
        test,
        target,
        groups,
        (_note(dataset, len(folds), len(test)),),
        tuple(map(joined, *(fold.outcomes for fold in folds), strict=True)),
        folds=tuple(folds),
    )


def _within_folds(
    metric: Metric,
    fold_of_row: np.ndarray,
    target: np.ndarray,
    predicted: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    folds = [fold_of_row == fold for fold in range(fold_of_row[-1] + 1)]
    scores = [metric.weighted(target[k], predicted[k], weights[:, k]) for k in folds]
    return np.average(scores, axis=0, weights=np.bincount(fold_of_row))


def _note(dataset: Dataset, n_folds: int, n_scored: int) -> str:
    rows = "Every row" if n_scored == len(dataset) else f"Each of {n_scored:,} rows"
    is_in_time = dataset.groups and dataset.groups.are_periods
    return (
        f"{rows} was scored once, in one of {n_folds} outer folds, by models tuned and fitted "
        f"{'on earlier rows' if is_in_time else 'without that fold'}. The intervals are widened, "
        "because the folds share their training rows."
    )
