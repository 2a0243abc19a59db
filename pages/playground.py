"""Fit the booster to two columns, and play through its stages."""

import streamlit as st

from gbt.data.drawing import as_table
from gbt.data.errors import DataError
from gbt.data.files.export import safe_csv
from gbt.figures.curves import loss_name, loss_text
from gbt.ui import player
from gbt.ui.controls import booster_controls, current_data, current_settings, data_controls
from gbt.ui.links import learn_link
from gbt.ui.player.fits import fitted, recorded
from gbt.ui.playground.challenges import CHALLENGE, show_challenge
from gbt.ui.playground.rivals import show_rivals
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import chosen

# Each part keeps its place from run to run, or the player would be built anew and flicker.
heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Playground", anchor=False, width="content")
heading.caption("Press play, point at a tree or a leaf, or click a point.", width="content")
with heading:
    learn_link("New to boosting?")
status = heading.empty()

settings = current_settings()
with heading:
    dataset = current_data()
is_drawing = dataset.private and settings.data == "drawn"
is_challenged = bool(chosen(CHALLENGE))
banner = st.container()

with st.sidebar:
    data_controls()
    own_data = st.container()
    booster_controls(can_reset=not is_challenged)  # A challenge has its own Restart.

if is_drawing:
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

try:
    with own_data:
        split, scatter, notes = player.select(dataset, settings)
except DataError as problem:
    if not is_drawing:
        raise
    words = str(problem) if len(dataset) else "Drag on the square to paint points of two classes."
    player.show_unfitted(dataset, words)
else:
    if is_challenged:
        run = fitted(scatter, settings, status)
        with banner:
            show_challenge(run)
        model = remember(player.run_part, run)
    else:
        model = recorded(scatter, settings, status)
    player.play(scatter, settings, model, notes=notes, can_draw=True, follows_last=is_challenged)
    if split.dataset.features.shape[1] == 2:
        # The booster's figure stays out of their chart, which would be drawn anew at every refit.
        show_rivals(split, scatter.plane)
        losses = model["loss"]["test"]
        st.caption(
            f"On the same points, your booster's {loss_name(dataset)} ends at "
            f"{loss_text(losses[-1])}, and is lowest, {loss_text(losses.min())}, "
            f"at stage {losses.argmin():,}."
        )
