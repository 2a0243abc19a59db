"""One model's mistakes: what its threshold costs, its worst rows, and its weak spots."""

import numpy as np
import pandas as pd
import streamlit as st

from gbt.experiments.comparison.decision import Decision
from gbt.experiments.comparison.predictions import side_by_side, worst_places, worst_rows
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.comparison.weak_spots import SegmentScores, WeakSpot
from gbt.experiments.settings import Settings
from gbt.figures.comparison import decisions, mistakes, spots
from gbt.figures.comparison.chart import threshold_text
from gbt.models.metrics import row_losses
from gbt.ui.comparison.goal import current_goal, pick_model
from gbt.ui.comparison.parts import MARKED, show_chart, show_table
from gbt.ui.comparison.source import Source
from gbt.ui.links import open_model
from gbt.ui.runtime.cache import remember
from gbt.ui.widgets import literal, pick, show_rows

OPEN = "open_row"


def mistakes_of_one(found: Comparison, source: Source) -> None:
    dataset = source.dataset
    with st.container(horizontal=True, gap="medium"):
        outcome, goal = pick_model(found, dataset)
    threshold = found.threshold(outcome, goal, dataset)
    if len(found.classes) == 2:
        _readings(decision := found.decision(outcome, goal, dataset))
    left, right = st.columns(2 if len(found.classes) == 2 else [2, 3], gap="medium")
    with left:
        if found.classes:
            show_chart(mistakes.confusion(found, outcome, threshold))
        else:
            show_chart(mistakes.predicted_against_actual(found, outcome, dataset.target_name))
    if len(found.classes) == 2:
        with right:
            show_chart(decisions.trade_off(found, outcome, goal, decision, dataset))
    with st.container() if len(found.classes) == 2 else right:
        _worst_rows(found, outcome, source, threshold)


def _readings(decision: Decision) -> None:
    meaning = "The other numbers are for held-out rows, each above its 95% interval."
    first = decisions.Reading("Threshold", meaning, threshold_text(decision.threshold), "")
    with st.container(key="readings", horizontal=True):
        for title, meaning, value, interval in (first, *decisions.readings(decision)):
            st.metric(title, value, help=meaning, delta_description=interval or None)


def _worst_rows(found: Comparison, outcome: Outcome, source: Source, threshold: float) -> None:
    st.markdown("**Worst-predicted rows**")
    worst = worst_rows(found, outcome, source.held_out(found), threshold)
    losses = np.sort(row_losses(found.target, outcome.predicted))
    share = losses[-len(worst) :].sum() / (losses.sum() or 1)
    caption = (
        f"These {len(worst)} of the {len(losses):,} held-out rows cause {share:.0%} of the "
        "loss. They may be errors in the data, or cases that these columns cannot explain."
    )
    # The Model page shows boosters only, and a cancelled comparison may have none.
    if boosters := source.boosters(found):
        title = outcome.title if outcome.title in boosters else next(iter(boosters))
        _rows_to_open(worst, found.test_rows[worst_places(found, outcome)], boosters[title])
        caption += f" **Open** shows how {title} predicts a row."
    else:
        show_rows(worst)
    st.caption(caption)


def _rows_to_open(rows: pd.DataFrame, positions: np.ndarray, booster: Settings) -> None:
    words = "Opens the row on the Model page, which shows how its prediction comes about."
    button = st.column_config.ButtonColumn(
        "Explain", help=words, type="tertiary", key=OPEN, pinned=True
    )
    buttons = pd.DataFrame({OPEN: [":material/account_tree: Open"] * len(rows)})
    show_rows(side_by_side(buttons, rows), columns={OPEN: button})
    if click := st.session_state.get(OPEN):
        open_model(booster, int(positions[click.row]))


def _spots(found: Comparison, source: Source, title: str, threshold: float) -> list[WeakSpot]:
    return found.spots(found.outcome(title), source.held_out(found), threshold)


def _segments(
    found: Comparison, source: Source, title: str, threshold: float, column: str
) -> list[SegmentScores]:
    return found.scored(found.outcome(title), threshold).by(source.held_out(found)[column])


def weakest_spot(found: Comparison, source: Source) -> str:
    """The leader's, in a sentence, if it has any."""
    leader = found.ranked_contenders[0]
    threshold = found.threshold(leader, current_goal(source.dataset), source.dataset)
    weak = remember(_spots, found, source, leader.title, threshold)
    return spots.spot_sentence(found, weak[0]) if weak else ""


def weak_spots(found: Comparison, source: Source) -> None:
    with st.container(horizontal=True, gap="medium"):
        outcome, goal = pick_model(found, source.dataset)
    threshold = found.threshold(outcome, goal, source.dataset)
    weak = remember(_spots, found, source, outcome.title, threshold)
    with st.container(gap="xsmall"):
        if weak:
            show_table(_as_text(spots.spot_table(weak, MARKED)), "spots")
        words = literal(spots.spots_caption(found, outcome, weak, threshold))
        (st.caption if weak else st.markdown)(words)

    names, words = list(source.held_out(found)), "Any column, even one that the models do not use."
    first = weak[0].column if weak else source.dataset.features.columns[0]
    first = first if first in names else names[0]
    column = pick("Scores by", words, names, first, source.dataset.digest, width=220)
    segments = remember(_segments, found, source, outcome.title, threshold, column)
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(spots.segment_chart(outcome, column, segments))
    with right:
        show_table(_as_text(spots.segment_table(found, segments, MARKED)), "segments")
        if any(np.isnan(segment.score.value) for segment in segments):
            st.caption("A dash marks a group with too few rows, or too few of a class, to score.")


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The first column holds the user's words."""
    return table.assign(**{table.columns[0]: table.iloc[:, 0].map(literal)})
