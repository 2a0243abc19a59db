"""Exact path-dependent SHAP values, in one walk over each tree for a whole block of rows.

Suppose that each of a row's columns is known with chance t. At a split on a known column the row
goes its own way, and at any other it is divided as the training rows were. A column's Shapley
value is what knowing it adds to the expected score, averaged over t from 0 to 1 (Owen, 1972).
That is a polynomial in t, so a few well-chosen values of t give the average exactly.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from gbt.booster.kernels.compiler import ONE, ZERO, entry_point, fused, inlined, kernel
from gbt.booster.kernels.predictions import Task, in_tasks
from gbt.booster.kernels.workspace import aligned
from gbt.booster.trees import LEAF, Trees, goes_left, number_goes_left

#: A walk takes this many rows, or fewer if very deep trees would need more numbers than this.
ROWS_PER_WALK, NUMBERS_PER_WALK = 512, 2_000_000
#: A row's way at a split. ASTRAY: a split above, on the same column, sent it off the path.
LEFT, ASTRAY, RIGHT = -1.0, 0.0, 1.0
#: A number for each way, as the parabola through the three: quicker to evaluate than a choice.
type ByWay = tuple[float, float, float]

#: One split on the path from the root to where the walk is.
STEP = np.dtype(
    [
        ("number", "i8"),
        ("side", "i8"),  # The child being visited: 0 or 1.
        ("share", "f8"),  # Of the training rows, what the splits above on its column let through.
    ]
)


class Walk(NamedTuple):
    """The root is at level 1. Level 0 passes all of every row on to it."""

    #: The values of t, and their weights in the average.
    chances: np.ndarray
    weights: np.ndarray
    path: np.ndarray
    #: (level, row)
    ways: np.ndarray
    #: (level, t, row): how much of the row reaches the split.
    reach: np.ndarray
    #: (level, side, t, row): what the leaves on that side then add to the row's score.
    added: np.ndarray
    #: (level, side, t) of ByWay: the part of `reach` that passes on to that side, and the part of
    #: its `added` that the split's column is credited with.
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
        n_rows, n_levels, n_points = task.columns.shape[1], depth + 1, len(chances)
        sums = aligned((n_sums, trees.n_features + 1, n_rows), float)
        ways = aligned((n_levels, n_rows), float)
        by_row = aligned((3 * n_levels, n_points, n_rows), float)
        reach, added = by_row[:n_levels], by_row[n_levels:].reshape(n_levels, 2, n_points, n_rows)
        passed, credited = np.zeros((2, n_levels, 2, n_points, 3))
        reach[0] = passed[0, 0, :, 0] = 1.0
        path = np.zeros(n_levels, STEP)
        _walk_trees(task, Walk(chances, weights, path, ways, reach, added, passed, credited), sums)
        values[rows] = sums.transpose(2, 0, 1)

    per_walk = min(ROWS_PER_WALK, NUMBERS_PER_WALK // (3 * depth * len(chances)) + 1)
    in_tasks(X, trees, n_jobs, explain, per_walk, len(trees.nodes))
    return values


@entry_point
def _walk_trees(task: Task, walk: Walk, sums: np.ndarray) -> None:
    for tree in range(len(task.starts) - 1):
        nodes, credits = (
            task.nodes[task.starts[tree] : task.starts[tree + 1]],
            sums[tree % len(sums)],
        )
        means, mean = credits[-1], _mean_of(nodes)
        for row in range(len(means)):
            means[row] += mean
        if len(nodes) > 1:
            _walk_tree(task, walk, nodes, credits)


@inlined
def _walk_tree(task: Task, walk: Walk, nodes: np.ndarray, credits: np.ndarray) -> None:
    level, number = ZERO, ZERO
    while True:
        node = nodes[number]
        if node["feature"] == LEAF:
            _pass_down(walk, level, node["value"], walk.added[level, walk.path[level]["side"]])
        else:
            level += 1
            _find_ways(task, walk, nodes, number, level)
            _find_parts(walk, nodes, level)
            left, right = nodes[node["left"]], nodes[node["left"] + 1]
            if left["feature"] == LEAF and right["feature"] == LEAF:
                _settle_leaves(walk, level, left["value"], right["value"], credits[node["feature"]])
                level -= 1
            else:
                _pass_down(walk, level - 1, 1.0, walk.reach[level])
        while walk.path[level]["side"] == 1:
            _settle(walk, level, credits[nodes[walk.path[level]["number"]]["feature"]])
            level -= 1
        if level == 0:
            return
        step = walk.path[level]
        step["side"] += 1
        number = nodes[step["number"]]["left"] + step["side"]


@kernel
def _mean_of(nodes: np.ndarray) -> float:
    total = 0.0
    for number in range(len(nodes)):
        if nodes[number]["feature"] == LEAF:
            total += nodes[number]["value"] * nodes[number]["n_rows"]
    return total / max(nodes[0]["n_rows"], 1) if len(nodes) > 1 else nodes[0]["value"]


@kernel
def _share_of(nodes: np.ndarray, number: int, side: int) -> float:
    return nodes[nodes[number]["left"] + side]["n_rows"] / max(nodes[number]["n_rows"], 1)


@inlined
def _find_ways(task: Task, walk: Walk, nodes: np.ndarray, number: int, level: int) -> None:
    node, step, ways = nodes[number], walk.path[level], walk.ways[level]
    step["number"], step["side"], step["share"] = number, -1, 1.0
    values = task.columns[node["feature"]]
    if node["is_categorical"]:
        for row in range(len(ways)):
            ways[row] = LEFT if goes_left(node, values[row]) else RIGHT
    else:
        threshold, missing_left = node["threshold"], node["missing_left"]
        for row in range(len(ways)):
            ways[row] = LEFT if number_goes_left(values[row], threshold, missing_left) else RIGHT

    for above in range(level - 1, 0, -1):
        earlier = walk.path[above]
        if nodes[earlier["number"]]["feature"] == node["feature"]:
            earlier_ways, on_path = walk.ways[above], RIGHT if earlier["side"] else LEFT
            step["share"] = earlier["share"] * _share_of(nodes, earlier["number"], earlier["side"])
            for row in range(len(ways)):
                ways[row] *= 1.0 if earlier_ways[row] == on_path else ASTRAY
            break


@inlined
def _find_parts(walk: Walk, nodes: np.ndarray, level: int) -> None:
    """Fill in `passed` and `credited`."""
    before, number = walk.path[level]["share"], walk.path[level]["number"]
    shares = _share_of(nodes, number, ZERO), _share_of(nodes, number, ONE)
    for point in range(len(walk.chances)):
        t, weight = walk.chances[point], walk.weights[point]
        per_arrival = 1 / (before + (1 - before) * t) if before < 1 else 1.0
        earlier_credit, lost = weight * (1 - before) * per_arrival, -weight / (1 - t)
        for side in range(2):
            share, way = (shares[1], RIGHT) if side else (shares[0], LEFT)
            after = before * share
            staying = after + (1 - after) * t
            on, off = staying * per_arrival, after * (1 - t) * per_arrival
            _fit_parabola(walk.passed[level, side, point], way, on, off, share)
            on, off = weight * (1 - after) / staying - earlier_credit, lost - earlier_credit
            _fit_parabola(walk.credited[level, side, point], way, on, off, 0.0)


@inlined
def _fit_parabola(terms: np.ndarray, way: float, on: float, off: float, astray: float) -> None:
    """For rows that go this way, the other way, and astray."""
    terms[0], terms[1], terms[2] = astray, way * (on - off) / 2, (on + off) / 2 - astray


@inlined
def _scaled(terms: np.ndarray, factor: float) -> ByWay:
    return factor * terms[0], factor * terms[1], factor * terms[2]


@inlined
def _sum(a: ByWay, b: ByWay) -> ByWay:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def _product(a: ByWay, b: np.ndarray) -> ByWay:
    """A way's cube is the way itself, so this is a parabola again. `b` is 0 for ASTRAY."""
    even = a[0] + a[2]
    return 0.0, even * b[1] + a[1] * b[2], even * b[2] + a[1] * b[1]


