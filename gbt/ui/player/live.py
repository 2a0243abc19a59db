"""Pictures that follow a slider while it is held, and the brush while it paints.

A page hands `live` the function that makes its message from the visitor's choices. While a control
is held, static/live.js asks for that message as if the control had been let go there. Nothing is
chosen until it is, and then the page runs as usual.
"""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from copy import copy
from typing import Any

from gbt.data.dataset import Dataset
from gbt.data.drawing import drawn
from gbt.data.errors import DataError
from gbt.ui.controls import DATA, SETTINGS_OPTIONS
from gbt.ui.options import Number
from gbt.ui.player.payload import Part, pack
from gbt.ui.runtime.memory import check_room
from gbt.ui.runtime.questions import HELD, Question, note_page_run, offer
from gbt.ui.runtime.visitor import Visitor, acting_as, choose, chosen, visitor
from gbt.ui.runtime.work import Shelf

#: Of a message, on its way through Streamlit.
COPIES = 8
_SHARED_SLIDERS = [option for option in SETTINGS_OPTIONS if isinstance(option, Number)]


def live(make: Callable[[], Part], *own_sliders: Number[Any]) -> bytes:
    """The message of `make`, packed. It follows the shared settings' sliders and `own_sliders`.

    `make` reads the choices itself, and may use `remember` but not `st`.
    """
    sliders = [*_SHARED_SLIDERS, *own_sliders]

    def answer(question: Question) -> bytes:
        with acting_as(trier := _trying(question, sliders)):
            message = _signed(make(), sliders)
        # What `make` has offered is about this trial, and must not take the place of the page's.
        for name, tried in trier.answers.items():
            offer(f"{name}-tried", tried)
        has, signs = _mapping(question, "has"), message["signs"]
        known = {name for name, sign in signs.items() if has.get(name) == sign}
        return pack({name: part for name, part in message.items() if name not in known})

    offer(HELD, answer)
    picture = pack(_signed(make(), sliders))
    check_room(COPIES * len(picture))
    note_page_run()
    return picture


def as_held(question: Question) -> AbstractContextManager[None]:
    """For a question about the run on screen, which names that run's `sliders`."""
    return acting_as(_trying(question, _SHARED_SLIDERS))


def _signed(message: Part, sliders: Sequence[Number[Any]]) -> Part:
    """With what its sliders say, and a digest of each part, by which none is sent twice."""
    message = message | {"sliders": {each.name: each.text(chosen(each)) for each in sliders}}
    signs = {
        name: hashlib.sha256(pack({"": part})).hexdigest()[:16] for name, part in message.items()
    }
    return message | {"signs": signs}


def _trying(question: Question, sliders: Sequence[Number[Any]]) -> Visitor:
    """A copy of the visitor, who has let go of the controls where they are held."""
    trier, held = copy(visitor()), _mapping(question, "sliders")
    trier.choices, trier.answers, trier.is_trying = dict(trier.choices), {}, True
    with acting_as(trier):
        for slider in sliders:
            text = str(held.get(slider.name, shown := slider.text(chosen(slider))))
            # A link may give more digits than a slider shows.
            if text != shown:
                choose(slider, slider.parse(text.replace(",", "")))
        if (points := question.get("drawing")) is not None:
            # No stroke comes twice, so what is made of it gets a cache that ends with the answer.
            work = trier.work = copy(trier.work)
            work.own_data, work.shelf = work.own_data | {"drawn": _drawing(points)}, Shelf()
            choose(DATA, "drawn")
    return trier


def _drawing(points: Any) -> Dataset:
    try:
        return drawn(points)
    except (TypeError, ValueError) as error:
        raise DataError(f"This is no drawing: {error}") from None


def _mapping(question: Question, name: str) -> dict[str, Any]:
    return part if isinstance(part := question.get(name), dict) else {}
