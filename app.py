"""The dashboard's pages and start-up. Run it with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from gbt.ui.keeper.component import keep_work
from gbt.ui.keeper.notices import missing_data, show_losses, show_missing
from gbt.ui.keeper.routes import ROUTE as KEPT_WORK
from gbt.ui.lessons.redirect import STUDIES_TO_LESSONS
from gbt.ui.links import page_file
from gbt.ui.opening import LOGO
from gbt.ui.opening.scene import opens_the_scene
from gbt.ui.opening.welcome import wait_for_booster
from gbt.ui.player import ROUTE as PLAYER_FILES
from gbt.ui.player import keep_address
from gbt.ui.presenter import presenting
from gbt.ui.runtime.memory import check_room
from gbt.ui.runtime.questions import ROUTE as QUESTIONS
from gbt.ui.runtime.server import lifespan, stay_offline
from gbt.ui.runtime.uploads import files_wait_for_room
from gbt.ui.runtime.visitor import follow_link, publish_link
from gbt.ui.widgets import apply_style, refusals_shown

#: These show all that they can before they wait for a first start's compiler.
QUICK_PAGES = ("", "regression", "stages", "data")


def page(name: str, title: str, default: bool = False) -> st.Page:
    return st.Page(page_file(name), title=title, default=default)


def main() -> None:
    # Without an icon of its own, a tab would fetch the page's from an outside font service.
    st.set_page_config(layout="wide", page_icon="🌲")
    st.logo(LOGO, size="large")
    pages = [
        page("playground", "Playground", default=True),
        page("model", "Model"),
        page("learn", "Learn"),
        page("stages", "Stages"),
        page("regression", "Regression"),
        page("tuning", "Tuning"),
        page("data", "Your data"),
        page("compare", "Compare"),
    ]
    current = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{current.title} · gbt")
    apply_style()
    follow_link(current.url_path)
    keep_address()
    with refusals_shown():
        check_room(0)
        keep_work(is_needed=bool(missing_data(current.url_path)))
        if current.url_path not in QUICK_PAGES:
            wait_for_booster()
        if missing := missing_data(current.url_path):
            show_missing(missing)
        else:
            show_losses()
            with presenting(current.url_path):
                current.run()
    publish_link()


stay_offline()
app = st.App(
    main,
    routes=[PLAYER_FILES, KEPT_WORK, QUESTIONS],
    middleware=[Middleware(files_wait_for_room), Middleware(opens_the_scene), STUDIES_TO_LESSONS],
    lifespan=lifespan,
)
