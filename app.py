"""The dashboard's pages and start-up. Run it with `streamlit run app.py`."""

import streamlit as st

from gbt.data.errors import DataError
from gbt.ui.keeper.component import keep_work
from gbt.ui.keeper.notices import missing_data, show_losses, show_missing
from gbt.ui.keeper.routes import ROUTE as KEPT_WORK
from gbt.ui.links import page_file
from gbt.ui.player import ROUTE as PLAYER_FILES
from gbt.ui.player import keep_address
from gbt.ui.runtime.questions import ROUTE as QUESTIONS
from gbt.ui.runtime.server import lifespan, stay_offline, wait_for_compiler
from gbt.ui.runtime.visitor import follow_link, publish_link
from gbt.ui.widgets import apply_style, literal


def page(name: str, title: str, icon: str, default: bool = False) -> st.Page:
    return st.Page(page_file(name), title=title, icon=f":material/{icon}:", default=default)


def main() -> None:
    # Without an icon of its own, a tab would fetch the page's from an outside font service.
    st.set_page_config(layout="wide", page_icon="🌲")
    menus = {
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
            page("model", "Model", "account_tree"),
            page("compare", "Compare", "leaderboard"),
        ],
    }
    current = st.navigation(menus, position="top")
    apply_style(current_menu=[current in pages for pages in menus.values()].index(True))
    follow_link(current.url_path)
    keep_address()
    keep_work(is_needed=bool(missing_data(current.url_path)))
    wait_for_compiler()
    try:
        if missing := missing_data(current.url_path):
            show_missing(missing)
        else:
            show_losses()
            current.run()
    except DataError as error:
        st.error(literal(error))
    publish_link()


stay_offline()
app = st.App(main, routes=[PLAYER_FILES, KEPT_WORK, QUESTIONS], lifespan=lifespan)
