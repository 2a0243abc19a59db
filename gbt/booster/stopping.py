"""Early stopping: watch the loss on rows held out of training."""

from dataclasses import dataclass

import numpy as np

from gbt.booster.predicting import add_trees
from gbt.booster.scoring import Answers, loss_by_stage
from gbt.booster.trees import Trees


@dataclass
class EarlyStopping:
    X: np.ndarray
    answers: Answers
    baseline: np.ndarray
    rate: float
    #: None never stops: it only records the losses.
    patience: int | None
    tolerance: float

    def __post_init__(self) -> None:
        self.scores = np.tile(self.baseline, (len(self.X), 1))
        self.losses: list[float] = []
        self.last_gain = 0

    @property
    def best_stage(self) -> int:
        return int(np.argmin(self.losses))

    def is_due_after(self, batch: Trees) -> bool:
        """Whether `patience` stages have passed without the loss falling by the tolerance."""
        losses = loss_by_stage(self.X, self.answers, batch, self.rate, self.scores, 1)
        add_trees(self.X, batch, self.rate, self.scores, 1)
        for loss in losses[1 if self.losses else 0 :]:
            self.losses.append(float(loss))
            stage = len(self.losses) - 1
            # Relative, so that the units of a regression target do not matter.
            if loss < self.losses[self.last_gain] * (1 - self.tolerance):
                self.last_gain = stage
            if self.patience and stage - self.last_gain >= self.patience:
                return True
        return False
