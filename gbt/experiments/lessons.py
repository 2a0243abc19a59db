"""One stage of a two-class run, recomputed from the formulas so that lessons can show the steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from gbt.booster.formulas import gain, hessian, residual
from gbt.booster.kernels.bins import quantile_bins
from gbt.booster.trees import Trees
from gbt.experiments.playground.run import Run


def log_loss(target: np.ndarray | int, score: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, score) - target * score


@dataclass(frozen=True)
class Stage:
    """The training rows just before this stage's tree is added, and that tree."""

    X: np.ndarray
    target: np.ndarray
    score: np.ndarray
    probability: np.ndarray
    residual: np.ndarray
    hessian: np.ndarray
    tree: Trees
    #: The node of `tree` that each row ends in.
    leaf: np.ndarray

    @classmethod
    def of(cls, run: Run, stage: int) -> Self:
        X, y, tree = run.train.features.to_numpy(), run.train.target, run.model.trees_[stage - 1]
        score = run.model.at_stage(stage - 1).decision_function(X)
        p, leaf = expit(score), run.model.at_stage(stage).apply(X)[:, -1]
        return cls(X, y, score, p, residual(y, p), hessian(p), tree, leaf)

    def slope(self, row: int, nudge: float = 1e-4) -> float:
        """Of one row's loss, measured by moving its score a little each way."""
        above, below = log_loss(self.target[row], self.score[row] + np.array([nudge, -nudge]))
        return float(above - below) / (2 * nudge)

    def leaf_loss(self, leaf: int, steps: np.ndarray) -> np.ndarray:
        """The summed loss of a leaf's rows, had it taken each of these steps."""
        rows = self.leaf == leaf
        return log_loss(self.target[rows], self.score[rows] + steps[:, None]).sum(axis=1)

    def gains(self, feature: int, thresholds: np.ndarray) -> np.ndarray:
        """Of splitting all rows at each threshold."""
        goes_left = self.X[:, feature] <= thresholds[:, None]
        left = goes_left @ self.residual, goes_left @ self.hessian
        return gain(*left, self.residual.sum(), self.hessian.sum(), l2=0.0)

    def every_threshold(self, feature: int) -> np.ndarray:
        values = np.unique(self.X[:, feature])
        return (values[1:] + values[:-1]) / 2

    def bin_edges(self, feature: int, n_bins: int) -> np.ndarray:
        edges = quantile_bins(self.X[:, [feature]], np.array([False]), n_bins).highest[0]
        return edges[np.isfinite(edges)]
