"""What each split takes off the loss of any rows, whether or not the trees were fitted to them."""

from scipy import sparse

from gbt.booster.inputs import Sample
from gbt.booster.kernels.inspection import leaf_sums
from gbt.ensembles.anatomy import Anatomy


def column_gains(anatomy: Anatomy, sample: Sample) -> sparse.csr_array:
    """(tree, column): the fall in mean loss when a split's children take the place of its mean.

    It is exact for squared error. For log-loss or a log link, a parabola stands in for the loss.
    A tree of an average gets its share of what it would gain by itself, and probabilities are
    then judged by their squared error.
    """
    ensemble, splits = anatomy.ensemble, anatomy.splits
    is_odds, n_averaged = ensemble.output == "log_odds", ensemble.rate / ensemble.tree_weight
    (R, H), step = anatomy.summed_up(leaf_sums(ensemble, sample)).T, anatomy.mean * n_averaged
    falls = (R * step - H * step**2 / 2) * (1 if is_odds else 2) / len(sample.X) / n_averaged
    falls[anatomy.roots] = 0  # A tree's first split takes the place of no step at all.
    gains = falls[anatomy.left[splits]] + falls[anatomy.left[splits] + 1] - falls[splits]
    places = anatomy.tree[splits], anatomy.feature[splits]
    return sparse.csr_array((gains, places), (len(ensemble.trees), ensemble.trees.n_features))
