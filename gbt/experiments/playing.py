"""The fit behind the stage player, held to a size that a waiting visitor and a browser can bear."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gbt import limits
from gbt.experiments.rectangles import Rectangles
from gbt.experiments.scene import Scene
from gbt.experiments.settings import Settings


@dataclass(frozen=True)
class Recording:
    rectangles: Rectangles
    #: Both curves start at stage 0, before the first tree.
    train_loss: np.ndarray
    test_loss: np.ndarray


def playable(scene: Scene, settings: Settings) -> Settings:
    """`settings` with no more stages than the limits on leaves and on rows × trees allow."""
    rows, per_stage = len(scene.train), len(scene.classes) if len(scene.classes) > 2 else 1
    leaves = min(2**settings.depth, settings.leaves, max(rows // settings.min_leaf, 1))
    most_trees = min(limits.MAX_PLAYER_LEAVES // leaves, limits.MAX_PLAYER_ROW_TREES // rows)
    return replace(settings, trees=min(settings.trees, max(most_trees // per_stage, 1)))


def record(
    scene: Scene, settings: Settings, monitor: Callable[[int], object] | None = None, **extra: str
) -> Recording:
    train, test = scene.train, scene.test
    # Plain arrays spare the booster its look at column types, a large part of a small fit.
    features = train.features.to_numpy()
    model = settings.booster(train, **extra).fit(features, train.target, monitor=monitor)
    train_loss = model.staged_loss(features, train.target)
    test_loss = model.staged_loss(test.features.to_numpy(), test.target)
    return Recording(Rectangles.of(model), train_loss, test_loss)
