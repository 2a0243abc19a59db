"""One tree's search for a cut, done again in slow motion: every threshold, its sums and its gain.

The booster keeps only the winners. The losers are worked out here, with the same formulas.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gbt.booster.draws import drawn_rows
from gbt.booster.formulas import gain, hessian, residual
from gbt.booster.kernels.bins import Bins, distinct_bins, quantile_bins, to_bins
from gbt.booster.kernels.workspace import Rules
from gbt.booster.losses import LOG_LOSS, REGRESSION_LOSSES, Loss
from gbt.booster.parameters import rules_for
from gbt.experiments.playground.run import Run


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


@dataclass(frozen=True, eq=False)
class Task:
    """What one tree was given: the training rows as they stood before it, and the rules."""

    X: np.ndarray
    residuals: np.ndarray
    hessians: np.ndarray
    #: Whether each row is in this stage's subsample.
    is_drawn: np.ndarray
    bins: Bins
    #: (column, row)
    binned: np.ndarray
    loss: Loss
    rules: Rules

    @classmethod
    def of(cls, run: Run, stage: int, k: int = 0) -> Self:
        """For the `k`th tree of `stage`, which counts from 1."""
        model, X, target = run.model, run.train.features.to_numpy(float), run.train.target
        loss = REGRESSION_LOSSES[model.loss] if run.train.is_regression else LOG_LOSS
        ones = np.ones(len(X))
        rules = rules_for(model, loss, target, ones, 1.0)
        bins, binned = _binned(X, rules.exact, model.max_bins)
        # In training a row goes where its bin goes, even if a threshold runs through that bin.
        as_binned = np.take_along_axis(bins.highest, binned, axis=1).T
        before = model.ensemble_.at_stage(stage - 1)
        scores, hessians = before.scores(np.ascontiguousarray(as_binned), 1), ones
        if loss.has_classes:
            own = k if before.n_scores > 1 else 1
            chances = before.probabilities(scores)[:, own]
            residuals = residual(1.0 * (target == model.classes_[own]), chances)
            if has_hessians(loss, rules):
                hessians = hessian(chances, before.n_scores)
        else:
            residuals = _tamed(residual(target, scores[:, 0]), loss, rules.alpha)
        is_drawn = drawn_rows(model, stage - 1) if rules.n_sampled < len(X) else ones > 0
        return cls(X, residuals, hessians, is_drawn, bins, binned, loss, rules)

    def sums(self, rows: np.ndarray) -> Sums:
        parts = self.residuals[rows].sum(), self.hessians[rows].sum(), len(rows)
        return Sums(*(np.array([part]) for part in parts))

    def cuts(self, rows: np.ndarray, column: int) -> Cuts:
        """A threshold lies between every two neighbouring bins that hold some of these rows."""
        rules, whole = self.rules, self.sums(rows)
        occupied, places = np.unique(self.binned[column, rows], return_inverse=True)
        terms = self.residuals[rows], self.hessians[rows], None
        left = Sums(*(np.bincount(places, term).cumsum()[:-1] for term in terms))
        right = Sums(*(total - part for total, part in zip(whole, left, strict=True)))
        below, above = self.bins.highest[column, occupied], self.bins.lowest[column, occupied]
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
