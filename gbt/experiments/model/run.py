"""One booster fitted to every column of a table, with what each of its trees does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from gbt.booster import Ensemble
from gbt.ensembles.anatomy import Anatomy
from gbt.ensembles.effects import Effects
from gbt.ensembles.gains import column_gains
from gbt.experiments.model.constraints import Constraints
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.settings import Settings
from gbt.models.fitted import over_all_classes
from gbt.models.metrics import ROC_AUC, Metric, metrics_for


@dataclass(frozen=True, eq=False)
class TableRun:
    #: It takes all of the matrix's columns, even those that it was not shown.
    ensemble: Ensemble
    #: Both curves start at stage 0, before the first tree.
    train_loss: np.ndarray
    test_loss: np.ndarray
    #: Each has a row for each tree.
    curves: sparse.csr_array
    train_gains: sparse.csr_array
    test_gains: sparse.csr_array

    @property
    def best_stage(self) -> int:
        return int(np.argmin(self.test_loss))

    @property
    def ranking(self) -> np.ndarray:
        """The columns by their gain on training rows up to the best stage, and then in all."""
        so_far = self.train_gains[: self.best_stage * self.ensemble.n_scores].sum(axis=0)
        return np.lexsort([-self.train_gains.sum(axis=0), -so_far])

    def cut_to(self, stage: int) -> Self:
        if stage == self.ensemble.n_stages:
            return self
        trees, stages = slice(stage * self.ensemble.n_scores), slice(stage + 1)
        losses = self.train_loss[stages], self.test_loss[stages]
        by_tree = self.curves[trees], self.train_gains[trees], self.test_gains[trees]
        return type(self)(self.ensemble.at_stage(stage), *losses, *by_tree)


def fit_table(
    matrix: Matrix,
    settings: Settings,
    constraints: Constraints,
    monitor: Callable[[int], object] | None = None,
) -> TableRun:
    train, n_columns = matrix.train, len(matrix.names)
    used = np.setdiff1d(np.arange(n_columns), constraints.left_out)
    directions = {matrix.names[column]: way for column, way in constraints.directions.items()}
    model = settings.booster(train, monotonic_cst=directions or None)
    model.fit(train.features.iloc[:, used], train.target, monitor=monitor)

    nodes = model.trees_.nodes.copy()
    nodes["feature"] = np.where(model.trees_.is_leaf, nodes["feature"], used[nodes["feature"]])
    trees = replace(model.trees_, nodes=nodes, n_features=n_columns)
    return run_of(matrix, replace(model.ensemble_, trees=trees))


def run_of(matrix: Matrix, ensemble: Ensemble) -> TableRun:
    anatomy = Anatomy(ensemble)
    test_loss = ensemble.staged_loss(matrix.held_out, 1)
    test_gains = column_gains(anatomy, matrix.held_out)
    is_one = matrix.standing is not None
    return TableRun(
        ensemble,
        train_loss=test_loss if is_one else ensemble.staged_loss(matrix.measured, 1),
        test_loss=test_loss,
        curves=Effects(anatomy, matrix.probes).curves(),
        train_gains=test_gains if is_one else column_gains(anatomy, matrix.measured),
        test_gains=test_gains,
    )


def held_out_predictions(matrix: Matrix, ensemble: Ensemble) -> np.ndarray:
    """As Compare scores them: amounts, or a probability for each of the table's classes."""
    scores = ensemble.scores(matrix.held_out.X, 1)
    if not matrix.classes:
        return ensemble.amounts(scores)
    seen, n_classes = np.array(matrix.classes), len(matrix.dataset.classes)
    return over_all_classes(ensemble.probabilities(scores), seen, n_classes)


def held_out_scores(matrix: Matrix, ensemble: Ensemble) -> dict[Metric, float]:
    """The two leading metrics. AUC needs two classes among the rows."""
    target = matrix.dataset.target[matrix.split.test_rows]
    predicted, metrics = (
        held_out_predictions(matrix, ensemble),
        metrics_for(len(matrix.dataset.classes)),
    )
    return {m: m(target, predicted) for m in metrics[:2] if m is not ROC_AUC or np.ptp(target)}
