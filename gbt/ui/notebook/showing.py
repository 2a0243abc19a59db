"""The player in a notebook. It has a frame of its own, and the kernel answers its questions."""

import os
import warnings
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from gbt.data.errors import DataError
from gbt.ensembles.exchange import load_model
from gbt.experiments.model.given import exhibit_of
from gbt.ui.model.answers import ANSWERS
from gbt.ui.model.parts import message_of
from gbt.ui.model.saving import table_page
from gbt.ui.player.document import STATIC, document
from gbt.ui.player.imported import fits_plane, plane_message
from gbt.ui.player.payload import pack
from gbt.ui.player.saving import page_options, plane_page

SANDBOX = "allow-scripts allow-forms allow-downloads"
NO_WIDGET = (
    "Without anywidget this shows a saved page, in which no row can be changed. "
    'In your clone of gbt, run: pip install ".[notebook]"'
)


class Showing:
    """What `gbt.show` returns. A notebook displays it when it ends a cell."""

    def __init__(self, model: Any, X: Any, y: Any, held_out: Any, height: int) -> None:
        if not isinstance(height, int) or height < 200:
            raise ValueError(f"height must be a whole number of pixels from 200, not {height!r}.")
        self._kept: dict[Callable[..., Any], Any] = {}
        self._height, self._exhibit = height, exhibit_of(load_model(model), X, y, held_out)
        self._is_plane = fits_plane(self._exhibit)
        self._message = (
            plane_message(self._exhibit)
            if self._is_plane
            else message_of(self._exhibit, self._keep)
        )

    def save(self, path: str | os.PathLike[str], *, rows: bool = True) -> None:
        """Write one HTML file that plays offline. With `rows=False` it holds none of the rows."""
        Path(path).write_text(self._page(bool(rows)), "utf-8")

    def _page(self, has_rows: bool, view: str = "") -> str:
        if self._is_plane:
            return plane_page(self._message, has_rows, view)
        return table_page(self._message, self._exhibit, self._keep, has_rows, view)

    def _keep(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """There is only one exhibit, so a function has only one result."""
        if function not in self._kept:
            self._kept[function] = function(*arguments)
        return self._kept[function]

    def _answer(self, name: str, question: dict[str, Any]) -> bytes:
        if name == "page":
            return self._page(*page_options(question)).encode()
        return pack(ANSWERS[name](self._exhibit, question, self._keep))

    def _reply(self, widget: Any, asked: dict[str, Any], _: object) -> None:
        reply, buffers = {"id": asked["id"]}, []
        try:
            buffers.append(self._answer(asked["name"], asked["question"]))
        except DataError as refusal:
            reply["refusal"] = str(refusal)
        finally:  # The player asks nothing more until it has a reply.
            widget.send(reply, buffers)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        try:
            import anywidget
            from traitlets import Dict
        except ModuleNotFoundError:
            warnings.warn(NO_WIDGET, stacklevel=2)
            size = f"width:100%;height:{self._height}px;border:0"
            page = escape(self._page(has_rows=True))
            frame = f'<iframe sandbox="{SANDBOX}" style="{size}" srcdoc="{page}"></iframe>'
            return {"text/html": frame}

        class Player(anywidget.AnyWidget):
            _esm = (STATIC / "portable/widget.js").read_text("utf-8")
            frame = Dict().tag(sync=True)

        page = document(self._message | {"portable": {"hasRows": True, "canAsk": True}}, {})
        widget = Player(frame={"page": page, "height": self._height, "sandbox": SANDBOX})
        widget.on_msg(self._reply)
        bundle, metadata = widget._repr_mimebundle_(**options) or ({}, {})
        return bundle | {"text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return '<gbt player: display it in a notebook, or call .save("page.html")>'
