"""Which rows a stage learns from, and which columns and cuts a split may try.

A draw depends only on the seed and on its place in the model. So every thread makes the same one,
and it can be repeated after the fit.
"""

from typing import Any

import numpy as np

from gbt.booster.kernels.compiler import formula, kernel
from gbt.booster.kernels.workspace import Rows, Rules, Team, weight_of


@formula
def _is_drawn(uniform: float, wanted: int, remaining: int) -> bool:
    """With a chance of wanted / remaining for each in turn, exactly as many are drawn as wanted."""
    return uniform * remaining < wanted


@formula
def _stage_seed(seed: int, stage: int) -> int:
    return (seed + stage * 2_654_435_761) % 2**32


@formula
def mixed(seed: int, number: int) -> int:
    """A seed that looks unrelated to any other number's. Far quicker than seeding a generator."""
    bits = (seed + number * 2_654_435_761) & 0xFFFFFFFF
    for _ in range(3):
        bits = (bits ^ bits >> 16) * 73_244_475 & 0xFFFFFFFF
    return bits


@kernel
def draw_rows(rules: Rules, rows: Rows, team: Team, stage: int) -> None:
    """Draw `n_sampled` rows, and weigh this thread's part of the others at zero."""
    np.random.seed(_stage_seed(rules.seed, stage))
    wanted, own_row, next_own = rules.n_sampled, 0, team.member % team.n_parts
    for row in range(rules.n_rows):
        is_drawn = _is_drawn(np.random.random(), wanted, rules.n_rows - row)
        wanted -= is_drawn
        if row == next_own:
            rows.sampled_weights[own_row] = weight_of(rows.weights, own_row) * is_drawn
            own_row, next_own = own_row + 1, next_own + team.n_parts


@formula
def draw_columns(is_tried: np.ndarray, wanted: int, node_seed: int) -> None:
    for column in range(len(is_tried)):
        is_drawn = _is_drawn(mixed(node_seed, column) / 2**32, wanted, len(is_tried) - column)
        is_tried[column], wanted = is_drawn, wanted - is_drawn


@formula
def draw_cut(first: int, stop: int, node_seed: int, column: int) -> int:
    """One of the cuts from `first` up to `stop`, each as likely as any other."""
    return first + (mixed(mixed(node_seed, column), 1) * (stop - first) >> 32)


def drawn_rows(model: Any, stage: int) -> np.ndarray:
    """Whether each of the rows that `model` trained on was drawn for `stage`, counted from 0."""
    seed, n_rows, wanted, _ = model._draws
    drawn: list[bool] = []
    for uniform in np.random.RandomState(_stage_seed(seed, int(stage))).random(n_rows).tolist():
        drawn.append(_is_drawn(uniform, wanted, n_rows - len(drawn)))
        wanted -= drawn[-1]
    return np.array(drawn)


def tried_columns(model: Any, tree: int, node: int) -> np.ndarray:
    """Whether each column could be used to split `model.trees_[tree].nodes[node]`."""
    seed, *_, wanted = model._draws
    is_tried = np.empty(model.n_features_in_, bool)
    draw_columns(is_tried, wanted, mixed(mixed(seed, int(tree)), int(node)))
    return is_tried
