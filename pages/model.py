"""Fit the booster to every column of a table, and play through its stages."""

import streamlit as st

from gbt.ui.controls import booster_controls, phone_controls
from gbt.ui.model import choices, display
from gbt.ui.model.fits import current_exhibit
from gbt.ui.player.component import mount_table
from gbt.ui.player.fits import cleared_after
from gbt.ui.player.live import live
from gbt.ui.runtime.cache import remember
from gbt.ui.widgets import literal

# Each part keeps its place from run to run, or the player would be built anew and flicker.
heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Model", anchor=False, width="content")
summary, status = heading.empty(), heading.empty()

with st.sidebar:
    choices.data_controls()
    booster_controls()

with cleared_after(status):
    picture = live(display.message)
display.offer_answers()
mount_table(picture, choices.take_constraints)
phone_controls()
summary.caption(literal(remember(display.summary, current_exhibit())))
