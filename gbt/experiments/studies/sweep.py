"""Loss curves for several values of one setting, with all the others held."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.experiments.settings import Settings
from gbt.experiments.staged import loss_floor
from gbt.experiments.studies.parts import Parts

SWEPT: dict[str, tuple[Any, ...]] = {
    "rate": (0.01, 0.03, 0.1, 0.3, 1.0),
    "depth": tuple(depth for depth in (1, 2, 3, 5, 8) if depth <= limits.MAX_DEPTH),
}


@dataclass(frozen=True)
class Sweep:
    #: By the setting's value, from stage 0.
    train_loss: dict[float, np.ndarray]
    validation_loss: dict[float, np.ndarray]
    floor: float | None
    share_done: float


def sweep(dataset: Dataset, settings: Settings, name: str) -> Iterator[Sweep]:
    """Validated on the first fold, so that choosing from the chart never uses the test part."""
    parts = Parts.of(dataset, settings)
    fitting, validation = map(parts.train.with_rows, parts.folds[0])
    values = sorted({*SWEPT[name], getattr(settings, name)})
    train_loss, validation_loss, floor = {}, {}, loss_floor(validation)
    for done, value in enumerate(values, 1):
        model = replace(settings, **{name: value}).booster(fitting, n_jobs=1)
        model.fit(fitting.features, fitting.target)
        train_loss[value] = model.staged_loss(fitting.features, fitting.target)
        validation_loss[value] = model.staged_loss(validation.features, validation.target)
        yield Sweep(dict(train_loss), dict(validation_loss), floor, done / len(values))
