"""Fit the booster to two columns, and play through its stages."""

import streamlit as st

from gbt.data.drawing import as_table
from gbt.data.errors import DataError
from gbt.data.files.export import safe_csv
from gbt.experiments.settings import Settings
from gbt.ui import player
from gbt.ui.controls import (
    BOOSTER_OPTIONS,
    booster_controls,
    current_data,
    current_settings,
    data_controls,
    phone_controls,
)
from gbt.ui.links import as_link, learn_link
from gbt.ui.opening.welcome import wait_for_booster
from gbt.ui.player.fits import recorded
from gbt.ui.player.payload import Part
from gbt.ui.playground.challenges import CHALLENGE, held_columns, show_challenge
from gbt.ui.playground.imported import play_imported
from gbt.ui.runtime.visitor import chosen, replace_choices

# Each part keeps its place from run to run, or the player would be built anew and flicker.
heading = st.container(horizontal=True, vertical_alignment="center", key="heading")
heading.title("Playground", anchor=False, width="content")
heading.caption("Drag a slider, press play, or click a point.", width="content")
with heading:
    learn_link("New to boosting?")
    st.button(
        "Noisy circle",
        help="The classic experiment: 10,000 points, and 1,000 trees that end by fitting noise.",
        type="tertiary",
        icon=":material/science:",
        on_click=replace_choices,
        args=(as_link(Settings()),),
    )
status = heading.empty()
if play_imported():
    st.stop()

settings = current_settings()
with heading:
    dataset = current_data()
is_challenged = bool(chosen(CHALLENGE))
banner = st.container()

with st.sidebar:
    data_controls()
    own_data = st.container()
    booster_controls(can_reset=not is_challenged)  # A challenge has its own Restart.

if settings.data == "drawn":
    own_data.download_button(
        "Download as CSV",
        lambda: safe_csv(as_table(dataset)),
        "drawing.csv",
        "text/csv",
        help="Save your points, to upload them again on the Your data page.",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )

wait_for_booster(only_to_fit=True)
with own_data:
    player.column_controls(dataset, settings, held_columns())


def picture() -> Part:
    settings, dataset = current_settings(), current_data()
    try:
        _, scatter, notes = player.selected(dataset, settings)
    except DataError as problem:
        if settings.data != "drawn":
            raise
        invitation = "Drag on the square to paint points of two classes."
        return player.unfitted_message(dataset, str(problem) if len(dataset) else invitation)
    model = recorded(scatter, settings, status)
    return player.message(
        scatter, settings, model, notes=notes, can_draw=True, follows_last=is_challenged
    )


if is_challenged:
    with banner:
        show_challenge(status=status)
player.play(picture, alone_for=() if is_challenged or settings.data == "drawn" else BOOSTER_OPTIONS)
phone_controls()
