"""The two searches for the best settings, and the way from a winner to its model."""

import pandas as pd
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
        with st.container():
            _show_winner(tuned, settings.with_default_booster(), split)
        trials = sorted(tuned.trials, key=lambda trial: (-trial.n_folds, trial.loss))
        chart(*figures.recipe_bars(trials, tuned.chosen, split.dataset), key)
        show_table(_labelled(figures.trials_table(trials), {}))
        if tuned.chosen and tuned.parameters:
            rate = tuned.chosen.parameters["learning_rate"]
            st.caption(
                f"Recipes are tried at rate {rate:g}, to be quick. The winner then gets a rate and "
                f"a number of trees that suit all {len(split.train_rows):,} training rows."
            )


def show_random_search(split: Split, settings: Settings) -> None:
    draws, final = control(DRAWS, width=320), compares_split(settings)
    metric = metrics_for(len(final.dataset.classes))[0]
    for tuned, key in results(search.random_search, split, settings, draws, final):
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


def _labelled(table: pd.DataFrame, scores: dict[str, str]) -> pd.DataFrame:
    """These `scores`, and then the settings in which the candidates differ."""
    differing = {n: label for n, label in LABELS.items() if n in table and table[n].nunique() > 1}
    return table[[*scores, *differing]].rename(columns=scores | differing)


def _show_ranking(tuned: Tuned, metric: Metric) -> None:
    table = figures.trials_table(tuned.trials).sort_values("score", ascending=metric.sign < 0)
    scores = {"score": metric.title} | ({"loss": "log-loss"} if metric is ROC_AUC else {})
    show_table(_labelled(table, scores), figures.SEARCH_HEIGHT if len(table) > 8 else "content")
    words = "Cross-validated on the training part."
    if metric is ROC_AUC:
        words += f" Within {AUC_TIE} of the best AUC, log-loss decides."
    st.caption(words)
