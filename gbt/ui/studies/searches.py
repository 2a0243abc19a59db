"""The two searches for the best settings, and the way from a winner to its model."""

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.comparison.plan import tuning_rows
from gbt.experiments.comparison.steps import tune_booster
from gbt.experiments.settings import PARAMETERS, Settings
from gbt.experiments.studies import search
from gbt.figures import studies as figures
from gbt.figures.curves import loss_text
from gbt.models.metrics import ROC_AUC, Metric, metrics_for
from gbt.models.search import AUC_TIE, Tuned
from gbt.ui.controls import FINER_OPTIONS, MAIN_OPTIONS
from gbt.ui.links import as_link, model_link, playground_link
from gbt.ui.options import Number
from gbt.ui.player.selection import split_notes
from gbt.ui.studies.study import compares_split, results, show_table
from gbt.ui.widgets import chart, control, literal

DRAWS = Number(
    "draws",
    "Candidates",
    "How many combinations of rate, depth and trees are drawn, none of them twice.",
    search.USUAL_DRAWS,
    (5, 10, 20, 40, 60, 96),
)
BOOSTER_OPTIONS = (*MAIN_OPTIONS, *FINER_OPTIONS)
LABELS = {PARAMETERS[option.name]: option.label for option in BOOSTER_OPTIONS} | {
    "learning_rate": "Rate",
    "max_depth": "Depth",
}


def show_best(split: Split, settings: Settings) -> None:
    how = (
        "This is the search that Compare and `gbt.tune` run, so all three name the same winner. "
        f"It chooses on folds of {tuning_rows(split):,} training rows."
    )
    st.caption(" ".join([how, *map(literal, split_notes(split))]))
    for tuned, key in results(tune_booster, split):
        _show_search(tuned, settings.with_default_booster(), split, key)


def show_random_search(split: Split, settings: Settings) -> None:
    draws, final = control(DRAWS, width=320), compares_split(settings)
    for tuned, key in results(search.random_search, split, settings, draws, final):
        _show_search(tuned, settings, final, key)


def _show_search(tuned: Tuned, settings: Settings, final: Split, key: str) -> None:
    metric = metrics_for(len(final.dataset.classes))[0]
    with st.container():
        _show_winner(tuned, settings, final)
    picture, ranking = st.columns(2, gap="medium")
    with picture:
        chart(*figures.search_scatter(tuned.trials, tuned.chosen, metric), key)
    with ranking:
        _show_ranking(tuned, metric)


def _show_winner(tuned: Tuned, settings: Settings, final: Split) -> None:
    if not (tuned.parameters and tuned.test_scores):
        return
    winner = settings.with_parameters(tuned.parameters)
    scores = ", ".join(f"{name} {loss_text(value)}" for name, value in tuned.test_scores.items())
    with st.container(border=True, gap="xxsmall"):
        st.markdown(
            f"The winner has **{figures.settings_text(tuned.parameters)}**. On "
            f"{len(final.test_rows):,} held-out rows, which played no part in choosing it: "
            f"{scores}."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            _offer_links(winner, final.dataset)


def _offer_links(winner: Settings, dataset: Dataset) -> None:
    model_link("Open this model", winner)
    if dataset.features.shape[1] <= 2:
        playground_link("Open it in the Playground", as_link(winner))
    for option in BOOSTER_OPTIONS:
        value = getattr(winner, option.name)
        if (allowed := option.parse(str(value))) != value:
            words = f"{option.label} can only be {allowed:,} here, so its scores will differ."
            st.caption(words, width="content")


def _show_ranking(tuned: Tuned, metric: Metric) -> None:
    table = figures.trials_table(tuned.trials)
    table = table.sort_values(["folds", "score"], ascending=[False, metric.sign < 0])
    columns = {"score": metric.title} | ({"loss": "log-loss"} if metric is ROC_AUC else {})
    for name, label in (LABELS | {"folds": "Folds"}).items():
        if name in table and table[name].nunique() > 1:
            columns[name] = label
    height = figures.SEARCH_HEIGHT if len(table) > 8 else "content"
    show_table(table[list(columns)].rename(columns=columns), height)
    words = "Cross-validated on the training part."
    if metric is ROC_AUC:
        words += f" Within {AUC_TIE} of the best AUC, log-loss decides."
    st.caption(words)
