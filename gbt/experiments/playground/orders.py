"""One tree's splits in two orders: level by level, and best first.

The booster goes best first when it has too few leaves to fill its depth, and level by level would
then give another tree. Otherwise it takes a branch at a time, and every order ends the same.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from gbt.booster.draws import draw_cut, mixed, tried_columns
from gbt.booster.formulas import worth
from gbt.booster.trees import LEAF
from gbt.experiments.playground.cuts import ROUNDING, Cuts, Task, Training
from gbt.experiments.playground.run import Run

Order = Literal["level", "best"]
#: Why a node stays a leaf: the depth, the most leaves, no gain, or no cut that is allowed.
Stop = Literal["depth", "leaves", "gain", "size"]


class Choice(NamedTuple):
    column: int
    threshold: float
    gain: float


@dataclass(eq=False)
class Node:
    #: Its place in the booster's tree. One that the booster never made has a place beyond those.
    number: int
    depth: int
    rows: np.ndarray
    #: (column, lower and upper)
    bounds: np.ndarray
    choice: Choice | None = None
    children: list[Node] = field(default_factory=list)


class Growth(NamedTuple):
    #: In the order in which they are made.
    splits: list[Node]
    leaves: list[Node]
    #: Whether it ends in the booster's own tree.
    is_real: bool


class Search(NamedTuple):
    columns: list[Cuts]
    is_tried: np.ndarray
    #: With thresholds drawn at random, the place of each column's one among all of its own.
    drawn: dict[int, int]
    #: The best cut, whether or not it is made: its column, and its place among the thresholds.
    winner: tuple[int, int] | None


class Replay:
    """The `k`th tree of a `stage`, which counts from 1, grown again."""

    def __init__(self, run: Run, training: Training, stage: int, k: int = 0) -> None:
        self.model, self.task = run.model, Task.of(run, training, stage, k)
        self.tree = (stage - 1) * self.model.n_trees_per_iteration_ + k
        self.real = self.model.trees_[self.tree].nodes

    @property
    def own_order(self) -> Order:
        return "best" if self.task.rules.best_first else "level"

    def grow(self, order: Order) -> Growth:
        rules, unused = self.task.rules, count(len(self.real))
        is_what_if = order == "level" and rules.best_first
        everywhere = np.tile([-np.inf, np.inf], (self.task.training.X.shape[1], 1))
        leaves, splits = [Node(0, 0, np.flatnonzero(self.task.is_drawn), everywhere)], []
        waiting = leaves.copy()
        while waiting and len(leaves) < rules.max_leaves:
            node = waiting[0] if order == "level" else min(waiting, key=self._turn)
            waiting.remove(node)
            node.choice = self._made(node) or (self._best(node) if is_what_if else None)
            if node.choice:
                self._divide(node, node.choice, lambda: next(unused))
                at = leaves.index(node)
                leaves[at : at + 1] = node.children
                waiting += node.children
                splits.append(node)
        is_real = 2 * len(splits) + 1 == len(self.real) and all(map(self._made, splits))
        return Growth(splits, leaves, is_real)

    def search(self, node: Node) -> Search:
        columns = [self.task.cuts(node.rows, column) for column in range(len(node.bounds))]
        is_tried = np.ones(len(columns), bool)
        is_searched = node.depth < self.task.rules.max_depth  # Otherwise nothing was drawn.
        if is_searched:
            is_tried = tried_columns(self.model, self.tree, node.number)
        is_random = is_searched and self.task.rules.draws_cuts
        offers = {
            column: self._drawn(node, column, cuts) if is_random else int(cuts.merits.argmax())
            for column, cuts in enumerate(columns)
            if is_tried[column] and cuts.is_allowed.any()
        }
        winner = max(offers.items(), key=lambda cut: columns[cut[0]].gains[cut[1]], default=None)
        # Between gains that are equal but for rounding, the booster's choice stands.
        if made := self._made(node):
            winner = made.column, int(columns[made.column].thresholds.searchsorted(made.threshold))
        return Search(columns, is_tried, offers if is_random else {}, winner)

    def stop(self, leaf: Node, search: Search, growth: Growth) -> Stop:
        rules = self.task.rules
        if leaf.depth >= rules.max_depth:
            return "depth"
        if search.winner is None:
            return "size"
        is_full = len(growth.leaves) == rules.max_leaves
        return "leaves" if is_full and self._best(leaf) else "gain"

    def value(self, leaf: Node, growth: Growth) -> float | None:
        return float(self.real["value"][leaf.number]) if growth.is_real else None

    def _made(self, node: Node) -> Choice | None:
        if node.number >= len(self.real) or (real := self.real[node.number])["feature"] == LEAF:
            return None
        return Choice(int(real["feature"]), float(real["threshold"]), float(real["gain"]))

    def _drawn(self, node: Node, column: int, cuts: Cuts) -> int:
        allowed = np.flatnonzero(cuts.is_allowed)
        seed = mixed(mixed(self.task.rules.seed, self.tree), node.number)
        return int(allowed[draw_cut(0, len(allowed), seed, column)])

    def _turn(self, node: Node) -> float:
        """Best first, the lowest is next. The booster numbers children as it makes them."""
        real = self.real[node.number]
        if real["feature"] == LEAF:
            return -np.inf
        return float(real["left"] if self.task.rules.best_first else -real["gain"])

    def _best(self, node: Node) -> Choice | None:
        """The cut that a node would make, with leaves to spare."""
        task = self.task
        if node.depth >= task.rules.max_depth or not (search := self.search(node)).winner:
            return None
        column, at = search.winner
        cuts, (R, H, _) = search.columns[column], task.sums(node.rows)
        if cuts.surpluses[at] <= ROUNDING * (worth(R, H, task.rules.l2)[0] + cuts.gains[at]):
            return None
        return Choice(column, float(cuts.thresholds[at]), float(cuts.gains[at]))

    def _divide(self, node: Node, choice: Choice, new_number: Callable[[], int]) -> None:
        goes_left = self.task.training.X[node.rows, choice.column] <= choice.threshold
        for side, rows in enumerate((node.rows[goes_left], node.rows[~goes_left])):
            number = (
                int(self.real["left"][node.number]) + side if self._made(node) else new_number()
            )
            bounds = node.bounds.copy()
            bounds[choice.column, 1 - side] = choice.threshold
            node.children.append(Node(number, node.depth + 1, rows, bounds))
