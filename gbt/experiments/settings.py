"""The choices that hold on every page. The defaults are the noisy circle experiment."""

from dataclasses import dataclass, replace
from typing import Any, Self

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.dataset import Dataset
from gbt.models.registry import MODELS, Model, Parameters

#: The booster's name for each field of Settings that is one of its parameters.
PARAMETERS = {
    "rate": "learning_rate",
    "depth": "max_depth",
    "trees": "n_estimators",
    "algorithm": "algorithm",
    "subsample": "subsample",
    "min_leaf": "min_samples_leaf",
    "leaves": "max_leaf_nodes",
    "l2": "l2_regularization",
    "leaf_values": "leaf_values",
    "bins": "max_bins",
    "column_share": "max_features",
    "min_gain": "min_gain",
    "splitter": "splitter",
}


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
    bins: int = 255
    column_share: float = 1.0
    min_gain: float = 0.0
    splitter: str = "best"

    @property
    def model(self) -> Model:
        parameters = {name: getattr(self, field) for field, name in PARAMETERS.items()}
        return MODELS["boosting"].with_parameters(**parameters)

    def with_parameters(self, parameters: Parameters) -> Self:
        """With these of the booster's parameters changed."""
        fields = {name: field for field, name in PARAMETERS.items()}
        return replace(self, **{fields[name]: value for name, value in parameters.items()})

    def with_default_booster(self) -> Self:
        return replace(self, **{field: getattr(Settings, field) for field in PARAMETERS})

    def booster(self, dataset: Dataset, **extra: Any) -> BoostingClassifier | BoostingRegressor:
        """`model`, unfitted, for a page that waits for this one fit."""
        return self.model.make(dataset, self.seed, **{"n_jobs": None} | extra)
