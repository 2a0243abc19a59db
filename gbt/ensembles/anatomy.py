"""An ensemble's nodes as families: each one's parent, and the mean of the leaves below it."""

from functools import cached_property

import numpy as np

from gbt.booster import Ensemble


class Anatomy:
    """Every array has one entry for each node. A root is its own parent."""

    def __init__(self, ensemble: Ensemble) -> None:
        trees = ensemble.trees
        self.ensemble, self.roots = ensemble, trees.starts[:-1]
        self.tree = np.repeat(np.arange(len(trees)), np.diff(trees.starts))
        self.feature, self.depth = trees.nodes["feature"].copy(), trees.nodes["depth"].copy()
        self.left = trees.nodes["left"] + self.roots[self.tree]
        self.splits = np.flatnonzero(~trees.is_leaf)
        self.parent = np.arange(len(trees.nodes))
        self.parent[self.left[self.splits]] = self.parent[self.left[self.splits] + 1] = self.splits
        self.n_rows = trees.nodes["n_rows"].astype(float)
        #: Of its parent's training rows.
        self.share = self.n_rows / self.n_rows[self.parent]

    def summed_up(self, of_leaves: np.ndarray) -> np.ndarray:
        """Each split gets the sum of the leaves below it."""
        sums, depths = of_leaves.copy(), self.depth[self.splits]
        for depth in reversed(range(depths.max(initial=0) + 1)):
            level = self.splits[depths == depth]
            sums[level] = sums[self.left[level]] + sums[self.left[level] + 1]
        return sums

    @cached_property
    def mean(self) -> np.ndarray:
        """What its tree adds, on average, to the scores of the training rows that reach it."""
        steps = self.ensemble.tree_weight * self.ensemble.trees.nodes["value"]
        return self.summed_up(steps * self.n_rows) / self.n_rows
