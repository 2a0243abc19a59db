"""Send rows down fitted trees: for their leaves, their scores, or the loss after each stage."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gbt.booster.compiling import entry_point, kernel
from gbt.booster.losses import times
from gbt.booster.routing import goes_left
from gbt.booster.team import team_size, threads
from gbt.booster.trees import Trees

#: A block of rows goes through all the trees while it is in the processor's cache.
BLOCK = 256
ROWS_PER_TASK = 8192
#: As in scikit-learn's log_loss, no probability counts as smaller than this.
SMALLEST_PROBABILITY = float(np.finfo(float).eps)
#: So many probabilities can be multiplied without underflow, and share one logarithm.
FACTORS_PER_LOG = 16


def _in_parts(
    X: np.ndarray, trees: Trees, n_jobs: int | None, work: Callable[[np.ndarray, slice], Any]
) -> list[Any]:
    def task(start: int) -> Any:
        rows = slice(start, start + ROWS_PER_TASK)
        return work(np.array(X[rows], float, order="C"), rows)

    starts = range(0, len(X), ROWS_PER_TASK)
    with threads(min(team_size(n_jobs, len(X) * len(trees) // 4), len(starts))) as each:
        return each(task, starts)


def _nodes(trees: Trees) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Read-only arrays, as joblib hands out, would be compiled for separately.
    return *(np.require(a, requirements="W") for a in (trees.nodes, trees.starts)), np.empty(
        BLOCK, np.uint32
    )


def find_leaves(X: np.ndarray, trees: Trees, n_jobs: int | None) -> np.ndarray:
    leaves = np.empty((len(X), len(trees)), np.int32)
    _in_parts(X, trees, n_jobs, lambda part, rows: _list_leaves(part, *_nodes(trees), leaves[rows]))
    return leaves


def add_trees(
    X: np.ndarray, trees: Trees, rate: float, scores: np.ndarray, n_jobs: int | None
) -> None:
    """Add each tree, shrunk by `rate`, to `scores`, which is (row, class)."""
    changes = rate * trees.nodes["value"]
    _in_parts(
        X, trees, n_jobs, lambda part, rows: _add(part, *_nodes(trees), changes, scores[rows])
    )


def loss_by_stage(
    X: np.ndarray,
    trees: Trees,
    rate: float,
    scores: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    is_log_loss: bool,
    n_jobs: int | None,
) -> np.ndarray:
    """The mean log-loss or squared error at `scores`, and after each stage that `trees` adds."""
    transform = np.exp if is_log_loss else np.asarray
    changes = transform(rate * trees.nodes["value"])
    is_weighted = bool((weights != 1).any())

    def total_loss(part: np.ndarray, rows: slice) -> np.ndarray:
        totals = np.zeros(len(trees) // scores.shape[1] + 1)
        state = np.array(transform(scores[rows].T), order="C")
        data = np.array(target[rows], float), np.array(weights[rows], float)
        _sum_losses(
            part,
            *_nodes(trees),
            changes,
            state,
            *data,
            is_log_loss,
            is_weighted,
            np.empty((2, BLOCK)),
            totals,
        )
        return totals

    return sum(_in_parts(X, trees, n_jobs, total_loss)) / weights.sum()


@kernel
def _has_missing(block: np.ndarray) -> bool:
    found = False
    for value in block.reshape(-1):
        found |= np.isnan(value)
    return found


@kernel
def _descend(block: np.ndarray, has_missing: bool, tree: np.ndarray, at: np.ndarray) -> None:
    """Put each row's leaf in `at`. All rows take each step together, and wait in their leaves."""
    depth, is_simple = 0, not has_missing
    for number in range(len(tree)):
        depth = max(depth, tree[number]["depth"])
        is_simple &= not tree[number]["is_categorical"]
    at[:] = 0
    for _ in range(depth):
        for row in range(len(block)):
            node = tree[at[row]]
            value = block[row, np.uint32(max(node["feature"], 0))]
            is_left = value <= node["threshold"] if is_simple else goes_left(node, value)
            at[row] = node["left"] + (not is_left)


