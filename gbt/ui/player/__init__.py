"""The stage player. Python fits and sends rectangles; the browser adds them up and paints them."""

from gbt.ui.player.component import ROUTE, keep_address
from gbt.ui.player.display import Overlay, play, show_unfitted
from gbt.ui.player.payload import model_part, run_part
from gbt.ui.player.selection import select

__all__ = [
    "ROUTE",
    "Overlay",
    "keep_address",
    "model_part",
    "play",
    "run_part",
    "select",
    "show_unfitted",
]
