"""Loss curves for several values of one setting, with all the others held."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.experiments.progress import Progress
from gbt.experiments.settings import Settings
from gbt.experiments.staged import loss_floor
from gbt.experiments.studies.budget import CORES, Budget, Shape, booster_seconds
from gbt.experiments.studies.parts import Parts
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


def _variants(settings: Settings, name: str) -> dict[float, Settings]:
    values = sorted({*SWEPT[name], getattr(settings, name)})
    return {value: replace(settings, **{name: value}) for value in values}


def sweep(dataset: Dataset, settings: Settings, name: str) -> Iterator[Progress | Sweep]:
    """Validated on the first fold, so that choosing from the chart never uses the test part."""
    parts = Parts.of(dataset, settings)
    fitting, validation = map(parts.train.with_rows, parts.folds[0])

    def curves(variant: Settings) -> list[np.ndarray]:
        model = variant.booster(fitting, n_jobs=1).fit(fitting.features, fitting.target)
        return [model.staged_loss(part.features, part.target) for part in (fitting, validation)]

    variants, floor = _variants(settings, name), loss_floor(validation)
    train_loss, validation_loss = {}, {}
    with parallel_map() as map_:
        for value, losses in zip(variants, map_(curves, variants.values()), strict=True):
            train_loss[value], validation_loss[value] = losses
            yield Progress(len(train_loss) / len(variants))
            yield Sweep(dict(train_loss), dict(validation_loss), floor)


def _seconds(shape: Shape, settings: Settings) -> float:
    """Of the slower sweep, so that both use the same rows."""
    sweeps = (_variants(settings, name).values() for name in SWEPT)
    return max(sum(booster_seconds(shape, each) for each in fits) for fits in sweeps) / CORES


BUDGET = Budget(4, _seconds)
