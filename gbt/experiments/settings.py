"""The choices that hold on every page. The defaults are the noisy circle experiment."""

from dataclasses import dataclass
from typing import Any

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.dataset import Dataset
from gbt.models.registry import MODELS, Model


@dataclass(frozen=True)
class Settings:
    """The field names are also the names in links, so they must not change."""

    data: str = "circle"
    points: int = 10_000
    noise: float = 1.0
    rotation: int = 0
    test: float = 0.3
    seed: int = 0

    rate: float = 0.1
    depth: int = 2
    trees: int = 1000
    algorithm: str = "histogram"
    subsample: float = 1.0
    min_leaf: int = 1
    leaves: int = 256
    l2: float = 0.0
    leaf_values: str = "newton"

    @property
    def model(self) -> Model:
        return MODELS["boosting"].with_parameters(
            learning_rate=self.rate,
            max_depth=self.depth,
            n_estimators=self.trees,
            algorithm=self.algorithm,
            subsample=self.subsample,
            min_samples_leaf=self.min_leaf,
            max_leaf_nodes=self.leaves,
            l2_regularization=self.l2,
            leaf_values=self.leaf_values,
        )

    def booster(self, dataset: Dataset, **extra: Any) -> BoostingClassifier | BoostingRegressor:
        """`model`, unfitted, for a page that waits for this one fit."""
        # A browser on the same machine would keep a second thread waiting.
        threads = {"n_jobs": 1 if len(dataset) < 30_000 else None}
        return self.model.make(dataset, self.seed, **threads | extra)
