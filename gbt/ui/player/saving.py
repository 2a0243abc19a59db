"""What goes into a saved page: a player's message, with or without its rows."""

from typing import Any

import numpy as np

from gbt.data.phrases import counted, quoted
from gbt.ui.player.document import document
from gbt.ui.player.payload import Part

#: What only a server has a use for. A fingerprint would also confirm a guess at the table.
SERVED: Part = {
    "digest": "",
    "signs": {},
    "sliders": {},
    "layouts": None,
    "scene": {},
    "drawing": None,
}
NO_ROWS = (
    "This file contains no row and no id. It does hold the trees, with their thresholds and "
    "categories, the losses, and each column's {}."
)


def page_options(question: dict[str, Any]) -> tuple[bool, str]:
    """From the player's own button: whether to keep rows, and the view to open on."""
    return question.get("rows") is True, str(question.get("view", ""))


def plane_page(message: Part, has_rows: bool, view: str = "") -> str:
    """Of the player for one or two columns."""
    message = message | SERVED | {"canDraw": False, "portable": {"hasRows": has_rows}}
    n_dots, n_rows = len(message["dots"]["x"]), message["rows"]
    some = "all" if n_dots == n_rows else f"{n_dots:,} of the"
    about = (
        f"This file contains {some} {counted(n_rows, 'row')}, as points: "
        "the values on the axes and the target, but no id."
    )
    if not has_rows:
        message, about = _without_dots(message), NO_ROWS.format("lowest and highest value")
    title = title_of(message["name"], message)
    return document(message, {}, view, title, f"{about} Made with gbt.")


def _without_dots(message: Part) -> Part:
    def bare(model: Part) -> Part:
        return model | {"sides": [side | {"dots": side["dots"][:0]} for side in model["sides"]]}

    # The colours keep their scale, which the player would take from the dots.
    target = message["dots"]["target"]
    return message | {
        "targetRange": np.quantile(target, [0.01, 0.99]) if message["isRegression"] else None,
        "dots": {name: values[:0] for name, values in message["dots"].items()},
        "model": bare(message["model"]),
        "overlays": [each | {"model": bare(each["model"])} for each in message["overlays"]],
    }


def title_of(name: str, message: Part) -> str:
    return f"{name}: predicting {quoted(message['targetName'])}, tree by tree"
