"""The theory, one idea at a time beside an example that the booster computes, and challenges."""

from pathlib import Path

import streamlit as st

from gbt.ui import lessons
from gbt.ui.lessons.course import (
    LESSON,
    close_empty_sidebar,
    lesson_text,
    next_button,
    pick_lesson,
    program_text,
)
from gbt.ui.lessons.played import PLAYED
from gbt.ui.lessons.studies import LESSON_STUDIES
from gbt.ui.lessons.worked import WORKED
from gbt.ui.links import parabola_link
from gbt.ui.playground.challenges import list_challenges
from gbt.ui.studies.study import keep_only

st.html(Path(lessons.__file__).with_name("style.css"))
with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="course"):
    st.title("Learn", anchor=False, width="content")
    name = pick_lesson()
keep_only(name)
with st.empty():
    close_empty_sidebar(is_used=name in LESSON_STUDIES)
if name == "challenges":
    list_challenges()
else:
    widths = [1, 2] if name in PLAYED else [2, 3] if name in LESSON_STUDIES else [1, 1]
    text, example = st.container(key="lesson").columns(widths, gap="medium")
    next_button(name)  # Before the example, which may take its time.
    if name == LESSON.default:
        with text:
            parabola_link("Start with three trees on a parabola")
    text.markdown(lesson_text(name), anchors=False)
    with example:
        if name == "program":
            st.code(program := program_text(), language="python")
            purpose = "Saves this program as a file."
            st.download_button("Download program.py", program, "program.py", help=purpose)
        else:
            (WORKED | PLAYED | LESSON_STUDIES)[name].run()
