"""What a table's player asks for only when it is looked at: one row, many, or a surface."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from gbt.data.errors import DataError
from gbt.ensembles.anatomy import Anatomy
from gbt.ensembles.effects import Effects
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.model.pairs import strongest_pair
from gbt.experiments.model.rows import edited, example_row
from gbt.ui.model.parts import Keep, by_tree
from gbt.ui.player.payload import Part, small

type Question = dict[str, Any]
#: Held-out rows to click on, and the most of their leaves that are sent.
MOST_DOTS, MOST_LEAVES = 300, 300_000


def _row(exhibit: Exhibit, asked: Question, _: Keep) -> Part:
    matrix, names, ensemble = exhibit.matrix, exhibit.row_names, exhibit.run.ensemble
    dataset = matrix.dataset
    row = names.find(str(asked["find"])) if asked.get("find") else asked.get("row")
    row = row if type(row) is int and 0 <= row < len(dataset) else example_row(matrix)
    try:
        edits = {int(c): np.nan if x is None else float(x) for c, x in asked.get("edits", [])}
    except TypeError, ValueError:
        raise DataError("A changed value must be a number.") from None
    own = matrix.numbers(np.array([row]))[0]
    values, target = edited(matrix, own, edits), dataset.target[row].item()
    return {
        "row": row,
        "name": names.name(row),
        "standing": matrix.standing_of(row),
        "target": dataset.classes[target] if dataset.classes else target,
        "own": own,
        "values": values,
        "leaves": small(ensemble.apply(values[None], 1)[0]),
        "ownLeaves": small(ensemble.apply(own[None], 1)[0]),
        "parts": by_tree(sparse.csr_array(ensemble.tree_contributions(values))),
    }


def _dots(matrix: Matrix, count: int, asked: Question) -> np.ndarray:
    """Positions among the held-out rows. A saved page asks for fewer."""
    rows, most = matrix.split.test_rows, asked.get("dots")
    count = most if type(most) is int and 0 <= most < count else count
    return rows.searchsorted(matrix.split.sample(rows, count))


def _dots_part(matrix: Matrix, dots: np.ndarray) -> Part:
    rows, target = matrix.split.test_rows[dots], matrix.held_out.target[dots]
    return {"rows": small(rows), "target": target.astype(float)}


def _crowd(exhibit: Exhibit, asked: Question, _: Keep) -> Part:
    matrix, ensemble = exhibit.matrix, exhibit.run.ensemble
    dots = _dots(matrix, min(max(MOST_LEAVES // len(ensemble.trees), 20), MOST_DOTS), asked)
    leaves = ensemble.apply(matrix.held_out.X[dots], 1)
    return _dots_part(matrix, dots) | {"leaves": small(leaves.T)}


def _pair(exhibit: Exhibit, asked: Question, keep: Keep) -> Part:
    matrix, run = exhibit.matrix, exhibit.run
    if len(matrix.names) < 2:
        raise DataError("This table has only one column to learn from.")
    strongest = keep(_strongest, exhibit)
    pair = [int(n) for n in str(asked.get("pair")).split("_") if n.isdecimal() and len(n) < 7]
    if len(pair) != 2 or pair[0] == pair[1] or max(pair) >= len(matrix.names):
        # Numbers run across, and categories, whose names need room, are stacked.
        usual = strongest or run.ranking[:2].tolist()
        pair = sorted(usual, key=lambda column: matrix.categories[column] is not None)
    dots = _dots(matrix, MOST_DOTS, asked)
    cells = [matrix.profiles[c].cells(matrix.held_out.X[dots, c]).astype(np.int8) for c in pair]
    return _dots_part(matrix, dots) | {
        "pair": pair,
        "strongest": strongest,
        "cells": cells,
        "surface": by_tree(Effects(Anatomy(run.ensemble), matrix.probes).surface(*pair)),
    }


def _strongest(exhibit: Exhibit) -> tuple[int, int] | None:
    """At the best stage, since later trees pair columns by chance."""
    run = exhibit.run
    return strongest_pair(exhibit.matrix, run.ensemble.at_stage(max(run.best_stage, 1)))


#: By the names under which the player asks.
ANSWERS: dict[str, Callable[[Exhibit, Question, Keep], Part]] = {
    "row": _row,
    "crowd": _crowd,
    "pair": _pair,
}
