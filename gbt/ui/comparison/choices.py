"""What a visitor can ask of a comparison, and the two faces that are ready to run."""

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.plan import Request
from gbt.experiments.models import MODELS
from gbt.ui.controls import DATA, NOISE, POINTS, ROTATION, TEST, current_settings
from gbt.ui.options import Choice, Switch
from gbt.ui.visitor import choose
from gbt.ui.widgets import control

SEARCH = Choice(
    "compare_search",
    "Search",
    "Quick tries settings that suit most tables in seconds; the full grid can take minutes.",
    "quick",
    {"quick": "Quick", "full": "Full grid"},
)
FACES = {"face": "Noisy face", "clean-face": "Clean face"}
FACE_TRAIN, FACE_TEST = 2000, 5000


def request_controls(dataset: Dataset) -> Request:
    is_full, extras = control(SEARCH, buttons=True) == "full", []
    for name, model in MODELS.items():
        title = model.title_for(dataset.is_regression)
        switch = Switch(f"compare_{name}", title, f"Add a {title.lower()} to the models.", False)
        if model.on_request and control(switch):
            extras.append(name)
    settings = current_settings()
    return Request(tuple(extras), is_full, settings.test, settings.seed)


def preset_buttons() -> None:
    st.markdown("**Face bake-off**")
    with st.container(horizontal=True):
        for name, title in FACES.items():
            words = (
                f"Compare on {FACE_TRAIN:,} training and {FACE_TEST:,} test points of this face."
            )
            st.button(title, help=words, on_click=_choose_face, args=(name,))


def _choose_face(name: str) -> None:
    choose(DATA, name)
    choose(POINTS, FACE_TRAIN + FACE_TEST)
    choose(TEST, FACE_TEST / (FACE_TRAIN + FACE_TEST))
    choose(NOISE, NOISE.default)
    choose(ROTATION, ROTATION.default)
