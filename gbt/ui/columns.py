"""The two columns that a page draws and trains on, when the data has more."""

from dataclasses import replace

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.pairs import most_informative_pair
from gbt.data.wording import counted, listed
from gbt.ui.cache import remember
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


def _on_plane(dataset: Dataset, pair: tuple[str, str]) -> Dataset:
    complete = dataset.with_columns(pair)
    complete = complete.with_rows(complete.features.notna().all(axis=1).to_numpy().nonzero()[0])
    if len(complete) < 2 or complete.target.min() == complete.target.max():
        raise DataError(f"Too few rows have both {listed(pair)} to learn from: pick other columns.")
    numbers = complete.features.apply(lambda x: x.cat.codes if x.dtype == "category" else x)
    return replace(complete, features=numbers.astype(float))


def two_columns(dataset: Dataset) -> Dataset:
    """Two float columns with no missing values, categories as codes, and a word on the rest."""
    names, pair = list(dataset.features), chosen_pair(dataset)
    if len(names) == 1:
        raise DataError("This picture needs two columns besides the target: add one on Your data.")
    if len(names) > 2:
        for (axis, purpose), name, place in zip(AXES.items(), pair, st.columns(2), strict=True):
            key = f"column_{axis}"
            st.session_state[key] = name
            place.selectbox(
                axis, names, key=key, help=purpose, on_change=_pick, args=(dataset.digest, pair)
            )
    elif (dataset.features.dtypes == "float64").all() and dataset.features.notna().all(axis=None):
        return dataset
    flat = remember(_on_plane, dataset, pair)
    left_out = []
    if len(names) > 2:
        left_out.append(counted(len(names) - 2, "other column"))
    if len(flat) < len(dataset):
        left_out.append(f"{counted(len(dataset) - len(flat), 'row')} with a missing value")
    if left_out:
        st.caption(literal(f"Left out here: {' and '.join(left_out)}."))
    return flat
