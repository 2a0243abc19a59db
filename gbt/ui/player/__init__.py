"""The stage player. Python fits and sends rectangles; the browser adds them up and paints them."""

from gbt.ui.player.casting import cast
from gbt.ui.player.component import ROUTE
from gbt.ui.player.payload import model_part, run_part
from gbt.ui.player.showing import Overlay, play, show_unfitted

__all__ = ["ROUTE", "Overlay", "cast", "model_part", "play", "run_part", "show_unfitted"]
