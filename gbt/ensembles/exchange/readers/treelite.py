"""The trees that treelite finds in XGBoost's and LightGBM's files."""

import struct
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
# Version 4 of treelite's serialization format, in which an array is its length and its items.
LENGTH = struct.Struct("=Q")
#: Of each array before the trees: the bytes of plain numbers that precede it, and its item's size.
HEADER_ARRAYS = ((32, 4), (0, 4), (0, 4), (0, 4), (0, 1), (8, 8), (0, 1))
BYTES_BEFORE_TREE, BYTES_AFTER_TREE = 5, 8
#: A tree's arrays in order, with their types. None is a type that the model names.
TREE_FIELDS = {
    "node_type": "i1",
    "cleft": "i4",
    "cright": "i4",
    "split_index": "i4",
    "default_left": "?",
    "leaf_value": None,
    "threshold": None,
    "cmp": "i1",
    "category_list_right_child": "?",
    "leaf_vector": None,
    "leaf_vector_begin": "u8",
    "leaf_vector_end": "u8",
    "category_list": "u4",
    "category_list_begin": "u8",
    "category_list_end": "u8",
    "data_count": "u8",
    "data_count_present": "?",
    "sum_hess": "f8",
    "sum_hess_present": "?",
    "gain": "f8",
    "gain_present": "?",
}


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


def _tree_fields(model: Any) -> dict[str, tuple[list[bytes], np.dtype]]:
    """Each tree's part of every field. Asking treelite for them one by one takes far longer."""
    data = model.serialize_bytes()
    types = {"threshold": model.input_type, "leaf_value": model.output_type}
    types["leaf_vector"] = model.output_type
    fields: Any = {name: ([], np.dtype(kind or types[name])) for name, kind in TREE_FIELDS.items()}
    at = 0
    for n_skipped, item_size in HEADER_ARRAYS:
        at += n_skipped
        at += LENGTH.size + item_size * LENGTH.unpack_from(data, at)[0]
    at += 4  # The count of further fields, of which there are none.
    steps = [(parts.append, dtype.itemsize) for parts, dtype in fields.values()]
    for _ in range(model.num_tree):
        at += BYTES_BEFORE_TREE
        for keep, item_size in steps:
            start = at + LENGTH.size
            at = start + item_size * LENGTH.unpack_from(data, at)[0]
            keep(data[start:at])
        at += BYTES_AFTER_TREE
    require(at == len(data), "treelite has laid it out in an unknown way")
    return fields


def loose_trees(model: Any, cover_field: str) -> LooseTrees:
    """A categorical split's `left` is the side that treelite calls left, listed or not."""
    fields = _tree_fields(model)

    def field(name: str, dtype: type) -> np.ndarray:
        parts, stored = fields[name]
        return np.frombuffer(b"".join(parts), stored).astype(dtype)

    sizes = np.array([len(part) for part in fields["node_type"][0]], int)
    is_categorical = field("node_type", int) == CATEGORICAL_TEST
    gains = zip(fields["gain"][0], sizes, strict=True)  # A tree without splits may have none.
    gain = np.frombuffer(b"".join(part or bytes(8 * int(size)) for part, size in gains))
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
