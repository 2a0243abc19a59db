"""Gradient boosting (Friedman, 2001): the loop over stages that both algorithms share."""

import numpy as np

from gbt.booster.growth import grow_tree
from gbt.booster.kernels.compiler import entry_point, kernel
from gbt.booster.kernels.scores import add_to_scores
from gbt.booster.kernels.workspace import Rows, Rules, Team, Workspace, leaf_at, weight_of
from gbt.booster.losses import Loss, find_residuals, find_step
from gbt.booster.trees import LEAF


@entry_point
def boost(
    loss: Loss, rules: Rules, rows: Rows, work: Workspace, stages: np.ndarray, nodes: np.ndarray
) -> int:
    """Write these stages' trees into `nodes`, one after another, and return how many they fill."""
    n_nodes = 0
    for stage in stages:
        if rules.n_sampled < rules.n_rows:
            subsample(rules, rows, work.team, stage)
        for k in range(len(rows.scores)):  # One tree, or one for each of three or more classes.
            # 1. Find the step that each row asks for.
            residuals = find_residuals(loss, rules, rows, k)
            # 2. Grow a tree whose leaves gather rows with similar residuals.
            size = grow_tree(residuals, rules, work, nodes[n_nodes:])
            tree, n_nodes = nodes[n_nodes : n_nodes + size], n_nodes + size
            # 3. Give each leaf one step, for all its rows.
            for number in range(size):
                if tree[number]["feature"] == LEAF:
                    leaf = leaf_at(number, residuals, rules, work)
                    tree[number]["value"] = find_step(loss, rules, rows, k, leaf)
            # 4. Add the tree, shrunk: score += learning rate × the leaf's step.
            add_to_scores(rows.scores[k], rules.learning_rate, tree, loss.has_classes, work)
    return n_nodes


@kernel
def subsample(rules: Rules, rows: Rows, team: Team, stage: int) -> None:
    """Draw exactly `n_sampled` rows. Every thread makes the same draw, and keeps its part."""
    np.random.seed((rules.seed + stage * 2_654_435_761) % 2**32)
    wanted, own_row, next_own = rules.n_sampled, 0, team.member % team.n_parts
    for row in range(rules.n_rows):
        is_drawn = np.random.random() * (rules.n_rows - row) < wanted
        wanted -= is_drawn
        if row == next_own:
            rows.sampled_weights[own_row] = weight_of(rows.weights, own_row) * is_drawn
            own_row, next_own = own_row + 1, next_own + team.n_parts
