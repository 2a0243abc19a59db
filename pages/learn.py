"""The theory, one idea at a time beside an example that the booster computes, and challenges."""

import streamlit as st

from gbt.ui.controls import generated_data
from gbt.ui.lessons import LESSONS, lesson_text
from gbt.ui.links import as_link, parabola_link, playground_link
from gbt.ui.options import Choice
from gbt.ui.pictures import panel_chart
from gbt.ui.player import select
from gbt.ui.player.fits import fitted
from gbt.ui.playground.challenges import list_challenges
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import choose
from gbt.ui.widgets import control

TITLES = {name: f"{n} · {lesson.title}" for n, (name, lesson) in enumerate(LESSONS.items(), 1)}
LESSON = Choice(
    "lesson",
    "Lesson",
    "Read them in order; each takes a few minutes and builds on the one before.",
    "additive",
    TITLES | {"challenges": "Challenges"},
)

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Learn", anchor=False, width="content")
    name = control(LESSON, buttons=True, label_visibility="collapsed")
    status = st.empty()
if name not in LESSONS:
    list_challenges()
else:
    lesson = LESSONS[name]
    text, live = st.container(key="lesson").columns(2, gap="large")
    if name == LESSON.default:
        with text:
            parabola_link("Start with three trees on a parabola")
    text.markdown(lesson_text(name), anchors=False)

    with live.container(border=True):
        picture = st.container()
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            value = control(lesson.option)
            link = as_link(lesson.settings)
            if lesson.in_playground:
                link[lesson.in_playground] = str(value)
            playground_link("Open in the Playground", link)
        with picture:
            scatter = select(generated_data(lesson.settings), lesson.settings).scatter
            example = remember(lesson.example, fitted(scatter, lesson.settings, status), value)
            panel_chart(example.figure, example.caption, "example")
        st.markdown(example.worked)

    names = list(LESSON.titles)
    following = names[names.index(name) + 1]
    st.button(
        f"Next: {LESSON.titles[following]}",
        help="Goes on to the next lesson.",
        on_click=choose,
        args=(LESSON, following),
    )
