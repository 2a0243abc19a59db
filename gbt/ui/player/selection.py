"""From the visitor's data, whatever its size and width, to the scatter that the player shows."""

from typing import NamedTuple

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.notes import grouping_note
from gbt.experiments.plane import axes_of
from gbt.experiments.playground.scatter import Scatter, playable_rows, split_scatter
from gbt.experiments.settings import Settings
from gbt.ui.player.column_pair import two_columns
from gbt.ui.runtime.cache import remember


class Selection(NamedTuple):
    #: The rows and columns in play, before they are split.
    dataset: Dataset
    scatter: Scatter
    notes: list[str]


def select(original: Dataset, settings: Settings) -> Selection:
    """Shows the column pickers where there are columns to pick from."""
    flat, notes = original if original.extent else two_columns(original), []
    dataset = flat
    if len(flat) > limits.MAX_POINTS:
        dataset = remember(playable_rows, flat)
        notes.append(f"To stay quick, this uses a random {len(dataset):,} of {len(flat):,} rows.")
    if original.groups:
        notes.append(grouping_note(original.groups))
    # The original's axes, which still know the names of the categories.
    axes = remember(axes_of, original, tuple(flat.features))
    return Selection(
        dataset, remember(split_scatter, dataset, settings.test, settings.seed, axes), notes
    )
