"""Send rows down fitted trees, for their leaves or their scores."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gbt.booster.cores import team_size
from gbt.booster.kernels.compiler import entry_point, kernel
from gbt.booster.kernels.threads import threads
from gbt.booster.trees import LEAF, Trees, goes_left, number_goes_left

#: A block of rows goes through all the trees while it is in the processor's cache.
BLOCK = 256
ROWS_PER_TASK = 4000
#: Near the root, testing every row at every split is quicker, because it vectorises.
LEVELS_BY_SPLIT = 4


class Task(NamedTuple):
    """Some rows, and the trees that they are to go through."""

    columns: np.ndarray
    has_missing: bool
    nodes: np.ndarray
    starts: np.ndarray
    #: The node that each row of a block has reached.
    at: np.ndarray


def in_tasks(
    X: np.ndarray,
    trees: Trees,
    n_jobs: int | None,
    work: Callable[[Task, slice], Any],
    rows_per_task: int = ROWS_PER_TASK,
    visits_per_row: int | None = None,
) -> list[Any]:
    """The results of `work` on every part of the rows. A row's work is a visit to each tree."""
    if X.shape[1] != trees.n_features:  # The kernels check no index.
        raise ValueError(f"X has {X.shape[1]} columns, but the trees have {trees.n_features}.")
    # Read-only arrays, as joblib hands out, would be compiled for separately.
    nodes, starts = (a if a.flags.writeable else a.copy() for a in (trees.nodes, trees.starts))

    def run(first: int) -> Any:
        rows = slice(first, first + rows_per_task)
        columns = np.array(X[rows].T, float, order="C")
        has_missing = bool(np.isnan(columns.max()))
        return work(Task(columns, has_missing, nodes, starts, np.empty(BLOCK, np.uint64)), rows)

    firsts, visits = range(0, len(X), rows_per_task), len(X) * (visits_per_row or len(trees))
    if len(firsts) == 1:
        return [run(0)]
    with threads(min(team_size(n_jobs, visits // 80), len(firsts) or 1)) as each:
        return each(run, firsts)


@kernel
def descend(task: Task, first: int, tree: int) -> int:
    """Put the leaves of the block of rows from `first` on in `task.at`, and return its size."""
    nodes = task.nodes[task.starts[tree] : task.starts[tree + 1]]
    columns, at = task.columns, task.at[: task.columns.shape[1] - first]
    depth, is_simple, by_split = 0, not task.has_missing, LEVELS_BY_SPLIT if len(at) > 8 else 0
    for number in range(len(nodes)):
        depth = max(depth, nodes[number]["depth"])
        if nodes[number]["is_categorical"]:
            is_simple, by_split = False, min(by_split, nodes[number]["depth"])

    if by_split and depth:  # Every row is at the root.
        root = nodes[0]
        values, threshold = columns[root["feature"], first:], root["threshold"]
        left, missing_left = np.int64(root["left"]), root["missing_left"]
        for row in range(len(at)):
            at[row] = left if number_goes_left(values[row], threshold, missing_left) else left + 1
    else:
        at[:] = 0
    for number in range(1, len(nodes) if by_split else 0):  # Parents come before their children.
        node = nodes[number]
        if node["feature"] != LEAF and node["depth"] < by_split:
            values, threshold = columns[node["feature"], first:], node["threshold"]
            to_left, missing_left = node["left"] - number, node["missing_left"]
            for row in range(len(at)):
                step = to_left + (not number_goes_left(values[row], threshold, missing_left))
                at[row] += np.uint64(step if np.int64(at[row]) == number else 0)

    for _ in range(by_split, depth):  # All rows take each step together, or wait in their leaves.
        for row in range(len(at)):
            node = nodes[at[row]]
            value = columns[np.uint64(max(node["feature"], 0)), np.uint64(first + row)]
            is_left = value <= node["threshold"] if is_simple else goes_left(node, value)
            at[row] = node["left"] + (not is_left)
    return len(at)


@entry_point
def list_leaves(task: Task, leaves: np.ndarray) -> None:
    for first in range(0, len(leaves), BLOCK):
        for tree in range(leaves.shape[1]):
            for row in range(descend(task, first, tree)):
                leaves[first + row, tree] = task.at[row]


def add_trees(
    X: np.ndarray, trees: Trees, rate: float, scores: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    """Add each tree, shrunk by `rate`, to `scores`, which is (row, class), and return them."""
    changes = rate * trees.nodes["value"]
    in_tasks(X, trees, n_jobs, lambda task, rows: _add_leaves(task, changes, scores[rows]))
    return scores


@entry_point
def _add_leaves(task: Task, changes: np.ndarray, scores: np.ndarray) -> None:
    for first in range(0, len(scores), BLOCK):
        for tree in range(len(task.starts) - 1):
            block, change = scores[first:, tree % scores.shape[1]], changes[task.starts[tree] :]
            for row in range(descend(task, first, tree)):
                block[row] += change[task.at[row]]
