"""The stage player. Python fits and sends rectangles; the browser adds them up and paints them."""

from gbt.ui.player.component import ROUTE, keep_address
from gbt.ui.player.display import Overlay, message, play, unfitted_message
from gbt.ui.player.payload import model_part, run_part
from gbt.ui.player.selection import column_controls, select, selected

__all__ = [
    "ROUTE",
    "Overlay",
    "column_controls",
    "keep_address",
    "message",
    "model_part",
    "play",
    "run_part",
    "select",
    "selected",
    "unfitted_message",
]
