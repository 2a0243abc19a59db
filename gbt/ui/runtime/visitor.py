"""What one visitor has chosen and brought. It follows them across pages and shows in the link.

The choices belong to the server, which takes them from the address only when the visitor arrives
by one. The player's view belongs to the address alone: see player/static/address.js.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbt.ui.options import Option
from gbt.ui.runtime.work import WORKS, Work

#: The browser checks these values itself, in player/static/view.js.
VIEW_NAMES = (
    *("stage", "view", "show", "sized", "mistakes", "boundary", "tree_of", "zoom", "point"),
    *("panel", "row", "pair", "truth"),
    *("layout", "rivals", "opened", "forest_depth", "ada_depth", "svm_c", "svm_gamma"),
    *("growth", "split"),
)
#: The presenter view is no setting, so it outlasts a preset or a link that does not name it.
PRESENT = "present"


@dataclass
class Visitor:
    #: Every choice that differs from its default, as the link spells it.
    choices: dict[str, str] = field(default_factory=dict)
    work: Work = field(default_factory=Work)
    #: What the tab has said of its earlier work, and the secret of any that it is to forget.
    tab_report: str | None = None
    forgets: str | None = None
    page: str | None = None
    is_first_run: bool = True
    #: The options on which nothing in view depends but the picture.
    picture_only: set[str] = field(default_factory=set)
    #: Of a copy that is made to show where a held control leads.
    is_trying: bool = False
    #: Parts of the view to set at the next write of the address. An empty text is the default.
    next_view: dict[str, str] = field(default_factory=dict)
    #: What the page in view can be asked, and the name under which its browser asks.
    answers: dict[str, Callable[..., bytes]] = field(default_factory=dict)
    token: str = field(default_factory=secrets.token_hex, repr=False)

    def __post_init__(self) -> None:
        VISITORS[self.token] = self


#: By token, for as long as their sessions last.
VISITORS: WeakValueDictionary[str, Visitor] = WeakValueDictionary()
_asker: ContextVar[Visitor | None] = ContextVar("asker", default=None)


@contextmanager
def acting_as(asker: Visitor) -> Iterator[None]:
    """For work outside a run of the page, where Streamlit knows of no visitor."""
    before = _asker.set(asker)
    try:
        yield
    finally:
        _asker.reset(before)


def is_answering() -> bool:
    """Whether this is such work, in which nothing can be put on the page."""
    return _asker.get() is not None


def visitor() -> Visitor:
    if asker := _asker.get():
        return asker
    try:
        return st.session_state["visitor"]
    except KeyError:  # A new one is made only when needed: this is called for every choice.
        return st.session_state.setdefault("visitor", Visitor())


def forget_work() -> None:
    state = visitor()
    WORKS.pop(state.work.secret, None)
    state.work, state.forgets, state.answers = Work(), state.work.secret, {}


def _choices_for[Value](option: Option[Value]) -> dict[str, str]:
    return visitor().work.private_choices if option.is_private else visitor().choices


def chosen[Value](option: Option[Value]) -> Value:
    return option.parse(_choices_for(option).get(option.name, ""))


def choose[Value](option: Option[Value], value: Value) -> None:
    choices = _choices_for(option)
    if value == option.default:
        choices.pop(option.name, None)
    else:
        choices[option.name] = str(value)


def replace_choices(link: Mapping[str, str]) -> None:
    """Follow a link without leaving the page: what it does not name goes back to its default."""
    kept = {name: text for name, text in visitor().choices.items() if name == PRESENT}
    visitor().choices = kept | _without_view(link)
    visitor().next_view = {name: link.get(name, "") for name in VIEW_NAMES}


def follow_link(page: str) -> None:
    """Take the choices from the address if the visitor has just arrived by it."""
    state, address = visitor(), st.query_params.to_dict()
    if state.page is None or _came_by_history():
        state.choices, state.next_view = _without_view(address), {}
    elif page != state.page and address:  # By a link. The menu brings an empty address.
        replace_choices(address)
    if page != state.page:
        state.answers = {}
    state.page, state.is_first_run, state.picture_only = page, state.page is None, set()
    publish_link()


def publish_link() -> None:
    state = visitor()
    if state.next_view or _without_view(st.query_params.to_dict()) != state.choices:
        st.query_params.from_dict(state.choices | state.next_view)
        state.next_view = {}


def _without_view(link: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in link.items() if name not in VIEW_NAMES}


def _came_by_history() -> bool:
    """By Back or Forward, which nothing public in Streamlit tells from the menu."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation
