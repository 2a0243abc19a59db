"""What a visitor can ask of a comparison, and the two faces that are ready to run."""

from dataclasses import replace

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.outer_folds import MOST_ROWS
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.settings import Settings
from gbt.models.registry import MODELS, OWN_TITLE
from gbt.ui.comparison.goal import OUTER_FOLDS, for_table
from gbt.ui.controls import (
    DATA,
    NOISE,
    ROTATION,
    booster_controls,
    current_data,
    current_settings,
    generated_data,
)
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
TUNED = Switch(
    "compare_tuned",
    "Tune the trees fully",
    "Otherwise the booster keeps depth 3 and a rate of 0.1, and the forest's leaves are unlimited.",
    False,
)
OWN_BOOSTER = Switch(
    "compare_own", OWN_TITLE, "Add a booster with your own settings, as they are, untuned.", False
)


def _is_bake_off() -> bool:
    return chosen(DATA) in FACES and chosen(BAKE_OFF)


def compared_data() -> tuple[Dataset, Settings]:
    settings, points = current_settings(), FACE_TRAIN + FACE_TEST
    if not _is_bake_off():
        return current_data(), settings
    settings = replace(settings, points=points, test=FACE_TEST / points)
    return generated_data(settings), settings


def request_controls(dataset: Dataset, settings: Settings) -> Request:
    # Outside the bake-off only a link turns the full grid on, and it is shown until it is off.
    is_full = chosen(SEARCH) == "full"
    if is_full or _is_bake_off():
        control(SEARCH, buttons=True)
    is_plain = _is_bake_off() and not is_full and not control(TUNED)
    st.markdown("**More models**")
    extras = []
    for name, model in MODELS.items():
        title = model.title_for(dataset.is_regression)
        switch = Switch(f"compare_{name}", title, f"Add “{title}” to the models compared.", False)
        if model.on_request and control(switch):
            extras.append(name)
    if has_own := control(OWN_BOOSTER):
        booster_controls()
    own = settings if has_own else None
    return Request(tuple(extras), is_full, settings.test, settings.seed, own, is_plain)


def _offers_folds(found: Comparison, dataset: Dataset) -> bool:
    return found.is_undecided and len(dataset) <= MOST_ROWS


def wants_folds(found: Comparison, dataset: Dataset) -> bool:
    return chosen(for_table(OUTER_FOLDS, dataset)) and _offers_folds(found, dataset)


def folds_button(found: Comparison, dataset: Dataset) -> None:
    if _offers_folds(found, dataset):
        is_on = chosen(switch := for_table(OUTER_FOLDS, dataset))
        label, words = switch.label, switch.help
        if is_on:
            label, words = "Back to one split", "Ranks the models on the usual held-out rows."
        icon = ":material/undo:" if is_on else ":material/repeat:"
        st.button(label, "outer_folds", words, choose, (switch, not is_on), icon=icon)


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
