"""The trees that treelite finds in XGBoost's and LightGBM's files."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gbt.booster.columns import MAX_CATEGORIES
from gbt.data.errors import DataError
from gbt.data.phrases import quoted
from gbt.ensembles.exchange.checks import refusal, require
from gbt.ensembles.exchange.extra import optional
from gbt.ensembles.exchange.readers.assembly import LooseTrees

CATEGORICAL_TEST = 2


def parsed(library: str, parse: Callable[[Any], Any]) -> Any:
    """The model that `parse` makes, given the module `treelite`."""
    treelite = optional("treelite", f"Reading a model from {library}")
    try:
        return parse(treelite)
    except treelite.TreeliteError as error:
        raise DataError(
            f"The {library} model is damaged, or is newer than treelite {treelite.__version__} can "
            "read. Save it again, or upgrade treelite."
        ) from error


def header_field(model: Any, name: str) -> np.ndarray:
    return model.get_header_accessor().get_field(name).copy()


def loose_trees(model: Any, cover_field: str) -> LooseTrees:
    """A categorical split's `left` is the side that treelite calls left, listed or not."""
    trees = [model.get_tree_accessor(number) for number in range(model.num_tree)]

    def parts(name: str) -> list[np.ndarray]:
        return [tree.get_field(name) for tree in trees]

    def field(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([*parts(name), np.empty(0, bool)]).astype(dtype)

    kinds = parts("node_type")
    sizes = np.array([len(part) for part in kinds], int)
    is_categorical = np.concatenate([*kinds, []]) == CATEGORICAL_TEST
    gains = zip(parts("gain"), sizes, strict=True)  # A tree without splits may have none.
    gain = np.concatenate([*(part if len(part) else np.zeros(size) for part, size in gains), []])
    left, cover = field("cleft", int), field(cover_field, float)
    require(len(cover) == len(gain) == len(left), "it does not say how its rows were divided")

    senders = categories = np.empty(0, int)
    if is_categorical.any():
        counts = field("category_list_end", int) - field("category_list_begin", int)
        senders, categories = np.arange(len(left)).repeat(counts), field("category_list", int)
    if (width := int(header_field(model, "leaf_vector_shape").prod())) > 1:
        values = np.zeros((len(left), width))
        values[left < 0] = field("leaf_vector", float).reshape(-1, width)
    else:
        values = field("leaf_value", float)[:, None]
    return LooseTrees(
        sizes,
        left,
        right=field("cright", int),
        feature=field("split_index", int),
        threshold=field("threshold", float),
        missing_left=field("default_left", bool),
        is_categorical=is_categorical,
        values=values,
        gain=gain,
        cover=cover,
        sending_nodes=senders,
        sent_categories=categories,
    )


def check_category_count(count: int, names: tuple[str, ...] | None, column: int) -> None:
    if count > MAX_CATEGORIES:
        name = quoted(names[column]) if names else f"column {column + 1}"
        raise refusal(
            f"a model with {count:,} categories in {name}", f"The most is {MAX_CATEGORIES}."
        )
