"""The two lessons whose example is a study of the sidebar's data."""

import pandas as pd
import streamlit as st

from gbt.data.split import Split
from gbt.experiments.galleries import plane_for
from gbt.experiments.plane import Plane
from gbt.experiments.settings import Settings
from gbt.experiments.studies import algorithms, variance
from gbt.experiments.studies.budget import Budget
from gbt.figures import studies as figures
from gbt.ui.controls import current_data
from gbt.ui.options import Number
from gbt.ui.pictures import panel_chart
from gbt.ui.player.selection import two_columns
from gbt.ui.runtime.cache import remember
from gbt.ui.studies.study import Study, is_small, results, show_table
from gbt.ui.widgets import chart, control


def on_plane(split: Split, settings: Settings) -> tuple[Split, Plane]:
    """The columns that the Playground would draw, in no more rows than `split` has."""
    table = current_data()
    flat = remember(Split.sampled, two_columns(table, settings), len(split.dataset))
    return flat, remember(plane_for, table, tuple(flat.dataset.features))


def show_algorithms(split: Split, settings: Settings) -> None:
    timing, bins = st.container(), st.container()
    with bins:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            flat, plane = on_plane(split, settings)
        steps, is_short = algorithms.fewer_bins, is_small(flat, settings)
        for binned, key in results(steps, flat, settings, plane, is_short=is_short):
            panel_chart(*figures.bin_surfaces(binned, plane, flat.dataset), key)
    with timing:
        for race, key in results(algorithms.race, split, settings):
            chart(*figures.race_bars(race), key)
            show_table(pd.DataFrame([{"Booster": e.name, **e.scores} for e in race]))
            st.caption(
                "Scores are on the test part. All four get the same table, with categories as "
                "codes and gaps filled, and the same rate, trees, depth and leaf limits."
            )


def show_variance(split: Split, settings: Settings) -> None:
    stops = variance.stage_stops(settings.trees)
    purpose = f"How many trees each model has; the forest stops at {variance.MOST_FOREST_TREES}."
    option = Number("variance_stage", "Stage", purpose, min(100, settings.trees), stops)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        stage = control(option, width=320) if len(stops) > 1 else 1
        flat, plane = on_plane(split, settings)
    for resampled, key in results(variance.resample, flat, settings, plane):
        panel_chart(*figures.boundary_overlay(resampled, plane, stage, flat.dataset), key)
        chart(*figures.bias_variance_curves(resampled, stage), f"{key}_curves")


ALGORITHMS = Study(
    "Exact or histogram",
    "What is gained, and what is lost, by cutting only between bins?",
    show_algorithms,
    Budget(62_500_000, exact_cost=1),  # It fits both algorithms, whichever is chosen.
)
VARIANCE = Study(
    "Bias and variance",
    "How much would the model change if the training rows were drawn again?",
    show_variance,
    Budget(250_000_000, most_columns=2),
)
#: By the names that links give them, whether to Learn or to Tuning.
LESSON_STUDIES = {"algorithms": ALGORITHMS, "variance": VARIANCE}
