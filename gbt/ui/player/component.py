"""The player as a Streamlit component: how its files are served, and what it reports back."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from gbt.data.drawing import drawn
from gbt.ui.controls import DATA
from gbt.ui.player.animation import gif_piece
from gbt.ui.runtime.questions import offer
from gbt.ui.runtime.redraw import redraw_all
from gbt.ui.runtime.server import under_base
from gbt.ui.runtime.visitor import choose, visitor

KEY = "player"

_FILES = Path(__file__).parent / "static"
# The folder's name changes with its content, so a browser never runs a stale copy.
_digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(_FILES.rglob("*.*"))))
_FOLDER = f"player/{_digest.hexdigest()[:12]}"
_MODULES = [*sorted(file.name for file in _FILES.glob("*.js")), "saving/menu.js"]
_TABLE_MODULES = sorted(f"table/{file.name}" for file in _FILES.glob("table/*.js"))
ROUTE = Mount(under_base(_FOLDER), StaticFiles(directory=_FILES))


def _run_script(script: str, key: str, imports: Sequence[str] = (), **arguments: Any) -> None:
    """A component made of one of the player's files. Its `imports` are fetched all at once."""
    # Relative to the address first opened, like Streamlit's own files, so any proxy prefix works.
    loader = f"""
    export default async (component) => {{
      const opened = performance.getEntriesByType("navigation")[0]?.name ?? document.baseURI;
      for (const name of {list(imports)}) import(new URL(`{_FOLDER}/${{name}}`, opened));
      return (await import(new URL("{_FOLDER}/{script}", opened))).default(component);
    }};
    """
    name = script.rpartition("/")[0] or key  # Each name has one script.
    st.components.v2.component(name, js=loader, isolate_styles=key == KEY)(key=key, **arguments)


def keep_address() -> None:
    """On every page: it keeps the view in the address, and the history at one entry a step."""
    imports = ["address.js", "presenter.js", "questions.js", "view.js", "numbers.js"]
    _run_script("page.js", "address", imports, data=visitor().token, on_turned_change=lambda: None)


def mount(payload: bytes) -> None:
    callbacks = {"on_pin_change": _keep_pin, "on_drawing_change": _keep_drawing}
    st.session_state.run_on_screen = payload
    offer("frame", gif_piece)
    _run_script("main.js", KEY, _MODULES, data=payload, **callbacks)
    # In an element of its own, Streamlit sends it only to a browser that lacks it.
    _run_script("pin.js", "pin", data=visitor().work.pin)


def mount_table(payload: bytes, on_constraints: Callable[[], None]) -> None:
    offer("frame", gif_piece)
    _run_script(
        "table/main.js", KEY, _TABLE_MODULES, data=payload, on_constraints_change=on_constraints
    )


def news(name: str) -> Any:
    # The player's state is gone if the same run also leaves the page.
    return st.session_state.get(KEY, {}).get(name)


def _keep_pin() -> None:
    if (is_pinned := news("pin")) is not None:
        visitor().work.pin = st.session_state.run_on_screen if is_pinned else None
        redraw_all()


def _keep_drawing() -> None:
    if (points := news("drawing")) is not None:
        visitor().work.own_data["drawn"] = drawn(points)
        choose(DATA, "drawn")
        redraw_all()
