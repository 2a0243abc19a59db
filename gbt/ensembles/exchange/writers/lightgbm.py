"""LightGBM's text, which shap, dtreeviz and treelite read too."""

import json
from collections.abc import Iterable

import numpy as np

from gbt.booster.trees import Trees
from gbt.data.errors import DataError
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.model import TreeModel, plain_label, plain_name
from gbt.ensembles.exchange.readers.lightgbm import CATEGORICAL, MISSING_LEFT, NAN_IS_MISSING

#: LightGBM's stand-in for infinity.
HUGE = 1e300
#: Its counts have 32 bits.
MOST_ROWS = 2**30


def lightgbm_text(model: TreeModel) -> str:
    """An average becomes a sum, and the baseline joins the first stage's leaves."""
    ensemble, names, n_scores = model.ensemble, _names(model), model.ensemble.n_scores
    counts = np.array([0 if known is None else len(known) for known in model.categories])
    blocks = []
    for number in range(max(len(ensemble.trees), n_scores)):
        start = ensemble.baseline[number] if number < n_scores else 0.0
        if len(ensemble.trees):
            lines = _tree_lines(ensemble.trees[number], ensemble.tree_weight, start, counts)
        else:
            lines = {"num_leaves": [1], "num_cat": [0], "leaf_value": [start], "leaf_count": [1]}
        blocks.append(_block({"Tree": [number]} | lines | {"is_linear": [0], "shrinkage": [1]}))

    header: dict[str, Iterable[object]] = {
        "version": ["v4"],
        "num_class": [n_scores],
        "num_tree_per_iteration": [n_scores],
        "label_index": [0],
        "max_feature_idx": [len(names) - 1],
        **({"objective": [objective]} if (objective := _objective(model)) else {}),
        "feature_names": names,
        "feature_infos": _ranges(model),
        "tree_sizes": map(len, blocks),
    }
    body = f"tree\n{_block(header)}{''.join(blocks)}end of trees\n"
    return f"{body}\npandas_categorical:{json.dumps(_labels(model, names))}\n"


def _block(lines: dict[str, Iterable[object]]) -> str:
    return "".join(f"{key}={' '.join(map(str, line))}\n" for key, line in lines.items()) + "\n\n"


def _objective(model: TreeModel) -> str | None:
    n_scores, output = model.ensemble.n_scores, model.ensemble.output
    if output == "log_odds":
        return "binary sigmoid:1" if n_scores == 1 else f"multiclass num_class:{n_scores}"
    if n_scores > 1:
        return None  # Without one LightGBM gives the scores, which are a forest's probabilities.
    return "poisson" if output == "log_value" else "regression"


def _names(model: TreeModel) -> list[str]:
    if model.names is None:
        return [f"Column_{number}" for number in range(len(model.categories))]
    first_with: dict[str, str] = {}
    for name in model.names:
        if (other := first_with.setdefault(plain_name(name) or "_", name)) != name:
            raise DataError(
                f"LightGBM cannot tell {quoted(other)} from {quoted(name)}: rename one."
            )
    return list(first_with)


def _labels(model: TreeModel, names: list[str]) -> list[list[str | int | float]]:
    lists = []
    for name, known in zip(names, model.categories, strict=True):
        if known is None:
            continue
        lists.append(labels := [plain_label(label) for label in known])
        if labels != known.tolist():
            raise DataError(
                f"LightGBM's format cannot hold the categories of {quoted(name)}: train with them "
                "as text or numbers."
            )
    return lists


def _ranges(model: TreeModel) -> list[str]:
    """What LightGBM saw of each column. For numbers we know only the range of the thresholds."""
    trees, n_columns = model.ensemble.trees, len(model.categories)
    cuts = trees.nodes[~trees.is_leaf & np.isfinite(trees.nodes["threshold"])]
    lowest, highest = np.full(n_columns, np.inf), np.full(n_columns, -np.inf)
    np.minimum.at(lowest, cuts["feature"], cuts["threshold"])
    np.maximum.at(highest, cuts["feature"], cuts["threshold"])
    ranges = [f"[{a}:{b}]" if a <= b else "none" for a, b in zip(lowest, highest, strict=True)]
    for column, known in enumerate(model.categories):
        if known is not None:
            ranges[column] = ":".join(map(str, range(-1, len(known))))
    return ranges


def _tree_lines(
    tree: Trees, weight: float, start: float, n_categories: np.ndarray
) -> dict[str, Iterable[object]]:
    nodes, is_leaf = tree.nodes, tree.is_leaf
    splits, place = nodes[~is_leaf], np.where(is_leaf, -is_leaf.cumsum(), (~is_leaf).cumsum() - 1)
    is_categorical, values = splits["is_categorical"], start + weight * nodes["value"]
    # At a split on categories LightGBM sends a gap right, so the sides may have to change places.
    swap = is_categorical & splits["missing_left"]
    left, right = splits["left"] + swap, splits["left"] + ~swap

    scale = min(1, MOST_ROWS / nodes["n_rows"][0])
    rows = np.maximum(np.rint(scale * nodes["n_rows"]), 1).astype(int)
    for split, child in zip(np.flatnonzero(~is_leaf)[::-1], splits["left"][::-1], strict=True):
        a, b = rows[child], rows[child + 1]
        rows[split], values[split] = a + b, (a * values[child] + b * values[child + 1]) / (a + b)

    kind = np.where(is_categorical, CATEGORICAL, MISSING_LEFT * splits["missing_left"])
    threshold = splits["threshold"].clip(-HUGE, HUGE)
    threshold[is_categorical] = np.arange(is_categorical.sum())
    lines = {
        "num_leaves": [is_leaf.sum()],
        "num_cat": [is_categorical.sum()],
        "split_feature": splits["feature"],
        "split_gain": _normal(splits["gain"].clip(0, 1e38), 1e-37),
        "threshold": _normal(threshold, 1e-300),
        "decision_type": kind + NAN_IS_MISSING,
        "left_child": place[left],
        "right_child": place[right],
        "leaf_value": _normal(values[is_leaf], 1e-300),
        "leaf_weight": rows[is_leaf],
        "leaf_count": rows[is_leaf],
        "internal_value": values[~is_leaf],
        "internal_weight": rows[~is_leaf],
        "internal_count": rows[~is_leaf],
    }
    if is_categorical.any():
        lists = splits[is_categorical]
        bits = np.unpackbits(lists["left_categories"], axis=1, bitorder="little").view(bool)
        counts = n_categories[lists["feature"]][:, None]
        bits = (bits ^ swap[is_categorical, None]) & (np.arange(bits.shape[1]) < counts)
        words = np.packbits(bits, axis=1, bitorder="little").view("<u4")
        is_needed = 32 * np.arange(words.shape[1]) < np.maximum(counts, 1)
        lines["cat_boundaries"] = np.append(0, is_needed.sum(axis=1).cumsum())
        lines["cat_threshold"] = words[is_needed]
    return {key: np.asarray(line).tolist() for key, line in lines.items()}


def _normal(numbers: np.ndarray, smallest: float) -> np.ndarray:
    """treelite refuses a number that is too small for its type."""
    return np.where(np.abs(numbers) < smallest, 0.0, numbers)
