"""Looking into fitted trees: where each split sends given values, and what each leaf receives."""

import numpy as np

from gbt.booster.ensemble import Ensemble
from gbt.booster.formulas import hessian, residual
from gbt.booster.inputs import Sample
from gbt.booster.kernels.compiler import entry_point
from gbt.booster.kernels.predictions import BLOCK, Task, descend, in_tasks
from gbt.booster.kernels.scores import changed, sum_odds
from gbt.booster.trees import LEAF, Trees, goes_left


def sent_left(trees: Trees, values: np.ndarray) -> np.ndarray:
    """Of up to 64 `values` for each feature, those that each split sends left, a bit each."""
    bits = np.zeros(len(trees.nodes), np.uint64)
    _send_left(np.require(trees.nodes, requirements="W"), np.array(values, float, order="C"), bits)
    return bits


@entry_point
def _send_left(nodes: np.ndarray, values: np.ndarray, bits: np.ndarray) -> None:
    for number in range(len(nodes)):
        node = nodes[number]
        for place in range(values.shape[1] if node["feature"] != LEAF else 0):
            is_left = goes_left(node, values[node["feature"], place])
            bits[number] |= np.uint64(is_left) << np.uint64(place)


def leaf_sums(ensemble: Ensemble, sample: Sample) -> np.ndarray:
    """(node, 2): in each leaf, these rows' residuals and hessians just before its tree is added.

    The trees of an average do not build on each other, so each meets the baseline.
    """
    trees, baseline = ensemble.trees, ensemble.baseline
    is_odds, is_log = ensemble.output == "log_odds", ensemble.output == "log_value"
    transform = np.exp if is_odds or is_log else np.asarray
    changes = transform((0 if ensemble.is_average else ensemble.rate) * trees.nodes["value"])
    sums = np.zeros((len(trees.nodes), 2))

    def add(task: Task, rows: slice) -> None:
        target = np.array(sample.target[rows], float)
        scores = np.repeat(transform(baseline)[:, None], len(target), axis=1)
        _sum_in_leaves(task, target, scores, is_odds, is_log, changes, np.empty(BLOCK), sums)

    in_tasks(sample.X, trees, 1, add)
    return sums


@entry_point
def _sum_in_leaves(
    task: Task,
    target: np.ndarray,
    scores: np.ndarray,
    is_odds: bool,
    is_log: bool,
    changes: np.ndarray,
    all_odds: np.ndarray,
    sums: np.ndarray,
) -> None:
    is_many = len(scores) > 1
    for first in range(0, len(target), BLOCK):
        answers = target[first : first + BLOCK]
        for tree in range(len(task.starts) - 1):
            k, root = tree % len(scores), task.starts[tree]
            if is_many and k == 0:
                sum_odds(scores, first, all_odds[: len(answers)])
            block, change, own = scores[k, first:], changes[root:], sums[root:]
            for row in range(descend(task, first, tree)):
                leaf, score = task.at[row], block[row]
                block[row] = changed(score, change[leaf], is_odds or is_log)
                observed = 1.0 * (answers[row] == k) if is_many else answers[row]
                if is_odds:
                    chance = score / (max(all_odds[row], score) if is_many else 1 + score)
                    own[leaf, 0] += residual(observed, chance)
                    own[leaf, 1] += hessian(chance, 1)
                    all_odds[row] += block[row] - score
                else:
                    slope = score if is_log else 1.0  # Of the amount, as its score changes.
                    own[leaf, 0] += slope * residual(observed, score)
                    own[leaf, 1] += slope**2
