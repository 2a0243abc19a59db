"""LightGBM's text."""

import ctypes
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbt.booster.columns import MAX_CATEGORIES
from gbt.booster.ensemble import Output
from gbt.booster.inputs import Categories
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.checks import check_listed, check_size, refusal, require
from gbt.ensembles.exchange.model import Source, TreeModel
from gbt.ensembles.exchange.readers import treelite
from gbt.ensembles.exchange.readers.assembly import LooseTrees, assembled, with_baseline_drawn_out

OUTPUTS: dict[str, Output] = {
    "binary": "log_odds",
    "cross_entropy": "log_odds",
    "multiclass": "log_odds",
    "regression": "value",
    "regression_l1": "value",
    "huber": "value",
    "fair": "value",
    "quantile": "value",
    "mape": "value",
    "poisson": "log_value",
    "gamma": "log_value",
    "tweedie": "log_value",
}
#: A split's decision_type is the sum of some of these.
CATEGORICAL, MISSING_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8
#: LightGBM takes any number within this of zero for zero.
NEAR_ZERO = float(np.float32(1e-35))
#: Too small for single precision, which treelite takes for a fault.
TINY_GAIN = re.compile(r"(?<=[= ])[\d.]+e-(3[89]|4\d)\b")
#: How many more numbers each line of a tree has than the tree has splits.
LINES = {
    "split_feature": 0,
    "threshold": 0,
    "decision_type": 0,
    "left_child": 0,
    "right_child": 0,
    "leaf_value": 1,
    "leaf_count": 1,
}


def from_fitted(model: Any) -> TreeModel:
    """A Booster, or one of the estimators around it."""
    return from_text(getattr(model, "booster_", model).model_to_string())


def from_text(text: str) -> TreeModel:
    body, end, tail = text.replace("\r\n", "\n").partition("\nend of trees\n")
    require(end and "\0" not in body, "it is cut short")
    require(not re.search(r"\nTree(?!=)", body), "a tree has no number")
    check_size(body.count("\nTree="), 0, 1)
    header, *trees = map(_fields, body.split("\nTree="))
    objective, *options = header.get("objective", "custom").split(" ", 9)
    if objective not in OUTPUTS or "sqrt" in options:
        kind = "ranking objective" if "rank" in objective else "objective"
        raise refusal(f"LightGBM's {kind} {quoted('reg_sqrt' if 'sqrt' in options else objective)}")
    n_columns, n_scores = int(header["max_feature_idx"]) + 1, int(header["num_class"])
    n_nodes = sum(2 * abs(int(tree["num_leaves"])) - 1 for tree in trees)
    check_size(n_scores, n_nodes, n_columns)
    n_listed = (
        len(header["tree_sizes"].split(None, len(trees))) if "tree_sizes" in header else len(trees)
    )
    require(n_scores > 0 and n_listed == len(trees), "it lacks some of its trees")
    check_listed(sum(tree.get("cat_threshold", "").count(" ") for tree in trees))
    check_listed(sum(map(_count_listed, trees)))
    for tree in trees:
        _check_tree(tree)

    parsed = treelite.parsed("LightGBM", lambda library: _parse(library, body))
    loose = treelite.loose_trees(parsed, "data_count")
    edge = np.where(loose.threshold < 0, np.nextafter(-NEAR_ZERO, -1), NEAR_ZERO)
    loose.threshold = np.where(np.abs(loose.threshold) <= NEAR_ZERO, edge, loose.threshold)
    given = tuple(header["feature_names"].split(" ", n_columns))
    ranges = header["feature_infos"].split(" ", n_columns)
    require(len(given) == len(ranges) == n_columns, "names are amiss")
    names = None if given == tuple(f"Column_{n}" for n in range(n_columns)) else given
    categories = _number_categories(loose, _labels(ranges, tail), ranges, names)
    _list_ordered_categories(loose, categories)

    ensemble = assembled(loose, n_columns, np.zeros(n_scores), OUTPUTS[objective], True)
    slopes = [float(option[8:]) for option in options if option.startswith("sigmoid:")]
    ensemble = replace(ensemble, rate=[*slopes, 1.0][0], is_average="average_output" in header)
    classes = np.arange(max(n_scores, 2)) if ensemble.output == "log_odds" else None
    source = Source("LightGBM", objective)
    return TreeModel(with_baseline_drawn_out(ensemble), names, categories, classes, source)


def _parse(library: Any, text: str) -> Any:
    """treelite's own function for text asks for LightGBM, and the other for a file on disk."""
    text = re.sub(r"\nsplit_gain=.*", lambda line: TINY_GAIN.sub("0", line[0]), text)
    handle, parse = ctypes.c_void_p(), library.core._LIB.TreeliteLoadLightGBMModelFromString
    library.core._check_call(parse(text.encode(), b"{}", ctypes.byref(handle)))
    return library.Model(handle=handle)


def _fields(block: str) -> dict[str, str]:
    lines = block.split("\n", 100)
    require(len(lines) <= 100, "it has stray lines")
    return dict(line.rstrip(" \r").partition("=")[::2] for line in lines)


