"""The loss after every stage, in one pass over the trees."""

from typing import NamedTuple

import numpy as np

from gbt.booster.compiling import entry_point, kernel
from gbt.booster.predicting import BLOCK, Task, descend, in_tasks
from gbt.booster.trees import Trees
from gbt.booster.updating import changed

#: As in scikit-learn's log_loss, no probability counts as smaller than this.
SMALLEST_PROBABILITY = float(np.finfo(float).eps)
#: So many probabilities can be multiplied without underflow, and share one logarithm.
FACTORS_PER_LOG = 16


class Answers(NamedTuple):
    """The right answers for some rows, and how to mark a model against them."""

    target: np.ndarray
    weights: np.ndarray
    is_log_loss: bool


def loss_by_stage(
    X: np.ndarray,
    answers: Answers,
    trees: Trees,
    rate: float,
    scores: np.ndarray,
    n_jobs: int | None,
) -> np.ndarray:
    """The mean log-loss or squared error at `scores`, and after each stage that `trees` adds."""
    transform = np.exp if answers.is_log_loss else np.asarray
    changes = transform(rate * trees.nodes["value"])
    is_weighted = bool((answers.weights != 1).any())

    def total_loss(task: Task, rows: slice) -> np.ndarray:
        totals = np.zeros(len(trees) // scores.shape[1] + 1)
        state = np.array(transform(scores[rows].T), order="C")
        target, weights = (np.array(column[rows], float) for column in answers[:2])
        part = Answers(target, weights, answers.is_log_loss)
        _sum_losses(task, part, is_weighted, changes, state, np.empty(BLOCK), totals)
        return totals

    return sum(in_tasks(X, trees, n_jobs, total_loss)) / answers.weights.sum()


@entry_point
def _sum_losses(
    task: Task,
    answers: Answers,
    is_weighted: bool,
    changes: np.ndarray,
    state: np.ndarray,
    probabilities: np.ndarray,
    totals: np.ndarray,
) -> None:
    """`state` is (class, row): odds for log-loss, whose `changes` are factors, or else scores."""
    for first in range(0, len(answers.target), BLOCK):
        target, weights = answers.target[first : first + BLOCK], answers.weights[first:]
        for stage in range(len(totals)):
            for k in range(len(state) if stage > 0 else 0):
                tree = (stage - 1) * len(state) + k
                block, change = state[k, first:], changes[task.starts[tree] :]
                for row in range(descend(task, first, tree)):
                    block[row] = changed(block[row], change[task.at[row]], answers.is_log_loss)
            if answers.is_log_loss:
                _probabilities_of_target(state, first, target, probabilities)
                totals[stage] -= _sum_of_logs(probabilities, weights[: len(target)], is_weighted)
            else:
                totals[stage] += _squared_error(state[0, first:], target, weights)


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
        found[:] = 0.0
        for k in range(len(odds)):
            block = odds[k, first:]
            for row in range(len(target)):
                found[row] += block[row]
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
