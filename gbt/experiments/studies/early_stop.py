"""Where early stopping stops, and what would have happened had it gone on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbt.data.split import Split
from gbt.experiments.settings import Settings
from gbt.models.fitted import parallel_map


@dataclass(frozen=True)
class Stopping:
    #: From stage 0 to the last stage allowed, as if patience never ran out.
    validation_loss: np.ndarray
    #: The last stage that was tried, and the one that the model was cut back to.
    stopped: int
    kept: int
    #: Where patience last began to count. A fall too small to count may still be the one kept.
    waited_from: int
    test_loss: float
    #: Of a model with every tree, trained on the validation rows as well.
    test_loss_unstopped: float


def early_stopping(
    split: Split, settings: Settings, share: float, patience: int
) -> Iterator[Stopping]:
    train, test = split.train, split.test
    fitting, unseen = map(split.dataset.with_rows, split.validation(share))

    def fit(wait: int | None) -> Any:
        model = settings.model.make(train, settings.seed, n_iter_no_change=wait)
        if wait is None:
            return model.fit(train.features, train.target)
        return model.fit(
            fitting.features, fitting.target, X_val=unseen.features, y_val=unseen.target
        )

    with parallel_map() as map_:
        unstopped, patient, stopped = map_(fit, (None, settings.trees, patience))
    last_tried = len(stopped.validation_loss_) - 1
    yield Stopping(
        patient.validation_loss_,
        last_tried,
        stopped.n_estimators_,
        last_tried - patience if last_tried < settings.trees else stopped.n_estimators_,
        *(float(m.staged_loss(test.features, test.target)[-1]) for m in (stopped, unstopped)),
    )
