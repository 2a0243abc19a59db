"""From the visitor's data, whatever its size and width, to the scatter that the player shows."""

import json
from typing import NamedTuple

import streamlit as st

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.notes import grouping_note
from gbt.data.phrases import counted
from gbt.data.split import Split, left_out_note
from gbt.experiments.plane import axes_of
from gbt.experiments.playground.scatter import Scatter, flat_split, split_scatter, suggested_pair
from gbt.experiments.settings import Settings
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import visitor
from gbt.ui.widgets import literal

AXES = {
    "Across": "The column drawn from left to right.",
    "Up": "The column drawn from bottom to top.",
}


class Selection(NamedTuple):
    #: Of the rows and columns in play.
    split: Split
    scatter: Scatter
    notes: list[str]


def select(dataset: Dataset, settings: Settings, columns: tuple[str, ...] = ()) -> Selection:
    """What is `selected`, under its `column_controls`."""
    column_controls(dataset, settings, columns)
    return selected(dataset, settings, columns)


def selected(dataset: Dataset, settings: Settings, columns: tuple[str, ...] = ()) -> Selection:
    """These `columns`, or else the visitor's pair."""
    split = _flat(dataset, settings, columns)
    notes = split_notes(split)
    if (n_rows := len(split.dataset)) > limits.MAX_POINTS:
        split = remember(Split.sampled, split, limits.MAX_POINTS)
        notes.append(
            f"To stay quick, this uses a random {len(split.dataset):,} of {n_rows:,} rows."
        )
    # The table's own axes, which still know the names of the categories.
    axes = remember(axes_of, dataset, tuple(split.dataset.features))
    return Selection(split, remember(split_scatter, split, axes), notes)


def two_columns(dataset: Dataset, settings: Settings) -> Split:
    """The table's split in at most two columns, under its `column_controls`."""
    column_controls(dataset, settings)
    return _flat(dataset, settings)


def column_controls(dataset: Dataset, settings: Settings, columns: tuple[str, ...] = ()) -> None:
    """The pickers, unless `columns` are given or there is no choice; and what is left out."""
    if dataset.extent:  # Points on a square are shown whole.
        return
    others = 0 if columns else dataset.features.shape[1] - 2
    if others > 0:
        _pick_columns(dataset, settings)
    left_out = [counted(others, "other column")] if others > 0 else []
    if incomplete := len(dataset) - len(_flat(dataset, settings, columns).dataset):
        left_out.append(f"{counted(incomplete, 'row')} with a missing value")
    if left_out:
        st.caption(literal(f"Left out here: {' and '.join(left_out)}."))


def _flat(dataset: Dataset, settings: Settings, columns: tuple[str, ...] = ()) -> Split:
    names = columns or tuple(dataset.features.columns)
    columns = names if len(names) <= 2 else chosen_pair(dataset, settings)
    return remember(flat_split, dataset, settings.test, settings.seed, columns)


def chosen_pair(dataset: Dataset, settings: Settings) -> tuple[str, str]:
    """The visitor's pick, or else the suggestion. Column names are private, so no link has them."""
    if picked := visitor().work.private_choices.get(_pair_key(dataset)):
        return tuple(json.loads(picked))
    return remember(suggested_pair, dataset, settings.test, settings.seed)


def choose_pair(dataset: Dataset, pair: tuple[str, ...]) -> None:
    visitor().work.private_choices[_pair_key(dataset)] = json.dumps(pair)


def _pair_key(dataset: Dataset) -> str:
    return f"pair_{dataset.digest}"


def _pick_columns(dataset: Dataset, settings: Settings) -> None:
    names = list(dataset.features.columns)
    pair = chosen_pair(dataset, settings)

    def pick() -> None:
        across, up = (st.session_state[f"column_{axis}"] for axis in AXES)
        choose_pair(dataset, pair[::-1] if across == up else (across, up))

    for (axis, purpose), name in zip(AXES.items(), pair, strict=True):
        st.session_state[f"column_{axis}"] = name
        st.selectbox(axis, names, key=f"column_{axis}", help=purpose, on_change=pick)


def split_notes(split: Split) -> list[str]:
    groups = split.dataset.groups
    return ([grouping_note(groups)] if groups else []) + left_out_note(split)
