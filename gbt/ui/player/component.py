"""The player as a Streamlit component: how its files are served, and what it reports back."""

import hashlib
from pathlib import Path

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from gbt.data.drawing import drawn
from gbt.ui.controls import DATA
from gbt.ui.runtime.visitor import choose, visitor

#: What the browser keeps in the link. It checks these values itself, in static/view.js.
VIEW_NAMES = ("stage", "view", "show", "sized", "mistakes", "boundary", "tree_of", "zoom", "point")
KEY = "player"

_FILES = Path(__file__).parent / "static"
# The folder's name changes with its content, so a browser never runs a stale copy.
_digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(_FILES.iterdir())))
_FOLDER = f"player/{_digest.hexdigest()[:12]}"
_MODULES = sorted(file.name for file in _FILES.glob("*.js"))
_base = st.get_option("server.baseUrlPath").strip("/")
ROUTE = Mount(f"/{_base}/{_FOLDER}" if _base else f"/{_FOLDER}", StaticFiles(directory=_FILES))

# Relative to the address first opened, like Streamlit's own files, so any proxy prefix works.
_LOADER = f"""
export default async (component) => {{
  const opened = performance.getEntriesByType("navigation")[0]?.name ?? document.baseURI;
  // All at once, or each file would be found only when the one that imports it had arrived.
  for (const name of {_MODULES}) import(new URL(`{_FOLDER}/${{name}}`, opened));
  return (await import(new URL("{_FOLDER}/main.js", opened))).default(component);
}};
"""


def mount(payload: bytes) -> None:
    component = st.components.v2.component("stage_player", js=_LOADER)
    component(key=KEY, data=payload, on_view_change=_keep_view, on_drawing_change=_keep_drawing)


def _keep_view() -> None:
    view, choices = st.session_state[KEY].view or {}, visitor().choices
    for name in view.keys() & VIEW_NAMES:
        if view[name] is None:
            choices.pop(name, None)
        else:
            choices[name] = str(view[name])[:40]


def _keep_drawing() -> None:
    points = st.session_state[KEY].drawing
    if points is not None:
        visitor().work.own_data["drawn"] = drawn(points)
        choose(DATA, "drawn")
