"""The Tuning page's studies, each with its own controls and charts."""

from pathlib import Path

import streamlit as st

from gbt.data.phrases import counted
from gbt.data.split import Split
from gbt.experiments.settings import Settings
from gbt.experiments.studies import early_stop, search, sweep
from gbt.experiments.studies.budget import Budget
from gbt.figures import studies as figures
from gbt.figures.curves import loss_name, loss_text
from gbt.ui.controls import FINER_OPTIONS
from gbt.ui.options import Choice, Number, Switch
from gbt.ui.studies.searches import show_best, show_random_search
from gbt.ui.studies.study import Study, is_small, results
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


def apply_style() -> None:
    st.html(Path(__file__).with_name("style.css"))


def show_curves(split: Split, settings: Settings) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name, with_training = control(SWEPT, buttons=True), control(WITH_TRAINING)
    is_short = is_small(split, settings)
    for curves, key in results(sweep.sweep, split, settings, name, is_short=is_short):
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
    for searched, key in results(search.loss_map, split, settings):
        for depth, place in zip(depths, [*st.columns(2), *st.columns(2)], strict=True):
            with place.container(gap=None):
                st.markdown(f"**Depth {depth}**")
                picture = figures.depth_map(searched.trials, grid, depth)
                chart(*picture, f"{key}_{depth}", height="stretch")


def show_stopping(split: Split, settings: Settings) -> None:
    with st.container(horizontal=True, gap="medium"):
        choices = control(VALIDATION, width=320), control(PATIENCE, width=320)
    steps, is_short = early_stop.early_stopping, is_small(split, settings)
    for result, key in results(steps, split, settings, *choices, is_short=is_short):
        chart(*figures.stopping_curve(result, split.dataset), key, height="stretch")
        st.markdown(
            f"Test {loss_name(split.dataset)}: **{loss_text(result.test_loss)}** with the "
            f"{counted(result.kept, 'stage')} kept, and "
            f"**{loss_text(result.test_loss_unstopped)}** with all {settings.trees:,} and no "
            "rows set aside."
        )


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
        FINER_OPTIONS,
    ),
    "stopping": Study(
        "Early stopping",
        "Can boosting tell by itself when it has enough trees?",
        show_stopping,
        Budget(1_000_000_000),
    ),
    "best": Study(
        "Search",
        "Which settings are best, and do they hold up on new rows?",
        show_best,
        budget=None,
        options=(),
    ),
    "search": Study(
        "Random search",
        "Which of many random settings is best, and does it hold up on new rows?",
        show_random_search,
        Budget(520_000_000, depth=10),
        FINER_OPTIONS,
    ),
}
STUDY = Choice(
    "study",
    "Study",
    "Each study answers one question about the settings, on the sidebar's data.",
    "curves",
    {name: study.title for name, study in STUDIES.items()},
)
