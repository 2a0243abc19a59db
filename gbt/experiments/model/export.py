"""A page's booster in the table's own words, ready to be saved."""

import numpy as np

from gbt.booster import Ensemble
from gbt.data.dataset import Dataset
from gbt.ensembles.exchange import Source, TreeModel
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.settings import Settings


def tree_model(matrix: Matrix, ensemble: Ensemble) -> TreeModel:
    """`ensemble` was fitted to the matrix's training rows."""
    labels = np.array(matrix.dataset.classes, object)[list(matrix.classes)]
    source = Source("gbt", "log_loss" if matrix.classes else "squared_error")
    classes = labels if matrix.classes else None
    return TreeModel(ensemble, tuple(matrix.names), list(matrix.categories), classes, source)


def fitted_model(dataset: Dataset, request: Request, settings: Settings) -> TreeModel:
    """A booster of Compare's, fitted again to the same rows."""
    matrix = Matrix.of(capped_split(dataset, request))
    booster = settings.booster(matrix.train).fit(matrix.train.features, matrix.train.target)
    return tree_model(matrix, booster.ensemble_)
