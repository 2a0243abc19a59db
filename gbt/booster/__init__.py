"""Gradient-boosted trees. To read the algorithm, start at stages.py."""

from gbt.booster.ensemble import Ensemble
from gbt.booster.estimators import BoostingClassifier, BoostingRegressor, warm_up, warm_up_fitting
from gbt.booster.trees import Trees

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "Ensemble",
    "Trees",
    "warm_up",
    "warm_up_fitting",
]
