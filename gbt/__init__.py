"""Gradient boosting that you can watch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbt.booster import BoostingClassifier, BoostingRegressor
    from gbt.data.errors import DataError
    from gbt.data.reading import TableNote, read_table
    from gbt.ensembles.exchange import TreeModel, load_model, save_model
    from gbt.experiments.comparison.api import compare
    from gbt.experiments.comparison.tuning import tune
    from gbt.ui.notebook import show

#: Each is imported when first used, because scikit-learn and numba take seconds to load.
_HOMES = {
    "BoostingClassifier": "booster",
    "BoostingRegressor": "booster",
    "DataError": "data.errors",
    "TableNote": "data.reading",
    "TreeModel": "ensembles.exchange",
    "compare": "experiments.comparison.api",
    "load_model": "ensembles.exchange",
    "read_table": "data.reading",
    "save_model": "ensembles.exchange",
    "show": "ui.notebook",
    "tune": "experiments.comparison.tuning",
}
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


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'gbt' has no attribute {name!r}")
        return getattr(import_module(f"gbt.{_HOMES[name]}"), name)
