"""What a table's player is sent of an Exhibit. Nothing here knows of a page or a visitor."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from gbt.data.cells.numbers import PERCENT
from gbt.data.drawing import paints
from gbt.data.phrases import counted
from gbt.ensembles.anatomy import Anatomy
from gbt.experiments.model.constraints import can_be_monotonic
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.matrix import Matrix
from gbt.figures.trends import outlook
from gbt.ui.player.payload import Part, palette_part, small, source_of, trees_part

#: Calls a function with its arguments, or finds that result in a cache.
type Keep = Callable[..., Any]


def message_of(exhibit: Exhibit, keep: Keep) -> Part:
    matrix = exhibit.matrix
    units = {name: "%" if unit == PERCENT else unit for name, unit in exhibit.units.items()}
    return keep(_table_part, matrix) | {
        "units": [units.get(name, "") for name in matrix.names],
        "targetUnit": units.get(matrix.dataset.target_name, ""),
        "model": keep(_model_part, exhibit),
        "notes": [*exhibit.notes, *_samples(matrix)],
        "standing": matrix.standing,
    }


def by_tree(amounts: sparse.csr_array) -> Part:
    """A row for each tree, which the player adds up to the stage in view."""
    return {
        "starts": small(amounts.indptr),
        "cells": small(amounts.indices),
        "amounts": amounts.data.astype(np.float32),
        "size": amounts.shape[1],
    }


def _table_part(matrix: Matrix) -> Part:
    dataset, colours = matrix.dataset, paints(matrix.dataset)
    columns = [
        {
            **vars(profile.axis),
            **{"title": profile.axis.title, "ticks": profile.axis.ticks()},
            **{"values": profile.values, "edges": profile.edges.astype(np.float32)},
            "shares": profile.shares.astype(np.float32),
            "isWhole": profile.is_whole,
            "canBeMonotonic": can_be_monotonic(dataset, column),
        }
        for column, profile in enumerate(matrix.profiles)
    ]
    return {
        "digest": dataset.digest,
        "source": source_of(dataset),
        "isRegression": dataset.is_regression,
        "targetName": dataset.target_name,
        "targetRange": np.quantile(matrix.measured.target, [0.01, 0.99]).tolist(),
        "classes": [{"name": dataset.classes[k], "paint": colours[k]} for k in matrix.classes],
        "palette": palette_part(dataset),
        "columns": columns,
    }


def _model_part(exhibit: Exhibit) -> Part:
    matrix, run = exhibit.matrix, exhibit.run
    nodes, anatomy = run.ensemble.trees.nodes, Anatomy(run.ensemble)
    most_categories = max(len(profile.axis.categories) for profile in matrix.profiles)
    on_categories = nodes[nodes["is_categorical"]]
    return trees_part(run.ensemble, is_exact=not matrix.classes) | {
        "threshold": nodes["threshold"].copy(),
        "missingLeft": nodes["missing_left"].astype(np.uint8),
        # Only splits on categories have a set, so each node tells which is its own.
        "set": small(nodes["is_categorical"].cumsum()),
        "setBytes": (n_bytes := -(-most_categories // 8)),
        "sets": on_categories["left_categories"][:, :n_bytes].copy(),
        "means": anatomy.mean[anatomy.roots],
        "ranking": small(run.ranking),
        "curves": by_tree(run.curves),
        "gains": {"train": by_tree(run.train_gains), "test": by_tree(run.test_gains)},
        "loss": {"train": run.train_loss, "test": run.test_loss},
        "outlook": outlook(run),
    }


def _samples(matrix: Matrix) -> list[str]:
    split, notes = matrix.split, []
    n_train, n_test = len(split.train_rows), len(split.test_rows)
    if matrix.standing:
        is_sampled = n_test < len(split.dataset)
        return [
            f"To stay quick, this uses a random {n_test:,} of {len(split.dataset):,} rows."
        ] * is_sampled
    if n_train + n_test + split.n_left_out < len(split.dataset):
        notes.append(
            f"To stay quick, this uses a random {n_train:,} training rows and {n_test:,} held-out "
            f"ones, of {len(split.dataset):,} rows."
        )
    if (n_measured := len(matrix.measured.X)) < n_train:
        rows = counted(n_measured, "training row")
        notes.append(f"Training loss, gains and distributions are those of a random {rows}.")
    return notes
