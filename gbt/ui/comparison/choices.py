"""What a visitor can ask of a comparison, and the two faces that are ready to run."""

from dataclasses import replace

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.plan import Request
from gbt.experiments.settings import Settings
from gbt.models.registry import MODELS
from gbt.ui.controls import DATA, NOISE, ROTATION, current_data, current_settings, generated_data
from gbt.ui.options import Choice, Switch
from gbt.ui.runtime.visitor import choose, chosen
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
# A switch of its own, so that the faces' unusual split never carries over to other data.
BAKE_OFF = Switch(
    "compare_bake_off",
    "Bake-off sizes",
    f"Use {FACE_TRAIN:,} training and {FACE_TEST:,} test points, whatever the data settings say.",
    False,
)


def compared_data() -> tuple[Dataset, Settings]:
    settings, points = current_settings(), FACE_TRAIN + FACE_TEST
    if settings.data not in FACES or not chosen(BAKE_OFF):
        return current_data(), settings
    settings = replace(settings, points=points, test=FACE_TEST / points)
    return generated_data(settings), settings


def request_controls(dataset: Dataset, settings: Settings) -> Request:
    is_full, extras = control(SEARCH, buttons=True) == "full", []
    st.markdown("**More models**")
    for name, model in MODELS.items():
        title = model.title_for(dataset.is_regression)
        switch = Switch(f"compare_{name}", title, f"Add “{title}” to the models compared.", False)
        if model.on_request and control(switch):
            extras.append(name)
    return Request(tuple(extras), is_full, settings.test, settings.seed)


def face_controls() -> None:
    st.markdown("**Face bake-off**")
    with st.container(horizontal=True):
        for name, title in FACES.items():
            words = (
                f"Compare on {FACE_TRAIN:,} training and {FACE_TEST:,} test points of this face."
            )
            st.button(title, help=words, on_click=_choose_face, args=(name,))
    if chosen(DATA) in FACES:
        control(BAKE_OFF)


def _choose_face(name: str) -> None:
    choose(DATA, name)
    choose(BAKE_OFF, True)
    choose(NOISE, NOISE.default)
    choose(ROTATION, ROTATION.default)
