"""The loss after every stage, in one pass over the trees."""

from typing import NamedTuple

import numpy as np

from gbt.booster.inputs import Sample
from gbt.booster.kernels.compiler import entry_point, kernel
from gbt.booster.kernels.predictions import BLOCK, Task, descend, in_tasks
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
    #: (class, row): odds for log-loss, or else scores.
    scores: np.ndarray
    probabilities: np.ndarray


def loss_by_stage(
    sample: Sample, trees: Trees, rate: float, scores: np.ndarray, is_odds: bool, n_jobs: int | None
) -> np.ndarray:
    """The mean log-loss or squared error at `scores`, and after each stage that `trees` adds."""
    transform, is_weighted = np.exp if is_odds else np.asarray, bool((sample.weights != 1).any())
    changes = transform(rate * trees.nodes["value"])

    def total_loss(task: Task, rows: slice) -> np.ndarray:
        totals = np.zeros(len(trees) // scores.shape[1] + 1)
        so_far = np.array(transform(scores[rows].T), order="C")
        target, weights = (np.array(column[rows], float) for column in sample[1:])
        answers = Answers(target, weights, is_weighted, is_odds, so_far, np.empty(BLOCK))
        _sum_losses(task, answers, changes, totals)
        return totals

    return sum(in_tasks(sample.X, trees, n_jobs, total_loss)) / sample.weights.sum()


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
                totals[stage] += _squared_error(scores[0, first:], target, weights)


@kernel
def _squared_error(scores: np.ndarray, target: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for row in range(len(target)):
        total += weights[row] * (target[row] - scores[row]) ** 2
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
