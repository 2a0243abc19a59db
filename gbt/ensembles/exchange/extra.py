"""The libraries that only the exchange of models needs."""

from importlib import import_module
from types import ModuleType


def optional(library: str, purpose: str) -> ModuleType:
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        raise ImportError(
            f'{purpose} needs {library}. In your clone of gbt, run: pip install ".[exchange]"'
        ) from error
