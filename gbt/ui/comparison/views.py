"""The verdict and the scores, and the closer looks that follow them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.notes import grouping_note, sentences
from gbt.experiments.comparison.predictions import worst_rows
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.figures.comparison import mistakes, reasons, scores
from gbt.figures.comparison.chart import USUAL_HEIGHT, Chart
from gbt.models.metrics import row_losses
from gbt.ui.comparison.source import Source
from gbt.ui.data.summary import doubts
from gbt.ui.options import Number
from gbt.ui.pictures import panel_chart
from gbt.ui.widgets import chart, control, literal, pick, show_rows

THRESHOLD = Number(
    "compare_threshold",
    "Threshold",
    "A row is called positive when its probability is above this.",
    0.5,
    [step / 100 for step in range(1, 100)],
)
NOT_EXPLAINED = "The comparison was cancelled before this was worked out. Start it again to see it."


def threshold_of(dataset: Dataset) -> Number[float]:
    """Each of the visitor's own tables has its own, since their labels and shares differ."""
    if not dataset.private:
        return THRESHOLD
    return replace(THRESHOLD, name=f"{THRESHOLD.name}_{dataset.digest}", is_private=True)


def apply_style() -> None:
    st.html(Path(__file__).parent / "style.css")


def verdict(found: Comparison, source: Source) -> None:
    for doubt in sentences(doubts(source.upload.prepared.records) if source.upload else ()):
        st.warning(literal(doubt))
    if found.is_scored:
        finding, evidence = found.conclusion
        words = f"**{finding}** {evidence}"
        st.container(key="verdict").info(words, icon=":material/leaderboard:")


def score_table(found: Comparison, source: Source) -> None:
    notes = [note for outcome in found.outcomes for note in outcome.notes]
    if source.dataset.groups:
        notes.insert(0, grouping_note(source.dataset.groups))
    with st.container(gap="xsmall"):
        _table(scores.score_table(found, "**{score}** :small[({low} to {high})]"), "scores")
        st.caption(literal(" ".join([scores.score_caption(found), *notes])))


def _table(frame: pd.DataFrame, key: str) -> None:
    st.container(key=key).table(frame, border="horizontal", hide_index=True)


def _show(shown: Chart) -> None:
    st.markdown(f"**{shown.title}**")
    # A chart with many bars or classes needs its own height; the others follow the window.
    show = chart if shown.figure.layout.height > USUAL_HEIGHT else panel_chart
    show(shown.figure, shown.caption, shown.key)


def pick_model(found: Comparison, source: Source) -> tuple[Outcome, float]:
    """The model and its threshold, which hold in every view."""
    outcomes = {outcome.title: outcome for outcome in found.ranked_contenders}
    words = "The model whose mistakes are shown, and which predicts a second file."
    title = pick(
        "Model", words, [*outcomes], next(iter(outcomes)), source.dataset.digest, width=260
    )
    return outcomes[title], control(threshold_of(source.dataset), width=320) if len(
        found.classes
    ) == 2 else 0.5


def _pick_class(found: Comparison, source: Source) -> int:
    label = mistakes.default_class(found)
    if len(found.classes) <= 2:
        return label
    scored = sorted(set(found.target.tolist()))
    words = "The class that these charts set against all the others."
    names = [found.classes[label] for label in scored]
    name = pick("Class", words, names, found.classes[label], source.dataset.digest, width=260)
    return found.classes.index(name)


def scores_and_surfaces(found: Comparison, source: Source) -> None:
    score_table(found, source)
    if found.explanation is None:
        st.info(NOT_EXPLAINED)
    elif found.explanation.plane is None:
        [column], label = found.explanation.dependence, _pick_class(found, source)
        _show(reasons.dependence(found, found.explanation, source.dataset, column, label))
    else:
        charts = (
            reasons.surfaces(found, found.explanation, source.dataset),
            reasons.disagreement_map(found, found.explanation, source.dataset),
        )
        for place, shown in zip(st.columns([2.75, 1]), charts, strict=True):
            with place:
                panel_chart(shown.figure, shown.caption, shown.key)


def curves(found: Comparison, source: Source) -> None:
    if found.classes:
        label = _pick_class(found, source)
        for place, curve in zip(st.columns(3), mistakes.CLASS_CURVES, strict=True):
            with place:
                _show(curve(found, label))
    left, right = st.columns(2)
    with left:
        if found.explanation:
            _show(scores.loss_by_trees(found, found.explanation, source.dataset))
        else:
            st.info(NOT_EXPLAINED)
    if len(found.contenders) > 1:
        with right:
            _show(scores.leads(found))


def mistakes_of_one(found: Comparison, source: Source) -> None:
    with st.container(horizontal=True, gap="medium"):
        outcome, threshold = pick_model(found, source)
    left, right = st.columns([2, 3])
    with left:
        if found.classes:
            _show(mistakes.confusion(found, outcome, threshold))
        else:
            _show(mistakes.predicted_against_actual(found, outcome, source.dataset.target_name))
    with right:
        st.markdown("**Worst-predicted rows**")
        rows = source.rows(found.test_rows).drop(columns=source.dataset.target_name)
        worst = worst_rows(found, outcome, rows, threshold)
        show_rows(worst)
        losses = np.sort(row_losses(found.target, outcome.predicted))
        share = losses[-len(worst) :].sum() / (losses.sum() or 1)
        st.caption(
            f"These {len(worst)} of the {len(losses):,} held-out rows cause {share:.0%} of the "
            "loss. They may be errors in the data, or cases that these columns cannot explain."
        )


def why(found: Comparison, source: Source) -> None:
    if found.explanation is None:
        st.info(NOT_EXPLAINED)
        return
    with st.container(horizontal=True, gap="medium"):
        words = "One of the most important columns, whose effect is drawn."
        names = list(found.explanation.dependence)
        column = pick("Column", words, names, names[0], source.dataset.digest, width=260)
        label = _pick_class(found, source)
    left, right = st.columns(2, gap="medium")
    with left:
        _show(reasons.importance(found, found.explanation, source.dataset))
    with right:
        _show(reasons.dependence(found, found.explanation, source.dataset, column, label))


def method(found: Comparison, source: Source) -> None:
    _table(scores.settings_table(found), "method")
    st.markdown("\n".join(f"- {literal(note)}" for note in (*source.notes, *found.notes)))
