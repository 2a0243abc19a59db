"""Fitted trees, as one flat array of nodes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gbt.booster.kernels.compiler import kernel

LEAF = -1
NODE = np.dtype(
    [
        ("threshold", "f8"),  # x <= threshold goes left.
        ("feature", "i4"),  # LEAF in a leaf.
        ("left", "u4"),  # Counted from the tree's root; right is left + 1. A leaf names itself.
        ("missing_left", "?"),
        ("is_categorical", "?"),
        ("depth", "u4"),
        ("value", "f8"),  # A leaf's step, before the learning rate shrinks it.
        ("gain", "f8"),
        ("n_rows", "i8"),
        ("left_categories", "u1", 32),  # Bit c is set if category c goes left.
    ],
    align=True,
)


@kernel
def category_goes_left(node: np.void, category: int) -> bool:
    return (node["left_categories"][category >> 3] >> (category & 7)) & 1 == 1


@kernel
def number_goes_left(value: float, threshold: float, missing_left: bool) -> bool:
    return not value > threshold if missing_left else value <= threshold  # NaN fails both.


@kernel
def goes_left(node: np.void, value: float) -> bool:
    """Which way a split sends a value. Training and prediction both ask here."""
    if node["is_categorical"] and not np.isnan(value):
        return category_goes_left(node, int(value))
    return number_goes_left(value, node["threshold"], node["missing_left"])


def joined(parts: list[np.ndarray]) -> np.ndarray:
    """Arrays of nodes end to end. As bytes, because numpy copies records field by field."""
    return np.frombuffer(bytearray().join(part.view(np.uint8).data for part in parts), NODE)


@dataclass(frozen=True, eq=False)
class Trees:
    """Tree t is `nodes[starts[t]:starts[t + 1]]`, and `trees[t]` is a Trees of that one tree."""

    nodes: np.ndarray
    starts: np.ndarray
    n_features: int

    @classmethod
    def of(cls, nodes: np.ndarray, n_features: int) -> Self:
        """From the nodes of whole trees, one after another. Only a root has a depth of 0."""
        (roots,) = (nodes["depth"] == 0).nonzero()
        return cls(nodes, np.concatenate([roots, [len(nodes)]]), n_features)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, which: int | slice) -> Self:
        picked = range(len(self))[which]
        if isinstance(picked, int):
            picked = range(picked, picked + 1)
        if picked.step != 1:
            return self.of(joined([self[tree].nodes for tree in picked]), self.n_features)
        starts = self.starts[picked.start : picked.start + len(picked) + 1]
        return type(self)(self.nodes[starts[0] : starts[-1]], starts - starts[0], self.n_features)

    @property
    def is_leaf(self) -> np.ndarray:
        return self.nodes["feature"] == LEAF

    def left_categories(self, node: int) -> np.ndarray:
        """The positions in the model's `categories_` that a categorical split sends left."""
        bits = np.unpackbits(self.nodes["left_categories"][node], bitorder="little")
        return np.flatnonzero(bits)

    def rectangles(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node holds lower < x <= upper, feature by feature. Categories set no bounds."""
        lower = np.full((len(self.nodes), self.n_features), -np.inf)
        upper = -lower
        lefts = self.nodes["left"] + np.repeat(self.starts[:-1], np.diff(self.starts))
        splits = np.flatnonzero(~self.is_leaf)
        depths = self.nodes["depth"][splits]
        for depth in range(depths.max(initial=0) + 1):
            parents = splits[depths == depth]
            for child in (lefts[parents], lefts[parents] + 1):
                lower[child], upper[child] = lower[parents], upper[parents]
            parents = parents[~self.nodes["is_categorical"][parents]]
            left, feature = lefts[parents], self.nodes["feature"][parents]
            threshold = self.nodes["threshold"][parents]
            # A split of missing from known values may have its threshold outside the node.
            cut = threshold.clip(lower[left, feature], upper[left, feature])
            upper[left, feature], lower[left + 1, feature] = cut, cut
        return lower, upper