@fused
def _at(way: float, terms: ByWay) -> float:
    return terms[0] + way * (terms[1] + way * terms[2])


@fused
def _pass_down(walk: Walk, level: int, factor: float, results: np.ndarray) -> None:
    """How much of each row reaches the child being visited, times `factor`."""
    ways, side = walk.ways[level], walk.path[level]["side"]
    for point in range(len(walk.chances)):
        reach, result = walk.reach[level, point], results[point]
        passed = _scaled(walk.passed[level, side, point], factor)
        for row in range(len(ways)):
            result[row] = reach[row] * _at(ways[row], passed)


@fused
def _settle(walk: Walk, level: int, credits: np.ndarray) -> None:
    """Credit a split whose two sides have been walked, and tell its parent what they add."""
    ways, side = walk.ways[level], walk.path[level - 1]["side"]
    for point in range(len(walk.chances)):
        left, right = walk.added[level, 0, point], walk.added[level, 1, point]
        of_left, of_right = walk.credited[level, 0, point], walk.credited[level, 1, point]
        l1, l2, r1, r2 = of_left[1], of_left[2], of_right[1], of_right[2]
        added = walk.added[level - 1, side, point]
        for row in range(len(ways)):
            way, a, b = ways[row], left[row], right[row]
            added[row] = a + b
            credits[row] += way * (a * (l1 + way * l2) + b * (r1 + way * r2))


@fused
def _settle_leaves(walk: Walk, level: int, left: float, right: float, credits: np.ndarray) -> None:
    """Passing down and settling in one loop, for a split into two leaves with these values."""
    ways, ways_above, side = walk.ways[level], walk.ways[level - 1], walk.path[level - 1]["side"]
    for point in range(len(walk.chances)):
        of_left = _scaled(walk.passed[level, 0, point], left)
        of_right = _scaled(walk.passed[level, 1, point], right)
        to_add = _sum(of_left, of_right)
        _, c1, c2 = _sum(
            _product(of_left, walk.credited[level, 0, point]),
            _product(of_right, walk.credited[level, 1, point]),
        )
        passed = _scaled(walk.passed[level - 1, side, point], 1.0)
        reach, added = walk.reach[level - 1, point], walk.added[level - 1, side, point]
        for row in range(len(ways)):
            way, here = ways[row], reach[row] * _at(ways_above[row], passed)
            added[row] = here * _at(way, to_add)
            credits[row] += here * way * (c1 + way * c2)
