"""Early stopping: watch the loss on rows held out of training."""

from dataclasses import dataclass, field

import numpy as np

from gbt.booster.ensemble import Ensemble
from gbt.booster.inputs import Sample


@dataclass
class EarlyStopping:
    validation: Sample
    #: The validation rows' scores so far.
    scores: np.ndarray
    #: None never stops: it only records the losses.
    patience: int | None
    tolerance: float
    losses: list[float] = field(default_factory=list)
    last_gain: int = 0

    def is_due_after(self, batch: Ensemble) -> bool:
        """Whether `patience` stages have passed without the loss falling by the tolerance."""
        batch = Ensemble(batch.trees, self.scores, batch.rate, batch.output)
        for loss in batch.staged_loss(self.validation, 1)[1 if self.losses else 0 :]:
            self.losses.append(float(loss))
            stage = len(self.losses) - 1
            # Relative, so that the units of a regression target do not matter.
            if loss < self.losses[self.last_gain] * (1 - self.tolerance):
                self.last_gain = stage
            if self.patience and stage - self.last_gain >= self.patience:
                return True
        self.scores = batch.scores(self.validation.X, 1)
        return False
