"""The player without the dashboard, for a model and rows that a program has at hand."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbt.ui.notebook.showing import Showing


def show(model: Any, X: Any, y: Any, *, held_out: Any = None, height: int = 640) -> Showing:
    """Play through a fitted model's trees in a notebook, or `.save("page.html")` anywhere.

    `model` is anything that `load_model` takes. `held_out` says which of these rows it was not
    trained on: True for all, False for none, a boolean for each row, or None if that is not known.
    `height` is in pixels.
    """
    from gbt.ui.notebook.showing import Showing  # It brings the whole interface with it.

    return Showing(model, X, y, held_out, height)
