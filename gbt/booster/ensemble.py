"""A fitted sum or average of trees, whoever trained it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from scipy.special import expit, softmax

from gbt.booster.inputs import Sample
from gbt.booster.kernels.predictions import add_trees, in_tasks, list_leaves
from gbt.booster.kernels.shapley import shapley_values
from gbt.booster.kernels.staged_loss import SMALLEST_PROBABILITY, RunningLoss
from gbt.booster.trees import Trees

#: The stages to report, in rising order; None for every one.
Stages = Iterable[int] | None
#: What a score is. With two classes there is one score, which speaks for the second.
Output = Literal["value", "log_value", "log_odds", "probability"]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Score = baseline + rate × the sum, or the average, of the leaves that a row falls in.

    A stage has one tree for each score. X holds numbers, with NaN for a missing one.
    """

    trees: Trees
    #: One for each score.
    baseline: np.ndarray
    rate: float
    output: Output
    is_average: bool = False
    #: None if the nodes' `n_rows` count rows. Otherwise they hold weights, such as XGBoost's sums
    #: of hessians, as whole numbers of this unit, and only their ratios say anything about rows.
    cover_unit: float | None = None

    @property
    def n_scores(self) -> int:
        return len(self.baseline)

    @property
    def n_stages(self) -> int:
        return len(self.trees) // self.n_scores

    @property
    def tree_weight(self) -> float:
        return self.rate / max(self.n_stages, 1) if self.is_average else self.rate

    def at_stage(self, stage: int) -> Self:
        if not 0 <= stage <= self.n_stages:
            raise ValueError(f"stage must be from 0 to {self.n_stages}, not {stage}.")
        return replace(self, trees=self.trees[: stage * self.n_scores])

    def _first_scores(self, X: np.ndarray) -> np.ndarray:
        return np.full((len(X), self.n_scores), self.baseline)

    def scores(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """(row, score)"""
        return add_trees(X, self.trees, self.tree_weight, self._first_scores(X), n_jobs)

    def staged_scores(self, X: np.ndarray, stages: Stages = None) -> Iterator[np.ndarray]:
        sums, n_scores, last = self._first_scores(X), self.n_scores, self.n_stages
        for done, stage in pairwise([0, *(range(1, last + 1) if stages is None else stages)]):
            if not done <= stage <= last:
                raise ValueError(f"stages must rise from 0 to at most {last}.")
            add_trees(X, self.trees[done * n_scores : stage * n_scores], self.rate, sums, 1)
            is_mean = self.is_average and stage > 0
            yield self.baseline + (sums - self.baseline) / stage if is_mean else sums.copy()

    def tree_output(self, X: np.ndarray, stage: int, k: int = 0) -> np.ndarray:
        """What the `k`th tree of `stage` adds to each row's score."""
        tree = self.trees[(stage - 1) * self.n_scores + k]
        return add_trees(X, tree, self.tree_weight, np.zeros((len(X), 1)), 1)[:, 0]

    def contributions(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """SHAP values and then the base value, which add up to the score.

        (row, column + 1), or with several scores (row, score, column + 1).
        """
        values = shapley_values(X, self.trees, self.n_scores, n_jobs)
        values *= self.tree_weight
        values[:, :, -1] += self.baseline
        return values[:, 0] if self.n_scores == 1 else values

    def tree_contributions(self, x: np.ndarray) -> np.ndarray:
        """(tree, column + 1): what each tree adds to one row's SHAP values, and then its mean."""
        row = np.reshape(x, (1, -1))
        return self.tree_weight * shapley_values(row, self.trees, len(self.trees), 1)[0]

    def amounts(self, scores: np.ndarray) -> np.ndarray:
        """(row): what a model without classes predicts."""
        return np.exp(scores[:, 0]) if self.output == "log_value" else scores[:, 0]

    def likeliest(self, scores: np.ndarray) -> np.ndarray:
        """(row): the position of the most probable class."""
        if self.n_scores > 1:
            return scores.argmax(axis=1)
        return (scores[:, 0] > (0.5 if self.output == "probability" else 0)).astype(int)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """(row, class)"""
        is_binary = self.n_scores == 1
        if self.output == "probability":
            return (np.hstack([1 - scores, scores]) if is_binary else scores).clip(0, 1)
        return expit(np.hstack([-scores, scores])) if is_binary else softmax(scores, axis=1)

    def staged_loss(self, sample: Sample, n_jobs: int | None = None) -> np.ndarray:
        """Mean log-loss, or mean squared error, at stage 0 (the baseline) and after each stage."""
        # The kernel knows only plain sums.
        if self.is_average or self.output in ("probability", "log_value"):
            stages = self.staged_scores(sample.X, range(self.n_stages + 1))
            return np.array([self._loss(scores, sample) for scores in stages])
        running = RunningLoss(sample, self.baseline, self.output == "log_odds")
        return running.add(self.trees, self.rate, n_jobs)

    def _loss(self, scores: np.ndarray, sample: Sample) -> float:
        if self.output in ("value", "log_value"):
            return np.average((sample.target - self.amounts(scores)) ** 2, weights=sample.weights)
        of_target = self.probabilities(scores)[np.arange(len(scores)), sample.target]
        return np.average(-np.log(of_target.clip(SMALLEST_PROBABILITY)), weights=sample.weights)

    def apply(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """(row, tree): the number, within its tree, of the leaf that each row falls in."""
        leaves = np.empty((len(X), len(self.trees)), np.int32)
        in_tasks(X, self.trees, n_jobs, lambda task, rows: list_leaves(task, leaves[rows]))
        return leaves
