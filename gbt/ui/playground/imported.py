"""A model from a file on the Playground, where it has two numeric columns."""

import streamlit as st

from gbt.data.errors import DataError
from gbt.ui import controls, player
from gbt.ui.model import files
from gbt.ui.player.imported import fits_plane, plane_message
from gbt.ui.runtime.cache import remember


def play_imported() -> bool:
    """Fills the page and its sidebar, unless no file is shown or it does not suit the table."""
    files.settle_file()
    file, table = files.shown_file(), controls.current_table()
    if not (file and file.model and table and len(file.model.categories) == 2):
        return False
    try:
        if not fits_plane(exhibit := files.imported_exhibit(file, table)):
            return False
    except DataError:  # The Model page says why.
        return False
    with st.sidebar:
        controls.data_controls()
        files.training_rows_control(file, table)
        files.upload_control()
    player.play(lambda: remember(plane_message, exhibit))
    return True
