"""A model of two numeric columns that was fitted elsewhere, for the Playground's player."""

from dataclasses import replace

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.phrases import counted
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.plane import axes_of
from gbt.experiments.playground.scatter import Scatter, scatter_of
from gbt.figures.trends import outlook
from gbt.ui.player.payload import Part, model_part, scatter_part


def fits_plane(exhibit: Exhibit) -> bool:
    matrix = exhibit.matrix
    is_numeric = all(known is None for known in matrix.categories)
    has_dots = bool(np.isfinite(matrix.held_out.X).all(axis=1).any())
    return len(matrix.names) == 2 and is_numeric and has_dots


def plane_message(exhibit: Exhibit) -> Part:
    matrix, run, notes = exhibit.matrix, exhibit.run, list(exhibit.notes)
    scatter, n_gaps = _scatter(matrix)
    if n_gaps:
        notes.append(f"Counted in the loss but not drawn: {counted(n_gaps, 'row')} with a gap.")
    loss = {"train": run.train_loss, "test": run.test_loss}
    return scatter_part(scatter) | {
        "model": model_part(run.ensemble, scatter) | {"loss": loss, "outlook": outlook(run)},
        "rows": len(matrix.dataset) - n_gaps,
        "standing": matrix.standing,
        "isImported": True,
        "notes": notes,
        "loss": "squared_error",
        "overlays": [],
        "canDraw": False,
    }


def _scatter(matrix: Matrix) -> tuple[Scatter, int]:
    """The rows that have both values, and how many do not."""
    split, n_gaps = matrix.split, 0
    parts: list[Dataset] = []
    # Rows that are one part only are all kept as the first.
    for rows in (split.train_rows, split.test_rows[: 0 if matrix.standing else None]):
        is_complete = np.isfinite(matrix.dataset.features.to_numpy()[rows]).all(axis=1)
        parts.append(matrix.dataset.with_rows(rows[is_complete]))
        n_gaps += int(np.count_nonzero(~is_complete))
    shown = matrix.dataset.with_rows(np.concatenate([part.features.index for part in parts]))
    scatter = scatter_of(parts[0], parts[1], axes_of(shown))
    # The model's classes count, whether or not these rows have them.
    target = np.concatenate([part.target for part in parts])[scatter.dots.rows]
    return replace(
        scatter, classes=matrix.classes, dots=replace(scatter.dots, target=target)
    ), n_gaps
