"""What the Model page can know only of the example table: its true curves and its lowest loss."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gbt.data.gym import true_scores
from gbt.ensembles.effects import PROBES
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.model.profiles import MISSING
from gbt.models.metrics import row_losses

AVERAGED_ROWS = 1000


class Truth(NamedTuple):
    #: (column, probe): the change in the mean true score when every row is given that value.
    curves: np.ndarray
    floor: float


def example_truth(matrix: Matrix) -> Truth:
    rows = matrix.train.features.iloc[:AVERAGED_ROWS]
    curves, mean = np.zeros((len(matrix.names), PROBES)), true_scores(rows).mean()
    for column, profile in enumerate(matrix.profiles):
        known = matrix.categories[column]
        values = profile.values if known is None else known[profile.values.astype(int)]
        cells = [*range(len(values)), *[MISSING] * bool(profile.shares[MISSING])]
        changed = rows.iloc[np.tile(np.arange(len(rows)), len(cells))].reset_index(drop=True)
        changed[profile.axis.name] = np.repeat(np.append(values, np.nan)[: len(cells)], len(rows))
        curves[column, cells] = true_scores(changed).reshape(len(cells), -1).mean(axis=1) - mean
    test = matrix.split.test
    chances = expit(np.outer(true_scores(test.features), [-1, 1]))
    return Truth(curves, float(row_losses(test.target, chances).mean()))
