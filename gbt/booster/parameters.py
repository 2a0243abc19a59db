"""Check an estimator's parameters, and turn them into the rules that the kernels follow."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from gbt.booster.kernels.categories import FREE_CATEGORIES
from gbt.booster.kernels.sums import largest_scale
from gbt.booster.kernels.workspace import Rules
from gbt.booster.losses import REGRESSION_LOSSES, Loss

#: Second-order gain divides by a leaf's hessian, so it must not chase one that is almost zero.
MIN_HESSIAN = 1e-3
#: Pulls the mean residuals of rare categories towards zero before they are put in order.
CATEGORY_SMOOTHING = 10.0

Requirement = tuple[str, Callable[[Any], Any]]


def _whole(words: str, holds: Callable[[Any], bool]) -> Requirement:
    return f"a whole number {words}", lambda x: isinstance(x, (int, np.integer)) and holds(x)


def _or_none(requirement: Requirement) -> Requirement:
    return f"{requirement[0]}, or None", lambda x: x is None or requirement[1](x)


def _number(words: str, holds: Callable[[Any], bool]) -> Requirement:
    return f"a number {words}", lambda x: isinstance(x, Real) and holds(x)


def _one_of(*names: str) -> Requirement:
    return " or ".join(map(repr, names)), lambda x: isinstance(x, str) and x in names


def _is_class_weight(x: Any) -> bool:
    if isinstance(x, Mapping):
        return all(
            isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in x.values()
        )
    return x is None or (isinstance(x, str) and x == "balanced")


REQUIREMENTS: dict[str, Requirement] = {
    "n_estimators": _whole("of at least 1", lambda x: x >= 1),
    "learning_rate": _number("above 0 and at most 10", lambda x: 0 < x <= 10),
    "max_depth": _or_none(_whole("of at least 1", lambda x: x >= 1)),
    "max_leaf_nodes": _or_none(_whole("of at least 2", lambda x: x >= 2)),
    "min_samples_leaf": _whole("of at least 1", lambda x: x >= 1),
    "subsample": _number("above 0 and at most 1", lambda x: 0 < x <= 1),
    "l2_regularization": _number("of at least 0", lambda x: 0 <= x < 1e100),
    "min_gain": _number("of at least 0", lambda x: 0 <= x < np.inf),
    "max_features": _number(
        "above 0: a share of the columns up to 1.0, or a whole count of them",
        lambda x: x > 0 and (x <= 1 or isinstance(x, Integral)),
    ),
    "class_weight": (
        "'balanced', a dict from labels to weights of at least 0, or None",
        _is_class_weight,
    ),
    "splitter": _one_of("best", "random"),
    "leaf_values": _one_of("newton", "gradient"),
    "algorithm": _one_of("histogram", "exact"),
    "max_bins": _whole("from 2 to 255", lambda x: 2 <= x <= 255),
    "n_iter_no_change": _or_none(_whole("of at least 1", lambda x: x >= 1)),
    "validation_fraction": _number("between 0 and 1", lambda x: 0 < x < 1),
    "tol": _number("of at least 0", lambda x: x >= 0),
    "n_jobs": _or_none(_whole("other than 0", lambda x: x != 0)),
    "loss": _one_of(*REGRESSION_LOSSES),
    "alpha": _number("between 0 and 1", lambda x: 0 < x < 1),
}


def check_parameters(model: Any) -> None:
    for name, (words, holds) in REQUIREMENTS.items():
        if hasattr(model, name) and not holds(getattr(model, name)):
            raise ValueError(f"{name} must be {words}, not {getattr(model, name)!r}.")


def _min_hessian(labels: np.ndarray, weights: np.ndarray) -> float:
    """Less if weights make a class rarer than one row in all, since every hessian starts tiny."""
    totals = np.bincount(labels, weights)
    return MIN_HESSIAN * min(float(len(labels) * totals[totals > 0].min() / totals.sum()), 1.0)


def _n_tried(max_features: float, n_features: int) -> int:
    if isinstance(max_features, Integral):
        return min(int(max_features), n_features)
    return max(1, math.ceil(max_features * n_features - 1e-9))  # 0.07 * 100 is a little over 7.


def _directions(model: Any) -> np.ndarray:
    """`monotonic_cst` as a number for each column, or no numbers if no column is constrained."""
    asked, n_features = model.monotonic_cst, model.n_features_in_
    if asked is None:
        return np.zeros(0, np.int64)
    names = list(getattr(model, "feature_names_in_", range(n_features)))
    if isinstance(asked, pd.Series):
        asked = asked.to_dict()
    if not isinstance(asked, Mapping):
        if np.shape(asked) != (n_features,):
            raise ValueError(
                f"monotonic_cst must be a dict, or hold one number for each of the {n_features} "
                f"columns, not {asked!r}."
            )
        asked = dict(enumerate(asked))

    directions = np.zeros(n_features, np.int64)
    for column, direction in asked.items():
        is_position = isinstance(column, Integral) and 0 <= int(column) < n_features
        if not is_position and column not in names:
            raise ValueError(f"monotonic_cst names the column {column!r}, which X does not have.")
        position = int(column) if is_position else names.index(column)
        about = f"monotonic_cst for the column {names[position]!r}"
        if not isinstance(direction, Real) or direction not in (-1, 0, 1):
            raise ValueError(f"{about} must be 1 (rises), -1 (falls) or 0, not {direction!r}.")
        if direction and model.categories_[position] is not None:
            raise ValueError(f"{about} cannot hold: its categories have no order.")
        if direction and len(model.baseline_) > 1:
            raise ValueError(f"{about} needs two classes, but y has {len(model.baseline_)}.")
        directions[position] = direction
    return directions if directions.any() else directions[:0]


def rules_for(
    model: Any, loss: Loss, target: np.ndarray, weights: np.ndarray, weight_unit: float
) -> Rules:
    """`weights` are in units of `weight_unit`."""
    n_rows, exact = len(target), model.algorithm == "exact"
    max_depth = int(min(model.max_depth or n_rows, n_rows))
    possible_leaves = max(1, min(2 ** min(max_depth, 32), n_rows // model.min_samples_leaf))
    max_leaves = int(min(model.max_leaf_nodes or possible_leaves, possible_leaves))
    second_order = loss.has_classes and model.leaf_values == "newton" and not exact
    most_categories = max(0 if known is None else len(known) for known in model.categories_)
    is_weighted = bool((weights != 1).any())
    usual_weight = float(np.median(weights)) if is_weighted else 1.0
    min_hessian = _min_hessian(target, weights) if is_weighted and second_order else MIN_HESSIAN
    n_tried = _n_tried(model.max_features, model.n_features_in_)
    draws_cuts = model.splitter == "random"
    is_random = draws_cuts or model.subsample < 1 or n_tried < model.n_features_in_
    # One threshold gains by chance only what two categories do.
    free_categories = 2 if draws_cuts else FREE_CATEGORIES
    return Rules(
        exact=exact,
        newton=model.leaf_values == "newton",
        steps_read_rows=exact or loss.uses_median,
        learning_rate=float(model.learning_rate),
        max_depth=max_depth,
        max_leaves=max_leaves,
        best_first=bool(max_leaves < possible_leaves),
        min_rows=int(min(model.min_samples_leaf, n_rows)),
        min_hessian=min_hessian if second_order else 0.0,
        l2=float(model.l2_regularization) / weight_unit,
        min_gain=float(model.min_gain),
        n_tried=n_tried,
        draws_cuts=draws_cuts,
        directions=_directions(model),
        is_weighted=is_weighted,
        usual_weight=usual_weight,
        category_smoothing=0.0 if exact else CATEGORY_SMOOTHING * usual_weight,
        free_categories=free_categories,
        has_many_categories=most_categories > free_categories,
        alpha=float(getattr(model, "alpha", 0.9)),
        largest_residual=4 * float(np.ptp(target)),
        n_rows=n_rows,
        n_sampled=max(1, int(model.subsample * n_rows)),
        seed=int(check_random_state(model.random_state).randint(2**31)) if is_random else 0,
        scale=largest_scale(weights),
    )
