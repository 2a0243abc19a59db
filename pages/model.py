"""Play through the stages of a model of a whole table: our booster, or one from a file."""

import streamlit as st

from gbt.ui.controls import booster_controls, phone_controls
from gbt.ui.model import choices, display, downloads, files
from gbt.ui.model.fits import current_exhibit
from gbt.ui.player.component import mount_table
from gbt.ui.player.fits import cleared_after
from gbt.ui.player.live import live
from gbt.ui.playground.challenges import CHALLENGE, show_challenge
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import chosen
from gbt.ui.widgets import literal

# Each part keeps its place from run to run, or the player would be built anew and flicker.
heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Model", anchor=False, width="content")
summary, status = heading.empty(), heading.empty()
actions = heading.container(width="content")
banner = st.container()

file = files.shown_file()
table = choices.shown_table() if file else None
with st.sidebar:
    choices.data_controls(has_split=not table)
    own_controls = st.container()
    files.upload_control()
files.settle_file()

with own_controls:
    if file and table:
        files.training_rows_control(file, table)
    else:
        booster_controls(can_reset=not chosen(CHALLENGE))  # A challenge has its own Restart.

with cleared_after(status):
    picture = live(display.message)
with banner:
    show_challenge(page="model")
display.offer_answers()
mount_table(picture, choices.take_constraints)
if not table:
    phone_controls()
exhibit = current_exhibit()
summary.caption(literal(remember(display.summary, exhibit)))
with actions:
    downloads.save_menu(exhibit)
