"""What one visitor has chosen and brought. It follows them across pages and shows in the link."""

from dataclasses import dataclass, field

import streamlit as st

from gbt.ui.options import Option, Value
from gbt.ui.runtime.work import WORKS, Work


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
    published: dict[str, str] = field(default_factory=dict)


def visitor() -> Visitor:
    return st.session_state.setdefault("visitor", Visitor())


def forget_work() -> None:
    state = visitor()
    WORKS.pop(state.work.secret, None)
    state.work, state.forgets = Work(), state.work.secret


def _choices_for(option: Option[Value]) -> dict[str, str]:
    return visitor().work.private_choices if option.is_private else visitor().choices


def chosen(option: Option[Value]) -> Value:
    return option.parse(_choices_for(option).get(option.name, ""))


def choose(option: Option[Value], value: Value) -> None:
    choices = _choices_for(option)
    if value == option.default:
        choices.pop(option.name, None)
    else:
        choices[option.name] = str(value)


def follow_link(page: str) -> None:
    """Take the choices from the address if the visitor has just arrived by it."""
    state, address = visitor(), st.query_params.to_dict()
    # The menu empties the address, and a control's new value is newer than the address.
    came_by_menu = page != state.page and not address
    used_a_control = state.choices != state.published
    if address != state.published and not came_by_menu and not used_a_control:
        state.choices = address
    state.page, state.is_first_run = page, state.page is None
    publish_link()


def publish_link() -> None:
    state = visitor()
    if st.query_params.to_dict() != state.choices:
        st.query_params.from_dict(state.choices)
    state.published = dict(state.choices)
