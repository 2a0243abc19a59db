"""Early stopping: watch the loss that is being minimised, on rows held out of training."""

import numpy as np

from gbt.booster.ensemble import Ensemble
from gbt.booster.formulas import error_loss
from gbt.booster.inputs import Sample
from gbt.booster.kernels.staged_loss import RunningLoss
from gbt.booster.losses import Loss


class EarlyStopping:
    """A `patience` of None never stops: it only records the losses."""

    def __init__(
        self,
        validation: Sample,
        loss: Loss,
        baseline: np.ndarray,
        patience: int | None,
        tolerance: float,
        alpha: float,
    ) -> None:
        self.patience, self.tolerance = patience, tolerance
        self.losses: list[float] = []
        self.last_gain = 0
        limit = self.loss_of_large_error = np.inf
        if loss.uses_median:
            errors, weights = np.abs(validation.target - baseline), validation.weights
            large = float(np.quantile(errors, alpha, weights=weights, method="inverted_cdf"))
            # Huber's limit stays as it starts, or the stages' losses could not be compared.
            limit = large if loss.is_clipped else 0.0
            self.loss_of_large_error = error_loss(large, limit)
        self.running = RunningLoss(validation, baseline, loss.has_classes, limit)

    def is_due_after(self, batch: Ensemble) -> bool:
        """Whether `patience` stages have passed without the loss falling by the tolerance."""
        for loss in self.running.add(batch.trees, batch.rate, 1)[1 if self.losses else 0 :]:
            self.losses.append(float(loss))
            stage, to_beat = len(self.losses) - 1, self.losses[self.last_gain]
            # Relative, so that units do not matter; but not to what wild outliers add to the loss.
            if loss < to_beat - self.tolerance * min(to_beat, self.loss_of_large_error):
                self.last_gain = stage
            if self.patience and stage - self.last_gain >= self.patience:
                return True
        return False
