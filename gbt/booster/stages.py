"""Gradient boosting (Friedman, 2001): the loop over stages that both algorithms share."""

import numpy as np

from gbt.booster.draws import draw_rows, mixed
from gbt.booster.growth import grow_tree
from gbt.booster.kernels.compiler import entry_point
from gbt.booster.kernels.scores import add_to_scores
from gbt.booster.kernels.staged_loss import Answers, total_loss
from gbt.booster.kernels.workspace import Rows, Rules, Workspace, leaf_at
from gbt.booster.losses import Loss, find_residuals, find_step, refits_steps
from gbt.booster.monotonic import shorten_steps
from gbt.booster.trees import LEAF


@entry_point
def boost(
    loss: Loss,
    rules: Rules,
    rows: Rows,
    work: Workspace,
    answers: Answers,
    stages: np.ndarray,
    nodes: np.ndarray,
    losses: np.ndarray,
) -> int:
    """Write these stages' trees into `nodes`, one after another, and return how many they fill."""
    n_nodes = 0
    for stage in stages:
        if rules.n_sampled < rules.n_rows:
            draw_rows(rules, rows, work.team, stage)
        for k in range(len(rows.scores)):  # One tree, or one for each of three or more classes.
            # 1. Find the step that each row asks for.
            residuals = find_residuals(loss, rules, rows, k)
            # 2. Grow a tree whose leaves gather rows with similar residuals.
            seed = mixed(rules.seed, stage * len(rows.scores) + k)
            size = grow_tree(residuals, rules, work, seed, nodes[n_nodes:])
            tree, n_nodes = nodes[n_nodes : n_nodes + size], n_nodes + size
            # 3. Give each leaf one step, for all its rows.
            for number in range(size):
                if tree[number]["feature"] == LEAF:
                    leaf = leaf_at(number, residuals, rules, work)
                    tree[number]["value"] = find_step(loss, rules, rows, k, leaf)
            if len(rules.directions) and refits_steps(loss, rules):
                shorten_steps(tree, work.spans, rules.directions)
            # 4. Add the tree, shrunk: score += learning rate × the leaf's step.
            add_to_scores(rows.scores[k], rules.learning_rate, tree, loss.has_classes, work)
        losses[stage - stages[0]] = total_loss(answers)  # Of no rows, unless it was asked for.
    return n_nodes
