"""The dashboard's pages and start-up. Run it with `streamlit run app.py`."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from gbt.booster import warm_up
from gbt.data.errors import DataError
from gbt.ui.player import ROUTE as PLAYER_FILES
from gbt.ui.visitor import follow_link, publish_link
from gbt.ui.widgets import literal

PAGES = Path(__file__).parent / "pages"


def page(name: str, title: str, icon: str, default: bool = False) -> st.Page:
    return st.Page(PAGES / f"{name}.py", title=title, icon=f":material/{icon}:", default=default)


def main() -> None:
    st.set_page_config(layout="wide")
    current = st.navigation(
        {
            "Start here": [
                page("playground", "Playground", "play_circle", default=True),
                page("learn", "Learn", "school"),
            ],
            "Look closer": [
                page("stages", "Stages", "grid_view"),
                page("regression", "Regression", "show_chart"),
                page("tuning", "Tuning", "tune"),
            ],
            "Bring a table": [
                page("data", "Your data", "upload_file"),
                page("compare", "Compare", "leaderboard"),
            ],
        },
        position="top",
    )
    follow_link(current.url_path)
    try:
        current.run()
    except DataError as error:
        st.error(literal(error))
    publish_link()


def get_ready() -> None:
    warm_up()
    # Streamlit collects garbage after every run; this spares it all that was imported.
    gc.freeze()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    threading.Thread(target=get_ready, daemon=True).start()
    yield


app = st.App(main, routes=[PLAYER_FILES], lifespan=lifespan)
