"""The loss after every stage, in one pass over the trees."""

from typing import NamedTuple

import numpy as np

from gbt.booster.formulas import error_loss
from gbt.booster.inputs import Sample
from gbt.booster.kernels.compiler import entry_point, kernel
from gbt.booster.kernels.predictions import BLOCK, ROWS_PER_TASK, Task, descend, in_tasks
from gbt.booster.kernels.scores import changed, sum_odds
from gbt.booster.trees import Trees

#: As in scikit-learn's log_loss, no probability counts as smaller than this.
SMALLEST_PROBABILITY = float(np.finfo(float).eps)
#: So many probabilities can be multiplied without underflow, and share one logarithm.
FACTORS_PER_LOG = 16


class Answers(NamedTuple):
    """The right answers for some rows, and the model's so far."""

    target: np.ndarray
    weights: np.ndarray
    is_weighted: bool
    is_odds: bool
    #: For `error_loss`.
    limit: float
    #: (class, row): odds for log-loss, or else scores.
    scores: np.ndarray
    probabilities: np.ndarray


class RunningLoss:
    """Some rows' mean log-loss, or `error_loss` with this `limit`, as trees are added."""

    def __init__(
        self, sample: Sample, baseline: np.ndarray, is_odds: bool, limit: float = np.inf
    ) -> None:
        self.X, self.total_weight = sample.X, sample.weights.sum()
        self.transform = np.exp if is_odds else np.asarray
        self.n_scores, is_weighted = len(baseline), bool((sample.weights != 1).any())
        self.answers = {}
        for first in range(0, len(sample.X), ROWS_PER_TASK):
            rows = slice(first, first + ROWS_PER_TASK)
            target, weights = (np.array(column[rows], float) for column in sample[1:])
            scores = np.repeat(self.transform(baseline)[:, None], len(target), axis=1)
            kind = is_weighted, is_odds, limit
            self.answers[first] = Answers(target, weights, *kind, scores, np.empty(BLOCK))

    def add(self, trees: Trees, rate: float, n_jobs: int | None) -> np.ndarray:
        """The loss before these trees, and after each of their stages."""
        changes = self.transform(rate * trees.nodes["value"])

        def total_loss(task: Task, rows: slice) -> np.ndarray:
            totals = np.zeros(len(trees) // self.n_scores + 1)
            _sum_losses(task, self.answers[rows.start], changes, totals)
            return totals

        return sum(in_tasks(self.X, trees, n_jobs, total_loss)) / self.total_weight


@entry_point
def _sum_losses(task: Task, answers: Answers, changes: np.ndarray, totals: np.ndarray) -> None:
    scores, found = answers.scores, answers.probabilities
    for first in range(0, len(answers.target), BLOCK):
        target, weights = answers.target[first : first + BLOCK], answers.weights[first:]
        for stage in range(len(totals)):
            for k in range(len(scores) if stage > 0 else 0):
                tree = (stage - 1) * len(scores) + k
                block, change = scores[k, first:], changes[task.starts[tree] :]
                for row in range(descend(task, first, tree)):
                    block[row] = changed(block[row], change[task.at[row]], answers.is_odds)
            if answers.is_odds:
                _probabilities_of_target(scores, first, target, found)
                totals[stage] -= _sum_of_logs(found, weights[: len(target)], answers.is_weighted)
            else:
                totals[stage] += _sum_of_errors(scores[0, first:], target, weights, answers.limit)


@kernel
def _sum_of_errors(
    scores: np.ndarray, target: np.ndarray, weights: np.ndarray, limit: float
) -> float:
    total = 0.0
    for row in range(len(target)):
        total += weights[row] * error_loss(target[row] - scores[row], limit)
    return total


@kernel
def _probabilities_of_target(
    odds: np.ndarray, first: int, target: np.ndarray, found: np.ndarray
) -> None:
    if len(odds) == 1:
        block = odds[0, first:]
        for row in range(len(target)):
            found[row] = (block[row] * target[row] + (1 - target[row])) / (1 + block[row])
    else:
        sum_odds(odds, first, found[: len(target)])
        for row in range(len(target)):
            found[row] = odds[int(target[row]), first + row] / found[row]
    found[len(target) :] = 1.0  # The last block may be short.


@kernel
def _sum_of_logs(probabilities: np.ndarray, weights: np.ndarray, is_weighted: bool) -> float:
    total = 0.0
    if is_weighted:
        for row in range(len(weights)):
            total += weights[row] * np.log(max(probabilities[row], SMALLEST_PROBABILITY))
        return total
    n_logs = BLOCK // FACTORS_PER_LOG
    for lane in range(n_logs):
        product = 1.0
        for factor in range(FACTORS_PER_LOG):
            product *= max(probabilities[factor * n_logs + lane], SMALLEST_PROBABILITY)
        total += np.log(product)
    return total
