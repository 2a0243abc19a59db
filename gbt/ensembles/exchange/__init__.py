"""Models come in from other libraries and from files, and go out to files."""

from gbt.ensembles.exchange.loading import load_model
from gbt.ensembles.exchange.model import Source, TreeModel
from gbt.ensembles.exchange.saving import model_bytes, save_model

__all__ = ["Source", "TreeModel", "load_model", "model_bytes", "save_model"]
