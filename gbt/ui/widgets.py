"""Streamlit's widgets and messages, tied to options and safe for users' text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gbt.data.errors import DataError
from gbt.ui.options import Choice, Number, Option
from gbt.ui.runtime.redraw import redraw_for
from gbt.ui.runtime.visitor import PRESENT, choose, chosen, visitor

ZOOM_TOOLS = ["zoom2d", "pan2d", "resetScale2d"]
#: In the session's state, for the presenter view: the controls of this run, by their names.
DRAWN = "drawn_controls"
_STYLE = (Path(__file__).parent / "style.css").read_text()


def apply_style() -> None:
    st.html(f"<style>{_STYLE}</style>")


def control[Value](
    option: Option[Value],
    *,
    buttons: bool = False,
    among: Mapping[str, str] | None = None,
    place: str = "",
    **extra: Any,
) -> Value:
    """Show the widget for `option`. With `buttons`, a choice is a row instead of a menu.

    An option's second widget on a page needs a `place`. One that offers only the titles `among`
    is blank while something else is chosen.
    """
    key, value = f"{place}_option_{option.name}".lstrip("_"), chosen(option)
    due = value if among is None or value in among else None
    if PRESENT in visitor().choices:
        _note_drawn(option, among)
    # A tab that was open before this session began may bring a move that the link lacks.
    if st.session_state.get(key) != due and not visitor().is_first_run:
        st.session_state[key] = due

    def follow() -> None:
        if st.session_state[key] is not None:
            choose(option, st.session_state[key])
            redraw_for(option)

    common = {"key": key, "help": option.help, "on_change": follow, **extra}
    shown: Any
    if isinstance(option, Number):
        stops: list[Any] = list(option.stops)
        if value not in stops:  # A link's value takes the place of a stop that reads the same.
            stops = sorted({option.text(x): x for x in (*stops, value)}.values())
        shown = st.select_slider(option.label, stops, value, option.text, **common)
    elif isinstance(option, Choice):
        titles = option.titles if among is None else among
        names: list[Any] = list(titles)
        common["format_func"] = titles.get
        if buttons:
            shown = st.segmented_control(option.label, names, default=due, required=True, **common)
        else:
            index = None if due is None else names.index(due)
            shown = st.selectbox(option.label, names, index, **common)
    else:
        shown = st.toggle(option.label, bool(value), **common)
    if shown not in (due, None) and visitor().is_first_run:
        choose(option, shown)
        st.rerun()
    return value


def _note_drawn(option: Option[Any], among: Mapping[str, str] | None) -> None:
    """Thumbnails and a menu of tables are parts of one choice, whose label may name its value."""
    drawn = st.session_state.setdefault(DRAWN, {})
    first, offered = drawn.get(option.name, (option, among))
    whole = {**offered, **among} if offered and among is not None else None
    drawn[option.name] = replace(first, label=first.label.partition(":")[0]), whole


def own_name(label: str, purpose: str, names: Sequence[str], default: str, owner: str) -> Choice:
    """One of a table's own names, which is kept with the tab's work for `owner`, and in no link."""
    titles = {name: name for name in names}
    return Choice(f"{label}_{owner}", label, purpose, default, titles, is_private=True)


def pick(
    label: str, purpose: str, names: Sequence[str], default: str, owner: str, **extra: Any
) -> str:
    return control(own_name(label, purpose, names, default, owner), **extra)


def menu(
    name: str,
    label: str,
    purpose: str,
    titles: Mapping[Any, str],
    value: Any,
    change: Callable[[Any], None],
) -> None:
    """A menu of the visitor's own words, which stay out of links. It shows `value`."""
    key = f"table_{name}"
    st.session_state[key] = value
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        help=purpose,
        on_change=lambda: change(st.session_state[key]),
    )


def literal(text: object) -> str:
    """Users' text for anything that renders Markdown: labels, captions, alerts and metrics."""
    # The word joiner stops what escaping does not: bare links, emoji codes and arrows.
    apart = re.sub(r"([:@]|ww(?=w\.)|-(?=[->])|[<>](?=[-=]))", "\\1\u2060", str(text), flags=re.I)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(apart.split()))


@contextmanager
def refusals_shown() -> Iterator[None]:
    try:
        yield
    except DataError as error:
        st.error(literal(error))


def show_rows(
    rows: pd.DataFrame, height: int = 320, columns: Mapping[str, Any] | None = None
) -> None:
    """Rows of a visitor's table, with blanks left blank and no midnight added to a date."""
    dates, whole = rows.select_dtypes("datetime"), rows.select_dtypes("integer")
    days = {
        n: st.column_config.DateColumn() for n, x in dates.items() if x.dt.normalize().equals(x)
    }
    # A browser's numbers would round a long id.
    rows = rows.astype({name: "str" for name, x in whole.items() if (x.abs() >= 2**53).any()})
    config = days | dict(columns or {})
    st.dataframe(rows, hide_index=True, height=height, placeholder="", column_config=config)


def chart(figure: go.Figure, caption: str, key: str, **extra: Any) -> Any:
    """A figure, with the one plain sentence that says what to see in it."""
    tools = ["toImage"] if figure.layout.dragmode is False else ["toImage", *ZOOM_TOOLS]
    config = {"displaylogo": False, "showSendToCloud": False, "modeBarButtons": [tools]}
    event = st.plotly_chart(figure, key=key, config=config, alt=caption, **extra)
    st.caption(literal(caption))
    return event
