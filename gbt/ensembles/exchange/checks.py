"""What a model from outside must pass, since the kernels check no index."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

import numpy as np

from gbt import limits
from gbt.booster.ensemble import Output
from gbt.booster.trees import LEAF, NODE, Trees
from gbt.data.errors import DataError
from gbt.data.files.sizes import MEGABYTE
from gbt.ensembles.exchange.model import Library, TreeModel

#: A split has a bit for each category.
CATEGORY_BITS = 8 * NODE["left_categories"].itemsize
#: Sums of a million such numbers, and their squares, are still finite.
LARGEST = 1e140
#: About as many lists, objects and strings as XGBoost writes for a tree.
PARTS_EACH = 45
#: What reading raises when a part is absent, or is not what it should be.
DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)


def require(is_sound: object, fault: str) -> None:
    if not is_sound:
        raise DataError(f"The model is damaged: {fault}. Save it again.")


def refusal(what: str, remedy: str = "") -> DataError:
    return DataError(f"gbt cannot reproduce {what}. {remedy}".strip())


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except DAMAGE as error:
        raise DataError(f"The {what} is damaged or cut short. Save it again.") from error


def check_limit(count: float, name: str, unit: str) -> None:
    if count > (most := getattr(limits, name)):
        raise DataError(f"The model is over the limit of {most:,} {unit}, set by GBT_{name}.")


def check_bytes(n_bytes: int) -> None:
    check_limit(n_bytes / MEGABYTE, "MAX_MODEL_MB", "MB")


def check_size(n_trees: int, n_nodes: int, n_columns: int) -> None:
    check_limit(n_trees, "MAX_MODEL_TREES", "trees")
    check_limit(n_nodes, "MAX_MODEL_NODES", "nodes")
    check_limit(n_columns, "MAX_MODEL_COLUMNS", "columns")
    require(n_columns > 0, "it has no columns")


def check_listed(n_categories: int) -> None:
    """Of the categories that all splits list. Each takes a fraction of the memory of a node."""
    check_limit(n_categories / 10, "MAX_MODEL_NODES", "nodes, with their lists of categories")


def check_parts(n_parts: int) -> None:
    """Of a document's lists, objects and strings, each of which costs more than its few bytes."""
    most = PARTS_EACH * (limits.MAX_MODEL_TREES + limits.MAX_MODEL_COLUMNS)
    require(n_parts <= most, "it has more parts than any model within the limits")


def check_depth(depth: int) -> None:
    check_limit(depth, "MAX_MODEL_DEPTH", "levels in a tree")


def checked(model: TreeModel) -> TreeModel:
    ensemble, trees = model.ensemble, model.ensemble.trees
    n_columns, n_scores = trees.n_features, ensemble.n_scores
    check_size(max(len(trees), n_scores), len(trees.nodes), n_columns)
    require(model.source.library in get_args(Library), "it names no known library")
    require(ensemble.output in get_args(Output), "it names no known kind of score")
    require(n_scores and len(trees) % n_scores == 0, "a stage lacks some of its trees")
    numbers = [*ensemble.baseline, ensemble.rate, ensemble.cover_unit or 1]
    require((np.abs(numbers) < LARGEST).all(), "its baseline or its rate is not a usable number")

    has_classes = ensemble.output in ("log_odds", "probability")
    require(has_classes == (model.classes is not None), "its classes do not suit its scores")
    n_classes = 1 if model.classes is None else len(set(model.classes.tolist()))
    require(n_classes == max(n_scores, 1 + has_classes), "its classes do not match its trees")
    require(has_classes or n_scores == 1, "it has several scores for one amount")

    require(len(model.categories) == n_columns, "its columns do not match its trees")
    if model.names is not None:
        require(all(isinstance(name, str) for name in model.names), "a name is not text")
        require(len(set(model.names)) == len(model.names) == n_columns, "names are amiss")
    for known in model.categories:
        require(known is None or known.is_unique, "a category is listed twice")
    counts = [CATEGORY_BITS + 1 if known is None else len(known) for known in model.categories]
    _check_trees(trees, np.array(counts) <= CATEGORY_BITS)
    return model


def _check_trees(trees: Trees, fits_bits: np.ndarray) -> None:
    nodes, sizes = trees.nodes, np.diff(trees.starts)
    require(trees.starts[0] == 0, "a node belongs to no tree")
    root, is_leaf = np.repeat(trees.starts[:-1], sizes), trees.is_leaf
    number, left = np.arange(len(nodes)), root + nodes["left"]
    stays = (left == number) & (nodes["threshold"] == np.inf) & nodes["missing_left"]
    require((stays & ~nodes["is_categorical"])[is_leaf].all(), "a leaf leads somewhere")

    splits = np.flatnonzero(~is_leaf)
    lefts, ends = left[splits], np.repeat(trees.starts[1:], sizes)[splits]
    require(((splits < lefts) & (lefts + 1 < ends)).all(), "a branch leaves its tree")
    n_parents = np.bincount(np.append(lefts, lefts + 1), minlength=len(nodes))
    require((n_parents == (number != root)).all(), "its branches do not form trees")
    depth, cover = nodes["depth"].astype(int), nodes["n_rows"]
    is_below = (depth[lefts] == depth[splits] + 1) & (depth[lefts + 1] == depth[lefts])
    require(is_below.all(), "a node has the wrong depth")
    check_depth(depth.max(initial=0))
    is_sum = cover[lefts] + cover[lefts + 1] == cover[splits]
    require((cover > 0).all() and is_sum.all(), "its counts of rows do not add up")

    feature = nodes["feature"][splits]
    require(((feature > LEAF) & (feature < len(fits_bits))).all(), "a split names no column")
    require(fits_bits[feature][nodes["is_categorical"][splits]].all(), "categories are amiss")
    require(not np.isnan(nodes["threshold"]).any(), "a threshold is not a number")
    require((np.abs(nodes["value"]) < LARGEST).all(), "a leaf is not a usable number")
    require(np.isfinite(nodes["gain"]).all(), "a gain is not a number")