def _check_tree(tree: dict[str, str]) -> None:
    """Refuse what treelite would misread, or would follow for ever or out of its arrays."""
    if tree.get("is_linear", "0") != "0":
        raise refusal("LightGBM's linear leaves (linear_tree)")
    n_splits = int(tree["num_leaves"]) - 1
    require(n_splits >= 0, "a tree is empty")
    n_lists = int(tree["num_cat"])
    require(0 <= n_lists <= n_splits, "categories are amiss")
    if n_splits == 0:
        return
    is_whole = all(tree[key].count(" ") + 1 == n_splits + more for key, more in LINES.items())
    require(is_whole, "a tree lacks some of its nodes")
    children = np.sort(_numbers(f"{tree['left_child']} {tree['right_child']}"))
    each_once = [*range(-n_splits - 1, 0), *range(1, n_splits)]  # Leaves are negative.
    require(children.tolist() == each_once, "its branches do not form trees")
    kinds = _numbers(tree["decision_type"])
    is_categorical = kinds & CATEGORICAL > 0
    if (kinds[~is_categorical] & ZERO_IS_MISSING).any():
        raise refusal("a model that takes zero for missing (zero_as_missing)")
    if n_lists or is_categorical.any():
        lists = np.array(tree["threshold"].split(" "), float)[is_categorical]
        bounds, n_words = _numbers(tree["cat_boundaries"]), tree["cat_threshold"].count(" ") + 1
        is_tiled = bounds[0] == 0 and (np.diff(bounds) >= 0).all() and bounds[-1] == n_words
        is_sound = np.array_equal(np.sort(lists), np.arange(n_lists)) and len(bounds) == n_lists + 1
        require(is_sound and is_tiled, "categories are amiss")


def _count_listed(tree: dict[str, str]) -> int:
    words = tree.get("cat_threshold")
    return np.bitwise_count(_numbers(words).astype(np.uint32)).sum() if words else 0


def _numbers(line: str) -> np.ndarray:
    return np.fromstring(line, np.int64, sep=" ")


def _labels(ranges: list[str], tail: str) -> dict[int, list[Any]]:
    """The labels of each column that was a pandas category. The file does not say which were."""
    require(("\nparameters:" in tail) == ("\nend of parameters" in tail), "it is cut short")
    found = re.search(r"^pandas_categorical:(.*)", tail, re.MULTILINE)
    lists = (json.loads(found[1]) if found else None) or []
    noted = re.search(r"^\[categorical_feature: ([\d,]+)\]", tail, re.MULTILINE)
    declared = {column for column, seen in enumerate(ranges) if seen[0] not in "[n"}
    declared |= set(map(int, noted[1].split(","))) if noted else set()

    def fits(column: int, labels: list[Any]) -> bool:
        if ranges[column].startswith("["):  # An ordered category is split as a number.
            return ranges[column] == f"[0:{len(labels) - 1}]"
        return column in declared and max(_seen(ranges[column]), default=-1) < len(labels)

    def matched(columns: Iterable[int], in_turn: Iterable[list[Any]]) -> list[int]:
        unused = iter(columns)
        return [next((c for c in unused if fits(c, labels)), -1) for labels in in_turn]

    owners = sorted(declared)
    if len(owners) != len(lists) or not all(map(fits, owners, lists, strict=True)):
        owners = matched(range(len(ranges)), lists)
        if -1 in owners or owners != matched(reversed(range(len(ranges))), lists[::-1])[::-1]:
            raise refusal(
                "this model's categories, as LightGBM does not record which column each list of "
                "labels belongs to",
                "Train it with unordered pandas categories, and without categorical_feature.",
            )
    return dict(zip(owners, lists, strict=True))


def _seen(codes: str) -> list[int]:
    return [] if codes == "none" else [code for code in map(int, codes.split(":")) if code >= 0]


def _number_categories(
    loose: LooseTrees, labels: dict[int, list[Any]], ranges: list[str], names: Any
) -> Categories:
    """Each column's categories. The splits in `loose` are changed to count among these."""
    categories: Categories = [None] * len(ranges)
    owners = loose.feature[loose.sending_nodes]
    by_column = np.argsort(owners, stable=True)
    starts = owners[by_column].searchsorted(np.arange(len(ranges) + 1))
    for column, seen in enumerate(ranges):
        if column in labels:
            categories[column] = pd.Index(labels[column])
        if seen[0] in "[n":
            continue
        own = by_column[starts[column] : starts[column + 1]]
        sent = loose.sent_categories[own]
        codes = np.arange(len(labels[column])) if column in labels else np.array(_seen(seen), int)
        # A category that no split lists goes right at every one, as a missing value does.
        codes = np.unique(sent) if len(codes) > MAX_CATEGORIES else np.union1d(codes, sent)
        treelite.check_category_count(len(codes), names, column)
        loose.sent_categories[own] = codes.searchsorted(sent)
        categories[column] = (
            pd.Index(labels[column])[codes] if column in labels else pd.Index(codes)
        )
    return categories


def _list_ordered_categories(loose: LooseTrees, categories: Categories) -> None:
    """A threshold among ordered categories becomes the list of those up to it."""
    counts = np.array([0 if known is None else len(known) for known in categories])
    splits = np.flatnonzero((loose.left >= 0) & ~loose.is_categorical)
    n_known = counts[loose.feature[splits]]
    splits = splits[(n_known > 0) & (n_known <= MAX_CATEGORIES)]
    last = np.minimum(loose.threshold[splits], counts[loose.feature[splits]] - 1)
    require(not np.isnan(last).any(), "a threshold is not a number")
    check_listed((last.clip(0) + 1).sum())
    senders, sent = (np.arange(MAX_CATEGORIES) <= last[:, None]).nonzero()
    loose.is_categorical[splits] = True
    loose.sending_nodes = np.append(loose.sending_nodes, splits[senders])
    loose.sent_categories = np.append(loose.sent_categories, sent)
