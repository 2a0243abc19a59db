"""The Tuning page's studies, each with its own controls and charts."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gbt import limits
from gbt.data.dataset import Dataset
from gbt.data.phrases import counted
from gbt.data.split import Split
from gbt.experiments.galleries import plane_for
from gbt.experiments.plane import Plane
from gbt.experiments.progress import Result
from gbt.experiments.settings import Settings
from gbt.experiments.studies import algorithms, early_stop, search, sweep, variance
from gbt.experiments.studies.budget import Budget
from gbt.figures import studies as figures
from gbt.figures.curves import loss_name, loss_text
from gbt.models.metrics import ROC_AUC, Metric, metrics_for
from gbt.models.search import AUC_TIE, Trial
from gbt.ui.controls import current_data
from gbt.ui.links import playground_link
from gbt.ui.options import Choice, Number, Option, Switch
from gbt.ui.pictures import panel_chart
from gbt.ui.player.selection import two_columns
from gbt.ui.runtime import jobs
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.workers import Steps
from gbt.ui.widgets import chart, control

SWEPT = Choice(
    "sweep",
    "One curve for each",
    "This setting varies from curve to curve; all others are the sidebar's.",
    "rate",
    {"rate": "Learning rate", "depth": "Depth"},
)
WITH_TRAINING = Switch(
    "sweep_training",
    "Training loss too",
    "Adds each model's loss on the rows that it learned from, dotted.",
    default=False,
)
DRAWS = Number(
    "draws",
    "Candidates",
    "How many combinations of rate, depth and trees are drawn, none of them twice.",
    search.USUAL_DRAWS,
    (5, 10, 20, 40, 60, 96),
)
VALIDATION = Number(
    "validation",
    "Validation share",
    "The share of training rows that no tree learns from, on which the loss is watched.",
    0.2,
    (0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
)
PATIENCE = Number(
    "patience",
    "Patience",
    "Boosting stops after this many stages in a row fail to lower the validation loss by 0.01%.",
    5,
    (1, 2, 3, 5, 10, 20, 50, 100),
)
#: Their defaults are those of the SUSY experiment.
SUSY_OPTIONS: tuple[Option[Any], ...] = (DRAWS, VALIDATION, PATIENCE)
#: Of one fit, so that a few of them take about a second.
SHORT = Budget(150_000_000)


def apply_style() -> None:
    st.html(Path(__file__).with_name("style.css"))


def study(
    steps: Steps[Result],
    split: Split,
    settings: Settings,
    *arguments: Hashable,
    few_fits: bool = False,
) -> Iterator[tuple[Result, str]]:
    """Yield each result with a fresh key for its charts. What the caller draws replaces the last.

    With `few_fits`, small data skips the queue of long jobs.
    """
    is_small = SHORT.trees(split.dataset, settings, len(split.dataset)) == settings.trees
    job = jobs.start(steps, split, settings, *arguments, is_short=few_fits and is_small)
    st.session_state.study_jobs.add(steps)
    status, results = st.empty(), st.empty()
    with status:
        for number, result in enumerate(job.follow(can_cancel=True)):
            with results.container():
                yield result, f"{steps.__name__}_{number}"


def on_plane(split: Split, settings: Settings) -> tuple[Split, Plane]:
    """The columns that the Playground would draw, in no more rows than `split` has."""
    table = current_data()
    flat = remember(Split.sampled, two_columns(table, settings), len(split.dataset))
    return flat, remember(plane_for, table, tuple(flat.dataset.features))


def show_curves(split: Split, settings: Settings) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name, with_training = control(SWEPT, buttons=True), control(WITH_TRAINING)
    for curves, key in study(sweep.sweep, split, settings, name, few_fits=True):
        chart(
            *figures.sweep_curves(curves, name, split.dataset, with_training), key, height="stretch"
        )


def show_map(split: Split, settings: Settings) -> None:
    st.caption(
        f"Each cell is a cross-validated {loss_name(split.dataset)} on the training part; "
        "stronger purple is better."
    )
    grid = search.map_grid(settings.trees)
    depths = sorted({candidate["max_depth"] for candidate in grid})
    for searched, key in study(search.loss_map, split, settings):
        for depth, place in zip(depths, [*st.columns(2), *st.columns(2)], strict=True):
            with place.container(gap=None):
                st.markdown(f"**Depth {depth}**")
                picture = figures.depth_map(searched.trials, grid, depth)
                chart(*picture, f"{key}_{depth}", height="stretch")


def show_search(split: Split, settings: Settings) -> None:
    draws, metric = control(DRAWS, width=320), metrics_for(len(split.dataset.classes))[0]
    for searched, key in study(search.random_search, split, settings, draws):
        with st.container():
            _show_winner(searched, split.dataset)
        picture, ranking = st.columns([4, 3], gap="medium")
        with picture:
            chart(*figures.search_scatter(searched.trials, searched.winner, metric), key)
        with ranking:
            _show_ranking(searched.trials, metric)


def _show_ranking(trials: list[Trial], metric: Metric) -> None:
    columns = {"learning_rate": "Rate", "max_depth": "Depth", "n_estimators": "Trees"}
    columns["score"], words = metric.title, "Cross-validated on the training part."
    if metric is ROC_AUC:
        columns["loss"] = "log-loss"
        words += f" Within {AUC_TIE} of the best AUC, log-loss decides."
    table = figures.trials_table(trials).sort_values("score", ascending=metric.sign < 0)
    height = figures.SEARCH_HEIGHT if len(table) > 8 else "content"
    _show_table(table[list(columns)].rename(columns=columns), height)
    st.caption(words)


def _show_winner(searched: search.Searched, dataset: Dataset) -> None:
    if not (searched.winner and searched.test_scores):
        return
    winner = searched.winner.parameters
    scores = ", ".join(f"{name} {loss_text(value)}" for name, value in searched.test_scores.items())
    depth = min(winner["max_depth"], limits.MAX_DEPTH)
    changes = {"rate": winner["learning_rate"], "depth": depth, "trees": winner["n_estimators"]}
    with st.container(border=True, gap="xxsmall"):
        st.markdown(
            f"The winner has **{figures.settings_text(winner)}**. "
            f"On the test part, which played no part in choosing it: {scores}."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            playground_link("Open it in the Playground", changes, keep_choices=True)
            if depth < winner["max_depth"]:
                st.caption(f"Its trees go no deeper than {depth}.", width="content")
            if dataset.features.shape[1] > 2:
                st.caption("It trains on two columns, so its scores will differ.", width="content")


def _show_table(table: pd.DataFrame, height: Any = "content") -> None:
    scores = [metric.title for metric in (*metrics_for(2), *metrics_for(0))]
    formats = dict.fromkeys(scores, st.column_config.NumberColumn(format="%.4f"))
    st.dataframe(table, hide_index=True, height=height, column_config=formats)


def show_stopping(split: Split, settings: Settings) -> None:
    with st.container(horizontal=True, gap="medium"):
        choices = control(VALIDATION, width=320), control(PATIENCE, width=320)
    for result, key in study(early_stop.early_stopping, split, settings, *choices, few_fits=True):
        chart(*figures.stopping_curve(result, split.dataset), key, height="stretch")
        st.markdown(
            f"Test {loss_name(split.dataset)}: **{loss_text(result.test_loss)}** with the "
            f"{counted(result.kept, 'stage')} kept, and "
            f"**{loss_text(result.test_loss_unstopped)}** with all {settings.trees:,} and no "
            "rows set aside."
        )


def show_algorithms(split: Split, settings: Settings) -> None:
    timing, bins = st.columns(2, gap="medium")
    timing.subheader("Time and score", anchor=False)
    with bins:
        st.subheader("Fewer bins", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            flat, plane = on_plane(split, settings)
        for binned, key in study(algorithms.fewer_bins, flat, settings, plane, few_fits=True):
            panel_chart(*figures.bin_surfaces(binned, plane, flat.dataset), key)
    with timing:
        for race, key in study(algorithms.race, split, settings):
            chart(*figures.race_bars(race), key)
            _show_table(pd.DataFrame([{"Booster": e.name, **e.scores} for e in race]))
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
    for resampled, key in study(variance.resample, flat, settings, plane):
        overlay, curves = st.columns([3, 2], gap="medium")
        with overlay:
            panel_chart(*figures.boundary_overlay(resampled, plane, stage, flat.dataset), key)
        with curves:
            chart(*figures.bias_variance_curves(resampled, stage), f"{key}_curves")


@dataclass(frozen=True)
class Study:
    title: str
    question: str
    show: Callable[[Split, Settings], None]
    budget: Budget
    #: Whether it tries rates, depths and tree counts of its own, instead of the sidebar's.
    is_search: bool = False


STUDIES = {
    "curves": Study(
        "Loss curves",
        "How do the learning rate and the depth change the best number of trees?",
        show_curves,
        Budget(550_000_000),
    ),
    "map": Study(
        "Loss map",
        "Which rates, depths and numbers of trees work well together?",
        show_map,
        Budget(500_000_000, depth=5),
        is_search=True,
    ),
    "search": Study(
        "Random search",
        "Which of many random settings is best, and does it hold up on new rows?",
        show_search,
        Budget(520_000_000, depth=10),
        is_search=True,
    ),
    "stopping": Study(
        "Early stopping",
        "Can boosting tell by itself when it has enough trees?",
        show_stopping,
        Budget(1_000_000_000),
    ),
    "algorithms": Study(
        "Exact or histogram",
        "What is gained, and what is lost, by cutting only between bins?",
        show_algorithms,
        Budget(62_500_000, exact_cost=1),  # It fits both algorithms, whichever is chosen.
    ),
    "variance": Study(
        "Bias and variance",
        "How much would the model change if the training rows were drawn again?",
        show_variance,
        Budget(250_000_000, most_columns=2),
    ),
}
