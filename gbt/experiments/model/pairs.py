"""Which two columns act together the most."""

import numpy as np
from scipy import sparse

from gbt.booster import Ensemble
from gbt.ensembles.anatomy import Anatomy
from gbt.ensembles.effects import PROBES, Effects
from gbt.experiments.model.matrix import Matrix

CANDIDATES = 12


def strongest_pair(matrix: Matrix, ensemble: Ensemble) -> tuple[int, int] | None:
    """Whose surface departs furthest from a sum of two curves; None if no branch has two."""
    anatomy = Anatomy(ensemble)
    effects = Effects(anatomy, matrix.probes)
    strengths = {pair: interaction(matrix, effects, pair) for pair in _candidates(anatomy)}
    return max(strengths, key=strengths.__getitem__, default=None)


def interaction(matrix: Matrix, effects: Effects, pair: tuple[int, int]) -> float:
    """The mean square, over the two columns' values, of what no sum of two curves explains."""
    steps, n_scores = effects.surface(*pair), effects.anatomy.ensemble.n_scores
    by_class = np.array([steps[k::n_scores].sum(axis=0) for k in range(n_scores)])
    surface = by_class.reshape(n_scores, PROBES, PROBES).cumsum(axis=1).cumsum(axis=2)
    shares = (matrix.profiles[column].shares for column in pair)
    across, up = (each / each.sum() for each in shares)
    surface -= (surface @ up)[:, :, None]
    surface -= (across @ surface)[:, None, :]
    return float((across @ surface**2 @ up).sum())


def _candidates(anatomy: Anatomy) -> list[tuple[int, int]]:
    """The pairs that gain most where one is split below the other."""
    trees, splits = anatomy.ensemble.trees, anatomy.splits
    shape, above = (trees.n_features,) * 2, splits
    gains = sparse.csr_array(shape)
    for _ in range(anatomy.depth.max(initial=1) - 1):
        splits, above = (each[anatomy.depth[above] > 0] for each in (splits, above))
        above = anatomy.parent[above]
        pairs = anatomy.feature[above], anatomy.feature[splits]
        gains += sparse.csr_array((trees.nodes["gain"][splits], pairs), shape)
    found = sparse.triu(gains + gains.T, 1).tocoo()
    best = np.argsort(-found.data, kind="stable")[:CANDIDATES]
    return list(zip(found.row[best].tolist(), found.col[best].tolist(), strict=True))
