"""Trees whose nodes are in any order, as other libraries keep them, put into ours."""

from dataclasses import dataclass, replace

import numpy as np

from gbt.booster.ensemble import Ensemble, Output
from gbt.booster.trees import LEAF, NODE, Trees
from gbt.ensembles.exchange.checks import CATEGORY_BITS, LARGEST, check_depth, check_size, require

#: The heaviest root, when covers are weights. Floats hold every whole number up to it.
FULL_COVER = 2.0**50


@dataclass
class LooseTrees:
    """The trees lie end to end, each with its root first. Arrays have an entry for each node."""

    #: Each tree's number of nodes.
    sizes: np.ndarray
    #: Counted from the root, and negative in a leaf.
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    #: x <= threshold goes left.
    threshold: np.ndarray
    missing_left: np.ndarray
    is_categorical: np.ndarray
    #: (node, score). With several scores, each gets a copy of the tree.
    values: np.ndarray
    gain: np.ndarray
    #: The rows, or their weight, in each leaf.
    cover: np.ndarray
    #: These two are as long as each other: each such node sends that category left.
    sending_nodes: np.ndarray
    sent_categories: np.ndarray


def assembled(
    loose: LooseTrees,
    n_columns: int,
    baseline: np.ndarray,
    output: Output,
    covers_are_rows: bool,
    wanted: np.ndarray | None = None,
) -> Ensemble:
    """The sum of the `wanted` trees, in that order. Nodes that no root leads to are dropped."""
    n_copies = loose.values.shape[1]
    check_size(len(loose.sizes) * n_copies, len(loose.left) * n_copies, n_columns)
    require((loose.sizes > 0).all(), "a tree is empty")
    order, tree, depth = _level_by_level(loose, wanted)
    is_split, root = loose.left[order] >= 0, np.flatnonzero(depth == 0)[tree]
    splits_before = np.cumsum(is_split) - is_split
    first_child = 1 + 2 * (splits_before - splits_before[root])

    nodes = np.zeros(len(order), NODE)
    require((loose.feature[order][is_split] >= 0).all(), "a split names no column")
    nodes["feature"], nodes["depth"] = np.where(is_split, loose.feature[order], LEAF), depth
    nodes["left"] = np.where(is_split, first_child, np.arange(len(order)) - root)
    nodes["is_categorical"] = is_categorical = is_split & loose.is_categorical[order]
    nodes["threshold"] = np.where(is_split & ~is_categorical, loose.threshold[order], np.inf)
    nodes["missing_left"] = ~is_split | loose.missing_left[order]
    nodes["gain"] = np.where(is_split, np.nan_to_num(loose.gain[order], posinf=0, neginf=0), 0)
    if len(loose.sending_nodes):
        nodes["left_categories"] = _category_bits(loose)[order]
    unit = set_covers(Trees.of(nodes, n_columns), loose.cover[order], covers_are_rows)

    values = np.where(is_split[:, None], 0, loose.values[order])
    require((np.abs(values) < LARGEST).all(), "a leaf is not a usable number")
    if n_copies > 1:
        by_tree = np.argsort((tree * n_copies + np.arange(n_copies)[:, None]).ravel(), stable=True)
        nodes, values = nodes[by_tree % len(nodes)], values.T.ravel()[by_tree]
    nodes["value"] = values.ravel()
    return Ensemble(Trees.of(nodes, n_columns), baseline, 1.0, output, cover_unit=unit)


def set_covers(trees: Trees, covers: np.ndarray, are_rows: bool) -> float | None:
    """Fill in `n_rows` from the leaves' covers, and return the ensemble's `cover_unit`."""
    is_leaf, roots = trees.is_leaf, trees.starts[:-1]
    covers, unit = np.where(is_leaf, covers, 0.0), None
    require(((covers >= 0) & (covers < 1e100)).all(), "a leaf's weight is not a usable number")
    heaviest = np.add.reduceat(covers, roots).max() if len(trees) else 0
    if not (are_rows and covers[is_leaf].all() and heaviest < FULL_COVER):
        unit = float(heaviest / FULL_COVER) or 1.0
        covers = np.maximum(np.rint(covers / unit), 1)  # An empty leaf has next to no share.
    counts, depth = covers.astype(np.int64), trees.nodes["depth"].astype(int)
    left = trees.nodes["left"] + np.repeat(roots, np.diff(trees.starts))
    splits = np.flatnonzero(~is_leaf)
    splits = splits[np.argsort(-depth[splits])]
    for level in np.split(splits, np.flatnonzero(np.diff(depth[splits])) + 1):
        counts[level] = counts[left[level]] + counts[left[level] + 1]
    trees.nodes["n_rows"] = counts
    return unit


def with_baseline_drawn_out(ensemble: Ensemble) -> Ensemble:
    """The same model, starting from the mean of its first stage, or of all if it is an average.

    Some libraries keep the baseline in the leaves, where it would dwarf what a tree has learnt.
    """
    n_scores = ensemble.n_scores
    trees = ensemble.trees if ensemble.is_average else ensemble.trees[:n_scores]
    if not len(trees) or len(trees) % n_scores:
        return ensemble
    nodes, roots = trees.nodes, trees.starts[:-1]
    means = np.add.reduceat(nodes["value"] * nodes["n_rows"], roots) / nodes["n_rows"][roots]
    start = means.reshape(-1, n_scores).mean(axis=0)
    nodes["value"] -= trees.is_leaf * np.repeat(np.resize(start, len(trees)), np.diff(trees.starts))
    return replace(ensemble, baseline=ensemble.baseline + ensemble.rate * start)


def _level_by_level(loose: LooseTrees, wanted: np.ndarray | None) -> np.ndarray:
    """Three rows: the nodes in our order, and the tree and the depth of each."""
    wanted = np.arange(len(loose.sizes)) if wanted is None else wanted
    roots, sizes = (np.cumsum(loose.sizes) - loose.sizes)[wanted], loose.sizes[wanted]
    level, tree, n_reached = roots, np.arange(len(roots)), 0
    levels = [np.empty((3, 0), int)]
    while len(level):
        depth, n_reached = len(levels) - 1, n_reached + len(level)
        require(n_reached <= len(loose.left), "its branches do not form trees")
        check_depth(depth)
        levels.append(np.stack([level, tree, np.full(len(level), depth)]))
        is_split = loose.left[level] >= 0
        splits, tree = level[is_split], tree[is_split].repeat(2)
        children = np.column_stack([loose.left[splits], loose.right[splits]]).ravel()
        require(((children > 0) & (children < sizes[tree])).all(), "a branch leaves its tree")
        level = roots[tree] + children
    found = np.hstack(levels)
    require(np.bincount(found[0]).max(initial=0) <= 1, "its branches do not form trees")
    return found[:, np.argsort(found[1], stable=True)]


def _category_bits(loose: LooseTrees) -> np.ndarray:
    codes = loose.sent_categories
    require(((codes >= 0) & (codes < CATEGORY_BITS)).all(), "categories are amiss")
    bits = np.zeros((len(loose.left), CATEGORY_BITS // 8), np.uint8)
    np.bitwise_or.at(bits, (loose.sending_nodes, codes >> 3), (1 << (codes & 7)).astype(np.uint8))
    return bits
