"""Add a new tree to the scores of the training rows."""

import numpy as np

from gbt.booster.compiling import inlined, kernel
from gbt.booster.losses import LOG_LOSS
from gbt.booster.partitioning import as_bin_test, bin_goes_left
from gbt.booster.state import Rules, Share, Team
from gbt.booster.trees import LEAF

LARGEST_ODDS = 1e300


@kernel
def changed(score: float, change: float, is_odds: bool) -> float:
    """Adding to a score multiplies its odds, which spares an `exp` for every row and stage."""
    if is_odds:
        return min(max(score * change, 1 / LARGEST_ODDS), LARGEST_ODDS)
    return score + change


@inlined
def _change_in(leaf: np.void, rules: Rules) -> float:
    change = rules.learning_rate * leaf["value"]
    return np.exp(change) if rules.loss == LOG_LOSS else change


@kernel
def _add_by_bin(
    scores: np.ndarray, rows: np.ndarray, column: np.ndarray, changes: np.ndarray, is_odds: bool
) -> None:
    for i in range(len(rows)):
        scores[rows[i]] = changed(scores[rows[i]], changes[column[rows[i]]], is_odds)


@kernel
def _add_to_all(scores: np.ndarray, rows: np.ndarray, change: float, is_odds: bool) -> None:
    for i in range(len(rows)):
        scores[rows[i]] = changed(scores[rows[i]], change, is_odds)


@kernel
def add_to_scores(share: Share, team: Team, rules: Rules, k: int, tree: np.ndarray) -> None:
    scores, is_odds = share.scores[k], rules.loss == LOG_LOSS
    for number in range(len(tree)):
        node, span = tree[number], share.spans[number]
        rows = share.rows[span["start"] : span["stop"]]
        if node["feature"] == LEAF and len(rows):
            _add_to_all(scores, rows, _change_in(node, rules), is_odds)
        elif node["feature"] != LEAF and not span["is_divided"]:
            # Its two leaves have no lists of rows, but a row's bin tells which it is in.
            left = _change_in(tree[node["left"]], rules)
            right = _change_in(tree[node["left"] + 1], rules)
            test, changes = as_bin_test(share, team, node), share.change_by_bin
            for bin_ in range(team.bins.counts[node["feature"]]):
                changes[bin_] = left if bin_goes_left(np.uint8(bin_), test) else right
            _add_by_bin(scores, rows, share.bins_by_feature[node["feature"]], changes, is_odds)
