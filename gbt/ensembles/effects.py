"""Partial dependence, tree by tree: the score when one or two columns are set, and no others.

A split on any other column is averaged, by the training rows that went each way (Friedman, 2001).
So a split on a set column moves the score from its own mean to that of the child it leads to.

Results are sparse, with a row for each tree. They hold steps from one probe value to the next:
add up the trees, and then take running sums along the probes.
"""

import numpy as np
from scipy import sparse

from gbt.booster.kernels.inspection import sent_left
from gbt.ensembles.anatomy import Anatomy

#: Each column is probed at this many values, one for each bit of a whole number.
PROBES = 64
EVERY_PROBE = np.uint64(2**PROBES - 1)


class Effects:
    def __init__(self, anatomy: Anatomy, probes: np.ndarray) -> None:
        """`probes` is (column, PROBES)."""
        self.anatomy, self.n_columns = anatomy, len(probes)
        self.children = np.flatnonzero(anatomy.depth > 0)
        left = sent_left(anatomy.ensemble.trees, probes)[anatomy.parent]
        is_left = anatomy.left[anatomy.parent] == np.arange(len(left))
        #: For each node, the column that its parent asks about, and the probes that lead here.
        self.asked = np.where(anatomy.depth > 0, anatomy.feature[anatomy.parent], -1)
        self.admitted = np.where(is_left, left, ~left)

    def curves(self) -> sparse.csr_array:
        """(tree, column × probe): what each column adds to the mean score, by itself."""
        columns = self.asked[self.children]
        amounts, (steps,) = self._moves(self.children, [columns])
        places = (
            self.anatomy.tree[self.children][steps.row],
            columns[steps.row] * PROBES + steps.col,
        )
        shape = len(self.anatomy.roots), self.n_columns * PROBES
        return sparse.csr_array((amounts[steps.row] * steps.data, places), shape)

    def surface(self, first: int, second: int) -> sparse.csr_array:
        """(tree, first's probe × second's probe): what two columns add to the mean score."""
        nodes = np.flatnonzero((self.asked == first) | (self.asked == second))
        pair = [np.full(len(nodes), column) for column in (first, second)]
        amounts, (across, up) = self._moves(nodes, pair)
        n_trees = len(self.anatomy.roots)
        places = self.anatomy.tree[nodes][across.row] * PROBES + across.col, across.row
        steps = amounts[across.row] * across.data
        by_tree = sparse.csr_array((steps, places), (n_trees * PROBES, len(nodes)))
        return (by_tree @ up.tocsr()).reshape(n_trees, PROBES**2).tocsr()

    def _moves(
        self, nodes: np.ndarray, set_columns: list[np.ndarray]
    ) -> tuple[np.ndarray, list[sparse.coo_array]]:
        """How far each node moves the score, and where along each set column it does so."""
        anatomy, above = self.anatomy, nodes
        amounts = anatomy.mean[nodes] - anatomy.mean[anatomy.parent[nodes]]
        masks = [np.full(len(nodes), EVERY_PROBE) for _ in set_columns]
        for _ in range(anatomy.depth.max(initial=0)):
            are_set = [self.asked[above] == columns for columns in set_columns]
            for mask, is_set in zip(masks, are_set, strict=True):
                mask &= np.where(is_set, self.admitted[above], EVERY_PROBE)
            amounts *= np.where(np.any(are_set, axis=0), 1, anatomy.share[above])
            above = anatomy.parent[above]
        return amounts, [_steps(mask) for mask in masks]


def _steps(masks: np.ndarray) -> sparse.coo_array:
    """(mask, probe): +1 where a run of set bits begins, and −1 just after it ends."""
    changes = (masks ^ (masks << 1)).astype("<u8")
    bits = np.unpackbits(changes.view(np.uint8), bitorder="little").view(bool)
    rows, probes = np.divmod(np.flatnonzero(bits), PROBES)
    signs = np.where((masks[rows] >> probes.astype(np.uint64)) & 1, 1.0, -1.0)
    return sparse.coo_array((signs, (rows, probes)), (len(masks), PROBES))
