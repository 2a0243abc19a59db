"""The loss after every stage, in one pass over the trees."""

from typing import NamedTuple

import numpy as np

from gbt.booster.formulas import error_loss
from gbt.booster.inputs import Sample
from gbt.booster.kernels.compiler import entry_point, inlined, kernel
from gbt.booster.kernels.predictions import BLOCK, ROWS_PER_TASK, Task, descend, in_tasks
from gbt.booster.kernels.scores import changed, sum_odds
from gbt.booster.trees import Trees

#: As in scikit-learn's log_loss, no probability counts as smaller than this.
SMALLEST_PROBABILITY = float(np.finfo(float).eps)
#: So many probabilities can be multiplied without underflow.
FACTORS = 16
LANES = BLOCK // FACTORS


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
    products: np.ndarray


def new_answers(
    target: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    is_odds: bool,
    limit: float = np.inf,
) -> Answers:
    columns, is_weighted = (np.array(target, float), np.array(weights, float)), (weights != 1).any()
    room = np.empty(BLOCK), np.empty(LANES)
    return Answers(*columns, bool(is_weighted), is_odds, limit, scores, *room)


class RunningLoss:
    """Some rows' mean log-loss, or `error_loss` with this `limit`, as trees are added."""

    def __init__(
        self, sample: Sample, baseline: np.ndarray, is_odds: bool, limit: float = np.inf
    ) -> None:
        self.X, self.total_weight = sample.X, sample.weights.sum()
        self.transform = np.exp if is_odds else np.asarray
        self.n_scores = len(baseline)
        self.answers = {}
        for first in range(0, len(sample.X), ROWS_PER_TASK):
            rows = slice(first, first + ROWS_PER_TASK)
            target, weights = sample.target[rows], sample.weights[rows]
            scores = np.repeat(self.transform(baseline)[:, None], len(target), axis=1)
            self.answers[first] = new_answers(target, weights, scores, is_odds, limit)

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
    scores = answers.scores
    for first in range(0, len(answers.target), BLOCK):
        for stage in range(len(totals)):
            for k in range(len(scores) if stage > 0 else 0):
                tree = (stage - 1) * len(scores) + k
                block, change = scores[k, first:], changes[task.starts[tree] :]
                for row in range(descend(task, first, tree)):
                    block[row] = changed(block[row], change[task.at[row]], answers.is_odds)
            totals[stage] += _loss_of_block(answers, first)


@entry_point
def total_loss(answers: Answers) -> float:
    total = 0.0
    for first in range(0, len(answers.target), BLOCK):
        total += _loss_of_block(answers, first)
    return total


@kernel
def _loss_of_block(answers: Answers, first: int) -> float:
    scores, found, products = answers.scores, answers.probabilities, answers.products
    target, weights = answers.target[first : first + BLOCK], answers.weights[first:]
    if not answers.is_odds:
        return _sum_of_errors(scores[0, first:], target, weights, answers.limit)
    if len(scores) == 1 and len(target) == BLOCK and not answers.is_weighted:
        _multiply_from_odds(scores[0, first:], target, products)
        return -_log_of_product(products)
    _probabilities_of_target(scores, first, target, found)
    if answers.is_weighted:
        total = 0.0
        for row in range(len(target)):
            total -= weights[row] * np.log(max(found[row], SMALLEST_PROBABILITY))
        return total
    for lane in range(len(products)):
        product = 1.0
        for factor in range(FACTORS):
            product *= max(found[factor * LANES + lane], SMALLEST_PROBABILITY)
        products[lane] = product
    return -_log_of_product(products)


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


@inlined
def _multiply_from_odds(odds: np.ndarray, target: np.ndarray, products: np.ndarray) -> None:
    """The usual case, with one division for many probabilities."""
    for lane in range(len(products)):
        above, below = 1.0, 1.0
        for factor in range(FACTORS):
            row = factor * LANES + lane
            kept = odds[row] if odds[row] > SMALLEST_PROBABILITY else SMALLEST_PROBABILITY
            kept = kept if kept < 1 / SMALLEST_PROBABILITY else 1 / SMALLEST_PROBABILITY
            above *= kept if target[row] > 0 else 1.0
            below *= 1 + kept
        products[lane] = above / below


@kernel
def _log_of_product(numbers: np.ndarray) -> float:
    """Each is 2 ** exponent × a fraction from 1 to 2, and one logarithm serves all fractions."""
    exponents, fractions = np.int64(0), 1.0
    for i in range(len(numbers)):
        bits = np.float64(numbers[i]).view(np.int64)
        exponent = (bits >> 52) - 1023
        exponents += exponent
        fractions *= np.int64(bits - (exponent << 52)).view(np.float64)
    return np.log(fractions) + exponents * np.log(2.0)
