"""Loss curves for several values of one setting, with all the others held."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gbt import limits
from gbt.data.split import Split
from gbt.experiments.playground.scatter import loss_floor
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.models.fitted import parallel_map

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


def sweep(split: Split, settings: Settings, name: str) -> Iterator[Progress | Sweep]:
    """Validated on the first fold, so that choosing from the chart never uses the test part."""
    fitting, validation = map(split.dataset.with_rows, split.tuning_folds()[0])

    def curves(value: Any) -> list[np.ndarray]:
        model = replace(settings, **{name: value}).model.make(fitting, settings.seed)
        model.fit(fitting.features, fitting.target)
        return [model.staged_loss(part.features, part.target) for part in (fitting, validation)]

    values, floor = sorted({*SWEPT[name], getattr(settings, name)}), loss_floor(validation)
    train_loss, validation_loss = {}, {}
    with parallel_map() as map_:
        for value, losses in zip(values, map_(curves, values), strict=True):
            train_loss[value], validation_loss[value] = losses
            yield Progress(len(train_loss) / len(values))
            yield Sweep(dict(train_loss), dict(validation_loss), floor)
