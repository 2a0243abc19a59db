"""A study cut down to the rows and trees that it has time for, and the controls that undo that."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.settings import Settings
from gbt.experiments.studies.budget import Budget
from gbt.ui.options import Number, Switch
from gbt.ui.player.selection import split_notes
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import chosen
from gbt.ui.widgets import control, literal

FEW_ROWS = 100
ROW_STOPS = (1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
ALL_TREES = Switch(
    "tuning_all_trees",
    "All trees",
    "Fit every tree that the study asks for, however long that takes.",
    default=False,
)


def cut_to_size(
    dataset: Dataset, settings: Settings, budget: Budget, controls: DeltaGenerator
) -> tuple[Split, Settings]:
    """Says what was cut. Each control goes in `controls`, but only while it has an effect."""
    rows_used = Number(
        "tuning_rows",
        "Rows used",
        "Studies fit many models, so a larger table is sampled down to this many rows.",
        min(budget.rows(dataset, settings), limits.MAX_POINTS),
        sorted({min(stop, limits.MAX_POINTS) for stop in ROW_STOPS}),
    )
    rows, cuts = chosen(rows_used), []
    trees = budget.trees(dataset, settings, rows)
    with controls:
        if len(dataset) > min(rows_used.default, rows):
            control(rows_used)
        if trees < settings.trees and control(ALL_TREES):
            trees = settings.trees

    if rows < len(dataset):
        cuts.append(f"a random {rows:,} of the {len(dataset):,} rows")
    if trees < settings.trees:
        cuts.append(f"at most {trees:,} trees instead of {settings.trees:,}")
    if cuts:
        words = f"To stay quick, this uses {' and '.join(cuts)}. The sidebar can ask for more."
        st.markdown(f":orange[:material/speed:] {words}")
    elif len(dataset) < FEW_ROWS:
        st.caption(f"With only {len(dataset)} rows, these differences are mostly chance.")
    split = remember(_sampled_split, dataset, settings.test, settings.seed, rows)
    if notes := split_notes(split):
        st.caption(literal(" ".join(notes)))
    return split, replace(settings, trees=trees)


def _sampled_split(dataset: Dataset, test_share: float, seed: int, rows: int) -> Split:
    return Split.of(dataset, test_share, seed).sampled(rows)
