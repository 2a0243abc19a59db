"""The two columns that a page draws and trains on, when the data has more."""

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.guesses.pairs import most_informative_pair
from gbt.data.phrases import counted
from gbt.experiments.playground.scatter import complete_rows
from gbt.ui.runtime.cache import remember
from gbt.ui.widgets import literal

AXES = {
    "Across": "The column drawn from left to right.",
    "Up": "The column drawn from bottom to top.",
}


def _picked() -> dict[str, tuple[str, str]]:
    # Kept out of the link, because column names are the visitor's own text.
    return st.session_state.setdefault("picked_pairs", {})


def chosen_pair(dataset: Dataset) -> tuple[str, str]:
    """The visitor's pick for this data, or else its most informative pair; a lone column twice."""
    return _picked().get(dataset.digest) or remember(most_informative_pair, dataset)


def _pick(digest: str, before: tuple[str, str]) -> None:
    across, up = (st.session_state[f"column_{axis}"] for axis in AXES)
    _picked()[digest] = before[::-1] if across == up else (across, up)


def two_columns(dataset: Dataset) -> Dataset:
    """At most two float columns with no gaps, categories as codes, and a word on the rest."""
    names, pair = list(dataset.features), chosen_pair(dataset)
    if len(names) > 2:
        for (axis, purpose), name in zip(AXES.items(), pair, strict=True):
            key = f"column_{axis}"
            st.session_state[key] = name
            st.selectbox(
                axis, names, key=key, help=purpose, on_change=_pick, args=(dataset.digest, pair)
            )
    elif (dataset.features.dtypes == "float64").all() and dataset.features.notna().all(axis=None):
        return dataset
    flat = remember(complete_rows, dataset, pair)
    left_out = []
    if len(names) > 2:
        left_out.append(counted(len(names) - 2, "other column"))
    if len(flat) < len(dataset):
        left_out.append(f"{counted(len(dataset) - len(flat), 'row')} with a missing value")
    if left_out:
        st.caption(literal(f"Left out here: {' and '.join(left_out)}."))
    return flat
