"""Where early stopping stops, and what would have happened had it gone on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbt.data.dataset import Dataset
from gbt.experiments.settings import Settings
from gbt.experiments.studies.budget import Budget, booster_seconds
from gbt.experiments.studies.parts import Parts
from gbt.models.fitted import parallel_map

#: Its one picture waits for two whole fits, which run side by side.
BUDGET = Budget(2, booster_seconds)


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
    dataset: Dataset, settings: Settings, share: float, patience: int
) -> Iterator[Stopping]:
    parts = Parts.of(dataset, settings)
    train, test = parts.train, parts.test
    # In a tiny table, the share must still come to one row of the largest class.
    largest = len(train) if train.is_regression else np.bincount(train.target).max()
    share = max(share, 1 / largest)

    def fit(wait: int | None) -> Any:
        model = settings.booster(train, n_iter_no_change=wait, validation_fraction=share, n_jobs=1)
        return model.fit(train.features, train.target)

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
