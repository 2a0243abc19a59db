"""The two columns that a page draws and trains on, when the data has more."""

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.playground.scatter import suggested_pair
from gbt.experiments.settings import Settings
from gbt.ui.runtime.cache import remember

AXES = {
    "Across": "The column drawn from left to right.",
    "Up": "The column drawn from bottom to top.",
}


def _picked() -> dict[str, tuple[str, str]]:
    # Kept out of the link, because column names are the visitor's own text.
    return st.session_state.setdefault("picked_pairs", {})


def chosen_pair(dataset: Dataset, settings: Settings) -> tuple[str, str]:
    """The visitor's pick for this data, or else the suggestion."""
    picked = _picked().get(dataset.digest)
    return picked or remember(suggested_pair, dataset, settings.test, settings.seed)


def _pick(digest: str, before: tuple[str, str]) -> None:
    across, up = (st.session_state[f"column_{axis}"] for axis in AXES)
    _picked()[digest] = before[::-1] if across == up else (across, up)


def pick_columns(dataset: Dataset, settings: Settings) -> tuple[str, ...]:
    if len(names := list(dataset.features.columns)) <= 2:
        return tuple(names)
    pair = chosen_pair(dataset, settings)
    for (axis, purpose), name in zip(AXES.items(), pair, strict=True):
        key = f"column_{axis}"
        st.session_state[key] = name
        st.selectbox(
            axis, names, key=key, help=purpose, on_change=_pick, args=(dataset.digest, pair)
        )
    return pair
