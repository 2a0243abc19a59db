"""From the visitor's data, whatever its size and width, to the scene that the player shows."""

from typing import NamedTuple

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.grouping import grouping_note
from gbt.experiments.plane import axes_of
from gbt.experiments.scene import Scene, playable_rows, split_scene
from gbt.experiments.settings import Settings
from gbt.ui.cache import remember
from gbt.ui.columns import two_columns


class Cast(NamedTuple):
    #: The rows and columns in play, before they are split.
    dataset: Dataset
    scene: Scene
    notes: list[str]


def cast(original: Dataset, settings: Settings) -> Cast:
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
    return Cast(dataset, remember(split_scene, dataset, settings.test, settings.seed, axes), notes)
