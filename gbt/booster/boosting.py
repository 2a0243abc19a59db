"""Gradient boosting (Friedman, 2001): the loop over stages that both algorithms share."""

import numpy as np

from gbt.booster.compiling import entry_point, kernel
from gbt.booster.growing import grow_tree
from gbt.booster.losses import begin_stage, fill_derivatives, leaf_step
from gbt.booster.state import Rules, Share, Team, weight_of
from gbt.booster.trees import LEAF
from gbt.booster.updating import add_to_scores


@entry_point
def boost(
    share: Share, team: Team, rules: Rules, first_stage: int, nodes: np.ndarray, starts: np.ndarray
) -> None:
    """Add stages until `starts` is full. Every thread runs this and writes the same trees."""
    n_trees = len(share.scores)
    for stage in range((len(starts) - 1) // n_trees):
        if rules.n_sampled < rules.n_rows:
            _subsample(share, team, rules, first_stage + stage)
        limit = begin_stage(share, rules)
        for k in range(n_trees):
            number = stage * n_trees + k
            # Fit a tree to the residuals, give each leaf its step, and add the tree, shrunk.
            fill_derivatives(share, rules, k, limit)
            n_nodes = grow_tree(share, team, rules, nodes[starts[number] :])
            starts[number + 1] = starts[number] + n_nodes
            tree = nodes[starts[number] : starts[number + 1]]
            for at in range(n_nodes):
                node = tree[at]
                node["gain"] *= (limit / rules.scale.residual) ** 2 * rules.scale.hessian
                if node["feature"] == LEAF:
                    node["value"] = leaf_step(share, rules, k, limit, share.spans[at])
            add_to_scores(share, team, rules, k, tree)


@kernel
def _subsample(share: Share, team: Team, rules: Rules, stage: int) -> None:
    """Draw exactly `n_sampled` rows. Every thread makes the same draw, and keeps its part."""
    np.random.seed((rules.seed + stage * 2_654_435_761) % 2**32)
    wanted, own_row, next_own = rules.n_sampled, 0, share.member % team.n_parts
    for row in range(rules.n_rows):
        is_drawn = np.random.random() * (rules.n_rows - row) < wanted
        wanted -= is_drawn
        if row == next_own:
            share.sampled_weights[own_row] = weight_of(share.weights, own_row) * is_drawn
            own_row, next_own = own_row + 1, next_own + team.n_parts
