"""The lessons in their order, and the way from one to another."""

from dataclasses import replace
from importlib.resources import files
from itertools import count

import streamlit as st

from gbt.ui.options import Choice
from gbt.ui.runtime.visitor import choose, chosen
from gbt.ui.widgets import control

#: Each lesson's name in links and in texts/, with its title.
CHAPTERS = {
    "Boosting": {
        "additive": "A sum of trees",
        "descent": "Descent",
        "residual": "Residuals",
        "leaf": "Leaf steps",
        "tree": "One tree",
    },
    "Overfitting": {"shrinkage": "Shrinkage", "subsampling": "Subsampling"},
    "Relatives": {
        "forests": "Bagging and forests",
        "variance": "Bias and variance",
        "adaboost": "AdaBoost",
    },
    "Speed": {
        "histogram": "Histograms",
        "algorithms": "Exact or histogram",
        "libraries": "Modern libraries",
    },
    "Your turn": {"program": "Write it yourself", "challenges": "Challenges"},
}
_TITLES = {name: title for chapter in CHAPTERS.values() for name, title in chapter.items()}
LESSONS = [name for name in _TITLES if name != "challenges"]
LESSON = Choice(
    "lesson",
    "Lesson",
    "Read them in order; each takes a few minutes and builds on the one before.",
    "additive",
    _TITLES | {name: f"{n} · {_TITLES[name]}" for n, name in enumerate(LESSONS, 1)},
)


def lesson_text(name: str) -> str:
    return (files(__package__) / "texts" / f"{name}.md").read_text("utf-8")


def program_text() -> str:
    return (files(__package__) / "program.py").read_text("utf-8")


def pick_lesson() -> str:
    """A row of chapters, and the lessons of the one in view."""
    chapter = next(title for title, names in CHAPTERS.items() if chosen(LESSON) in names)
    st.session_state.chapter = chapter
    st.segmented_control(
        "Chapter",
        list(CHAPTERS),
        key="chapter",
        required=True,
        help="Goes to a chapter's first lesson.",
        on_change=lambda: choose(LESSON, next(iter(CHAPTERS[st.session_state.chapter]))),
        label_visibility="collapsed",
    )
    titles = {name: LESSON.titles[name] for name in CHAPTERS[chapter]}
    return control(
        replace(LESSON, titles=titles), buttons=True, label_visibility="collapsed", wrap=True
    )


def next_button(name: str) -> None:
    names = list(LESSON.titles)
    following = names[names.index(name) + 1]
    st.button(
        f"Next: {LESSON.titles[following]}",
        help="Goes on to the next lesson.",
        on_click=choose,
        args=(LESSON, following),
    )


def close_empty_sidebar(is_used: bool) -> None:
    """Streamlit leaves a sidebar open and empty until one more run has ended."""
    is_left_open = st.session_state.get("lesson_had_sidebar") and not is_used
    st.session_state.lesson_had_sidebar, calls = is_used, count()

    def run_once_more() -> None:
        if next(calls):
            st.rerun()

    if is_left_open:
        st.fragment(run_once_more, run_every=0.3)()
