"""Gradient boosting that you can watch."""

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.errors import DataError
from gbt.data.reading import TableNote, read_table
from gbt.experiments.comparison.api import compare

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "DataError",
    "TableNote",
    "compare",
    "read_table",
]
