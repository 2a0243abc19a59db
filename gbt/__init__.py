"""Gradient boosting that you can watch."""

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.errors import DataError
from gbt.data.reading import TableNote, read_table
from gbt.ensembles.exchange import TreeModel, load_model, save_model
from gbt.experiments.comparison.api import compare
from gbt.experiments.comparison.tuning import tune
from gbt.ui.notebook import show

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "DataError",
    "TableNote",
    "TreeModel",
    "compare",
    "load_model",
    "read_table",
    "save_model",
    "show",
    "tune",
]
