"""One tree's search for a cut, done again in slow motion: every threshold, its sums and its gain.

The booster keeps only the winners. The losers are worked out here, with the same formulas.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gbt.booster import Ensemble
from gbt.booster.draws import drawn_rows
from gbt.booster.formulas import gain, hessian, residual
from gbt.booster.kernels.bins import Bins, distinct_bins, quantile_bins, to_bins
from gbt.booster.kernels.predictions import add_trees
from gbt.booster.kernels.workspace import Rules
from gbt.booster.losses import LOG_LOSS, REGRESSION_LOSSES, Loss
from gbt.booster.parameters import rules_for
from gbt.experiments.playground.run import Run

MILESTONES = 16
#: A sum that is below this share of its terms is taken for zero.
ROUNDING = 1e-12


class Sums(NamedTuple):
    """Of residuals, of hessians and of rows: one of each for every threshold."""

    R: np.ndarray
    H: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Cuts:
    """Every way to cut one node along one column."""

    thresholds: np.ndarray
    left: Sums
    right: Sums
    #: Before the least gain is taken off, and after.
    gains: np.ndarray
    surpluses: np.ndarray
    #: Whether both sides would be large enough for a leaf.
    is_allowed: np.ndarray

    @property
    def merits(self) -> np.ndarray:
        return np.where(self.is_allowed, self.gains, -np.inf)


@dataclass(frozen=True, eq=False)
class Training:
    """What all trees of a run share: its training rows, as the booster saw them."""

    X: np.ndarray
    bins: Bins
    #: (column, row)
    binned: np.ndarray
    #: In training a row goes where its bin goes, even if a threshold runs through that bin.
    bin_values: np.ndarray
    #: The rows' scores at a few stages, so that no other is far from one of them.
    milestones: dict[int, np.ndarray]

    @classmethod
    def of(cls, run: Run) -> Self:
        X, ensemble = run.train.features.to_numpy(float), run.model.ensemble_
        bins, binned = _binned(X, run.model.algorithm == "exact", run.model.max_bins)
        bin_values = np.take_along_axis(bins.highest, binned, axis=1).T.copy()
        stages = range(0, ensemble.n_stages, math.ceil(ensemble.n_stages / MILESTONES))
        scores = ensemble.staged_scores(bin_values, stages)
        return cls(X, bins, binned, bin_values, dict(zip(stages, scores, strict=True)))

    def scores(self, ensemble: Ensemble, stage: int) -> np.ndarray:
        start = max(known for known in self.milestones if known <= stage)
        trees = ensemble.trees[start * ensemble.n_scores : stage * ensemble.n_scores]
        return add_trees(self.bin_values, trees, ensemble.rate, self.milestones[start].copy(), 1)


@dataclass(frozen=True, eq=False)
class Task:
    """What one tree was given: the training rows as they stood before it, and the rules."""

    training: Training
    residuals: np.ndarray
    hessians: np.ndarray
    #: Whether each row is in this stage's subsample.
    is_drawn: np.ndarray
    loss: Loss
    rules: Rules

    @classmethod
    def of(cls, run: Run, training: Training, stage: int, k: int) -> Self:
        """For the `k`th tree of `stage`, which counts from 1."""
        model, ensemble, target = run.model, run.model.ensemble_, run.train.target
        loss = REGRESSION_LOSSES[model.loss] if run.train.is_regression else LOG_LOSS
        hessians = ones = np.ones(len(target))
        rules = rules_for(model, loss, target, ones, 1.0)
        scores = training.scores(ensemble, stage - 1)
        if loss.has_classes:
            own = k if ensemble.n_scores > 1 else 1
            chances = ensemble.probabilities(scores)[:, own]
            residuals = residual(1.0 * (target == model.classes_[own]), chances)
            if has_hessians(loss, rules):
                hessians = hessian(chances, ensemble.n_scores)
        else:
            residuals = _tamed(residual(target, scores[:, 0]), loss, rules.alpha)
        is_drawn = drawn_rows(model, stage - 1) if rules.n_sampled < rules.n_rows else ones > 0
        return cls(training, residuals, hessians, is_drawn, loss, rules)

    def sums(self, rows: np.ndarray) -> Sums:
        residuals = self.residuals[rows]
        # At the first root they cancel out, and what is left over is only rounding.
        is_zero = abs(R := residuals.sum()) < ROUNDING * np.abs(residuals).sum()
        parts = 0.0 if is_zero else R, self.hessians[rows].sum(), len(rows)
        return Sums(*(np.array([part]) for part in parts))

    def cuts(self, rows: np.ndarray, column: int) -> Cuts:
        """A threshold lies between every two neighbouring bins that hold some of these rows."""
        rules, bins, whole = self.rules, self.training.bins, self.sums(rows)
        occupied, places = np.unique(self.training.binned[column, rows], return_inverse=True)
        terms = self.residuals[rows], self.hessians[rows], None
        left = Sums(*(np.bincount(places, term).cumsum()[:-1] for term in terms))
        right = Sums(*(total - part for total, part in zip(whole, left, strict=True)))
        below, above = bins.highest[column, occupied], bins.lowest[column, occupied]
        middles = below[:-1] / 2 + above[1:] / 2
        thresholds = np.where(middles < above[1:], middles, below[:-1])
        is_allowed = np.minimum(left.rows, right.rows) >= rules.min_rows
        is_allowed &= np.minimum(left.H, right.H) > rules.min_hessian
        with np.errstate(all="ignore"):  # A side of rows that are all certain has no hessian.
            gains, surpluses = (
                gain(left.R, left.H, whole.R[0], whole.H[0], rules.l2, least)
                for least in (0.0, rules.min_gain)
            )
        return Cuts(thresholds, left, right, finite(gains), finite(surpluses), is_allowed)


def has_hessians(loss: Loss, rules: Rules) -> bool:
    """Otherwise each is 1, and the tree is a least-squares fit to the residuals."""
    return loss.has_classes and rules.newton and not rules.exact


def finite(numbers: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(numbers), numbers, 0.0)


def _tamed(errors: np.ndarray, loss: Loss, alpha: float) -> np.ndarray:
    if loss.uses_sign:
        return np.where(errors >= 0, 1.0, -1.0)
    if not loss.is_clipped:
        return errors
    limit = np.sort(np.abs(errors))[math.ceil(alpha * len(errors)) - 1]
    return errors.clip(-limit, limit)


def _binned(X: np.ndarray, is_exact: bool, max_bins: int) -> tuple[Bins, np.ndarray]:
    no_categories = np.zeros(X.shape[1], bool)
    if not is_exact:
        bins = quantile_bins(X, no_categories, max_bins)
        return bins, to_bins(X, bins)
    bins, entries = distinct_bins(X, no_categories)
    binned = np.empty_like(entries)
    np.put_along_axis(binned, entries & 0xFFFFFFFF, entries >> 32, axis=1)
    return bins, binned
