"""Exact path-dependent SHAP values, in one walk over each tree for a whole block of rows.

Suppose that each of a row's columns is known with chance t. At a split on a known column the row
goes its own way, and at any other it is divided as the training rows were. A column's Shapley
value is what knowing it adds to the expected score, averaged over t from 0 to 1 (Owen, 1972).
That is a polynomial in t, so a few well-chosen values of t give the average exactly.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from gbt.booster.kernels.compiler import entry_point, inlined, kernel
from gbt.booster.kernels.predictions import Task, in_tasks
from gbt.booster.kernels.workspace import aligned
from gbt.booster.trees import LEAF, Trees, goes_left, number_goes_left

ROWS_PER_WALK = 248
#: A row's way at a split. ASTRAY: a split above, on the same column, sent it off the path.
LEFT, RIGHT, ASTRAY = 0, 1, 2
#: A number for each way.
ByWay = tuple[float, float, float]

#: One split on the path from the root to where the walk is.
STEP = np.dtype(
    [
        ("number", "i8"),
        ("side", "i8"),  # The child being visited.
        ("share", "f8"),  # Of the training rows, what the splits above on its column let through.
    ]
)


class Walk(NamedTuple):
    #: The values of t, and their weights in the average.
    chances: np.ndarray
    weights: np.ndarray
    path: np.ndarray
    #: (depth, row)
    ways: np.ndarray
    #: (depth, t, row): how much of the row reaches the node, and what its leaves then add.
    reach: np.ndarray
    added: np.ndarray
    #: (depth, side, t) of ByWay: the part of `reach` that passes on to a child, and the part of
    #: the child's `added` that the split's column is credited with.
    passed: np.ndarray
    credited: np.ndarray


@cache
def _gauss_legendre(n_points: int) -> tuple[np.ndarray, np.ndarray]:
    points, weights = np.polynomial.legendre.leggauss(n_points)
    return (points + 1) / 2, weights / 2


def shapley_values(X: np.ndarray, trees: Trees, n_sums: int, n_jobs: int | None) -> np.ndarray:
    """(row, sum, column and then the mean). Tree t is added to sum t % `n_sums`."""
    depth = int(trees.nodes["depth"].max(initial=1))
    chances, weights = _gauss_legendre((min(depth, trees.n_features) + 1) // 2)
    values = np.empty((len(X), n_sums, trees.n_features + 1))

    def explain(task: Task, rows: slice) -> None:
        n_rows, n_points = task.columns.shape[1], len(chances)
        sums = aligned((n_sums, trees.n_features + 1, n_rows), float)
        by_row = aligned((2, depth, n_points, n_rows), float)
        by_way = np.empty((2, depth, 2, n_points, 3))
        path, ways = np.empty(depth, STEP), np.empty((depth, n_rows), np.int64)
        _walk_trees(task, Walk(chances, weights, path, ways, *by_row, *by_way), sums)
        values[rows] = sums.transpose(2, 0, 1)

    in_tasks(X, trees, n_jobs, explain, ROWS_PER_WALK, len(trees.nodes))
    return values


@entry_point
def _walk_trees(task: Task, walk: Walk, sums: np.ndarray) -> None:
    for tree in range(len(task.starts) - 1):
        nodes, credits = task.nodes[task.starts[tree] :], sums[tree % len(sums)]
        depth, number, mean = -1, 0, 0.0
        while True:
            node = nodes[number]
            if node["feature"] == LEAF:
                mean += node["value"] * max(node["n_rows"], depth < 0)
            else:
                depth += 1
                _find_ways(task, walk, nodes, number, depth)
                _enter(walk, nodes, depth, credits[node["feature"]])
            while depth >= 0 and walk.path[depth]["side"] == RIGHT:
                depth -= 1
                if depth >= 0:
                    _return_to(walk, depth, credits[nodes[walk.path[depth]["number"]]["feature"]])
            if depth < 0:
                break
            step = walk.path[depth]
            step["side"] += 1
            number = nodes[step["number"]]["left"] + step["side"]
        means, mean = credits[-1], mean / max(nodes[0]["n_rows"], 1)
        for row in range(len(means)):
            means[row] += mean


@kernel
def _share_of(nodes: np.ndarray, number: int, side: int) -> float:
    return nodes[nodes[number]["left"] + side]["n_rows"] / max(nodes[number]["n_rows"], 1)


@inlined
def _find_ways(task: Task, walk: Walk, nodes: np.ndarray, number: int, depth: int) -> None:
    node, step, ways = nodes[number], walk.path[depth], walk.ways[depth]
    step["number"], step["side"], step["share"] = number, LEFT - 1, 1.0
    values = task.columns[node["feature"]]
    if node["is_categorical"]:
        for row in range(len(ways)):
            ways[row] = LEFT if goes_left(node, values[row]) else RIGHT
    else:
        threshold, missing_left = node["threshold"], node["missing_left"]
        for row in range(len(ways)):
            ways[row] = LEFT if number_goes_left(values[row], threshold, missing_left) else RIGHT

    for above in range(depth - 1, -1, -1):
        earlier, earlier_ways = walk.path[above], walk.ways[above]
        if nodes[earlier["number"]]["feature"] == node["feature"]:
            side = earlier["side"]
            step["share"] = earlier["share"] * _share_of(nodes, earlier["number"], side)
            for row in range(len(ways)):
                ways[row] = ways[row] if earlier_ways[row] == side else ASTRAY
            break


@kernel
def _pick(way: int, numbers: ByWay) -> float:
    left, right, astray = numbers
    return left if way == LEFT else right if way == RIGHT else astray


@inlined
def _enter(walk: Walk, nodes: np.ndarray, depth: int, credits: np.ndarray) -> None:
    """Bring the rows down to a split, and settle with those of its children that are leaves."""
    step, ways, above = walk.path[depth], walk.ways[depth], max(depth - 1, 0)
    first_child, before = nodes[step["number"]]["left"], step["share"]
    for point in range(len(walk.chances)):
        t, weight = walk.chances[point], walk.weights[point]
        per_arrival = 1 / (before + (1 - before) * t)
        gone = -weight / (1 - t) - weight * (1 - before) * per_arrival
        to_add = to_credit = (0.0, 0.0, 0.0)
        for side in range(2):
            share = _share_of(nodes, step["number"], side)
            after = before * share
            staying = after + (1 - after) * t
            kept = weight * ((1 - after) / staying - (1 - before) * per_arrival)
            p, c = walk.passed[depth, side, point], walk.credited[depth, side, point]
            p[side], c[side] = staying * per_arrival, kept
            p[1 - side], c[1 - side] = after * (1 - t) * per_arrival, gone
            p[ASTRAY], c[ASTRAY] = share, 0.0
            child = nodes[first_child + side]
            value = child["value"] if child["feature"] == LEAF else 0.0
            a = value * p[0], value * p[1], value * p[2]
            to_add = to_add[0] + a[0], to_add[1] + a[1], to_add[2] + a[2]
            to_credit = to_credit[0] + a[0] * c[0], to_credit[1] + a[1] * c[1], 0.0

        reach, added = walk.reach[depth, point], walk.added[depth, point]
        if depth == 0:
            for row in range(len(ways)):
                reach[row] = 1.0
        else:
            p = walk.passed[above, walk.path[above]["side"], point]
            passed, ways_above = (p[0], p[1], p[2]), walk.ways[above]
            reach_above = walk.reach[above, point]
            for row in range(len(ways)):
                reach[row] = reach_above[row] * _pick(ways_above[row], passed)
        for row in range(len(ways)):
            way, here = ways[row], reach[row]
            added[row] = here * _pick(way, to_add)
            credits[row] += here * _pick(way, to_credit)


@inlined
def _return_to(walk: Walk, depth: int, credits: np.ndarray) -> None:
    """Settle with a child whose whole subtree has been walked."""
    ways = walk.ways[depth]
    for point in range(len(walk.chances)):
        c = walk.credited[depth, walk.path[depth]["side"], point]
        credited = c[0], c[1], c[2]
        added, added_below = walk.added[depth, point], walk.added[depth + 1, point]
        for row in range(len(ways)):
            below = added_below[row]
            added[row] += below
            credits[row] += below * _pick(ways[row], credited)