@entry_point
def _list_leaves(
    X: np.ndarray, nodes: np.ndarray, starts: np.ndarray, at: np.ndarray, leaves: np.ndarray
) -> None:
    for first in range(0, len(X), BLOCK):
        block = X[first : first + BLOCK]
        has_missing = _has_missing(block)
        for tree in range(len(starts) - 1):
            _descend(block, has_missing, nodes[starts[tree] : starts[tree + 1]], at)
            for row in range(len(block)):
                leaves[first + row, tree] = at[row]


@entry_point
def _add(
    X: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    at: np.ndarray,
    changes: np.ndarray,
    scores: np.ndarray,
) -> None:
    for first in range(0, len(X), BLOCK):
        block, block_scores = X[first : first + BLOCK], scores[first : first + BLOCK]
        has_missing = _has_missing(block)
        for tree in range(len(starts) - 1):
            _descend(block, has_missing, nodes[starts[tree] : starts[tree + 1]], at)
            change, k = changes[starts[tree] :], np.uint64(tree % scores.shape[1])
            for row in range(len(block)):
                block_scores[row, k] += change[at[row]]


@entry_point
def _sum_losses(
    X: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    at: np.ndarray,
    changes: np.ndarray,
    state: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    is_log_loss: bool,
    is_weighted: bool,
    space: np.ndarray,
    totals: np.ndarray,
) -> None:
    """`state` is (class, row): odds for log-loss, whose `changes` are factors, or else scores."""
    for first in range(0, len(X), BLOCK):
        block, stop = X[first : first + BLOCK], first + BLOCK
        has_missing = _has_missing(block)
        for stage in range(len(totals)):
            for k in range(len(state) if stage > 0 else 0):
                tree = (stage - 1) * len(state) + k
                _descend(block, has_missing, nodes[starts[tree] : starts[tree + 1]], at)
                change, values = changes[starts[tree] :], state[k, first:stop]
                for row in range(len(block)):
                    step = change[at[row]]
                    values[row] = times(values[row], step) if is_log_loss else values[row] + step
            if is_log_loss:
                _probabilities_of_target(state, first, target[first:stop], space)
                totals[stage] -= _sum_of_logs(space[0], weights[first:stop], is_weighted)
            else:
                totals[stage] += _squared_error(
                    state[0, first:stop], target[first:stop], weights[first:stop]
                )


@kernel
def _squared_error(scores: np.ndarray, target: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for row in range(len(target)):
        total += weights[row] * (target[row] - scores[row]) ** 2
    return total


@kernel
def _probabilities_of_target(
    odds: np.ndarray, first: int, target: np.ndarray, space: np.ndarray
) -> None:
    """Fill `space[0]`, padding a short block with ones."""
    own, total, is_binary = space[0], space[1], len(odds) == 1
    own[:] = 1.0
    total[:] = 1.0 if is_binary else 0.0
    for k in range(len(odds)):
        class_odds = odds[k, first:]
        for row in range(len(target)):
            own[row] = class_odds[row] if target[row] == k + is_binary else own[row]
            total[row] += class_odds[row]
    for row in range(len(target)):
        own[row] = max(own[row] / total[row], SMALLEST_PROBABILITY)


@kernel
def _sum_of_logs(probabilities: np.ndarray, weights: np.ndarray, is_weighted: bool) -> float:
    total = 0.0
    if is_weighted:
        for row in range(len(weights)):
            total += weights[row] * np.log(probabilities[row])
        return total
    n_logs = BLOCK // FACTORS_PER_LOG
    for lane in range(n_logs):
        product = 1.0
        for factor in range(FACTORS_PER_LOG):
            product *= probabilities[factor * n_logs + lane]
        total += np.log(product)
    return total
