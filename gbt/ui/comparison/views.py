"""The verdict and the scores, and the closer looks that follow them."""

from pathlib import Path

import streamlit as st

from gbt.data.notes import grouping_note, sentences
from gbt.experiments.comparison.results import Comparison
from gbt.figures.comparison import mistakes, reasons, scores
from gbt.models.registry import OWN_TITLE
from gbt.ui.comparison.choices import folds_button
from gbt.ui.comparison.mistakes import weakest_spot
from gbt.ui.comparison.parts import MARKED, show_chart, show_table
from gbt.ui.comparison.source import Source
from gbt.ui.data.summary import doubts
from gbt.ui.links import model_link, page_file
from gbt.ui.pictures import panel_chart
from gbt.ui.widgets import literal, pick

PANELS_ON_A_PHONE = 3


def apply_style() -> None:
    st.html(Path(__file__).parent / "style.css")


def verdict(found: Comparison, source: Source) -> None:
    if unsettled := sentences(doubts(source.upload.prepared.records) if source.upload else ()):
        with st.container(key="doubts", horizontal=True, vertical_alignment="center"):
            st.warning("\n\n".join(map(literal, unsettled)))
            label = ":primary[**Check the table**]"
            st.page_link(page_file("data"), label=label, icon=":material/fact_check:")
    if found.is_scored:
        finding, evidence = (found.outer or found).conclusion
        words = f"**{finding}** {evidence}"
        if found.outer:
            words += f" This is over outer folds, on {len(found.outer.target):,} rows."
        with st.container(key="verdict", horizontal=True, vertical_alignment="center"):
            st.info(words, icon=":material/leaderboard:")
            folds_button(found, source.dataset)


def score_table(found: Comparison, source: Source) -> None:
    notes = [note for outcome in found.outcomes for note in outcome.notes]
    if source.dataset.groups:
        notes.insert(0, grouping_note(source.dataset.groups))
    caption = scores.outer_caption(found) if found.outer else scores.score_caption(found)
    with st.container(gap="xsmall"):
        show_table(scores.score_table(found.outer or found, MARKED), "scores")
        st.caption(literal(" ".join([caption, *notes])))


def _unexplained(source: Source) -> None:
    if not source.is_explaining:
        st.info("The work stopped before this was worked out. Start it again to see it.")


def _pick_class(found: Comparison, source: Source) -> int:
    label = mistakes.default_class(found)
    if len(found.classes) <= 2:
        return label
    scored = sorted(set(found.target.tolist()))
    words = "The class that these charts set against all the others."
    names = [found.classes[label] for label in scored]
    name = pick("Class", words, names, found.classes[label], source.dataset.digest, width=200)
    return found.classes.index(name)


def scores_and_surfaces(found: Comparison, source: Source) -> None:
    score_table(found, source)
    with st.container(key="next_steps", horizontal=True, vertical_alignment="center"):
        if spot := weakest_spot(found, source):
            whose = "The leader's" if found.outer is None else f"{found.outcome().title}'s"
            st.markdown(f":small[**{whose} weak spot:** {literal(spot)}]", width="stretch")
        for title, settings in source.boosters(found).items():
            model_link(
                "Watch yours learn" if title == OWN_TITLE else "Watch the booster learn", settings
            )
    if found.explanation is None:
        _unexplained(source)
    elif found.explanation.plane is None:
        [column], label = found.explanation.dependence, _pick_class(found, source)
        show_chart(reasons.dependence(found, found.explanation, source.dataset, column, label))
    else:
        # The style shows whichever of the two figures suits the width, above one caption.
        narrow = reasons.surfaces(found, found.explanation, source.dataset, PANELS_ON_A_PHONE)
        wide = reasons.surfaces(found, found.explanation, source.dataset)
        with st.container(key="both_surfaces", gap=None):
            panel_chart(narrow.figure, narrow.title, "narrow_surfaces")
            panel_chart(wide.figure, wide.caption, wide.key)


def curves(found: Comparison, source: Source) -> None:
    if found.classes:
        label = _pick_class(found, source)
        for place, curve in zip(st.columns(3), mistakes.CLASS_CURVES, strict=True):
            with place:
                show_chart(curve(found, label))
    left, right = st.columns(2)
    with left:
        if found.explanation:
            show_chart(scores.loss_by_trees(found, found.explanation, source.dataset))
        else:
            _unexplained(source)
    if len(found.contenders) > 1:
        with right:
            show_chart(scores.leads(found.outer or found))


def why(found: Comparison, source: Source) -> None:
    if found.explanation is None:
        _unexplained(source)
        return
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(reasons.importance(found, found.explanation, source.dataset))
    with right:
        with st.container(horizontal=True):
            words = "One of the most important columns, whose effect is drawn."
            names = list(found.explanation.dependence)
            column = pick("Column", words, names, names[0], source.dataset.digest, width=200)
            label = _pick_class(found, source)
        show_chart(reasons.dependence(found, found.explanation, source.dataset, column, label))


def method(found: Comparison, source: Source) -> None:
    show_table(scores.settings_table(found), "method")
    st.markdown("\n".join(f"- {literal(note)}" for note in (*found.notes, *source.notes)))
