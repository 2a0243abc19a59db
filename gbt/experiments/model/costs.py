"""What the visitor's constraints cost on held-out rows."""

from typing import NamedTuple, Self

import numpy as np

from gbt.experiments.model.matrix import Matrix
from gbt.experiments.model.run import TableRun, held_out_predictions
from gbt.models.metrics import row_losses


class Cost(NamedTuple):
    """The lowest held-out loss with the constraints, and without."""

    constrained: float
    free: float
    #: Whether they differ by more than twice the standard error of the difference.
    is_clear: bool

    @classmethod
    def of(cls, matrix: Matrix, constrained: TableRun, free: TableRun) -> Self:
        split, runs = matrix.split, (constrained, free)
        target = matrix.dataset.target[split.test_rows]
        ours, theirs = (
            row_losses(target, held_out_predictions(matrix, run.ensemble.at_stage(run.best_stage)))
            for run in runs
        )
        change = ours - theirs
        # The rows of one record err together.
        by_record = np.bincount(split.records[split.test_rows], change - change.mean())
        is_clear = bool(abs(change.sum()) > 2 * np.linalg.norm(by_record))
        return cls(float(constrained.test_loss.min()), float(free.test_loss.min()), is_clear)
