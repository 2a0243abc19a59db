"""Gradient-boosted trees. To read the algorithm, start at boosting.py."""

from gbt.booster.estimators import BoostingClassifier, BoostingRegressor, warm_up
from gbt.booster.trees import Trees

__all__ = ["BoostingClassifier", "BoostingRegressor", "Trees", "warm_up"]
