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

# The last lesson shows a program where the others have a live example.
IN_ORDER = {name: lesson.title for name, lesson in LESSONS.items()}
IN_ORDER["program"] = "Write it yourself"
TITLES = {name: f"{n} · {title}" for n, (name, title) in enumerate(IN_ORDER.items(), 1)}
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
if name not in TITLES:
    list_challenges()
else:
    text, live = st.container(key="lesson").columns(2, gap="large")
    if name == LESSON.default:
        with text:
            parabola_link("Start with three trees on a parabola")
    text.markdown(lesson_text(name), anchors=False)

    if name not in LESSONS:
        program = lesson_text(name, "py")
        live.code(program, language="python")
        live.download_button(
            "Download program.py", program, "program.py", help="Saves this program as a file."
        )
    else:
        lesson = LESSONS[name]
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
