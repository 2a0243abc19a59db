"""Links between pages that keep the visitor's session, and with it their own data."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from gbt.experiments.settings import Settings
from gbt.launcher import APP_FOLDER
from gbt.ui.controls import is_table
from gbt.ui.options import Switch
from gbt.ui.runtime.visitor import visitor

FLAT = Switch("flat", "Flat", "The Model page shows two-column data, not its own example.", False)


def page_file(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def playground_link(label: str, choices: Mapping[str, object], keep_choices: bool = False) -> None:
    """`choices` are changes to the defaults or, with `keep_choices`, to the visitor's own."""
    kept = dict(visitor().choices) if keep_choices else {}
    kept.pop("challenge", None)
    st.page_link(
        page_file("playground"),
        label=f":primary[**{label}**]",
        icon=":material/play_circle:",
        query_params=kept | {name: str(value) for name, value in choices.items()},
    )


def _model_query(settings: Settings, row: int | None) -> dict[str, str]:
    view = {"stage": str(settings.trees)}
    view |= {} if row is None else {"panel": "row", "row": str(row)}
    as_it_is = {} if is_table(settings.data) else {FLAT.name: "true"}
    return as_link(settings) | as_it_is | view


def model_link(label: str, settings: Settings, row: int | None = None) -> None:
    """Opens this very model at its last stage. `row` is a position in the data set."""
    st.page_link(
        page_file("model"),
        label=f":primary[**{label}**]",
        icon=":material/account_tree:",
        query_params=_model_query(settings, row),
    )


def open_model(settings: Settings, row: int | None = None) -> None:
    """Goes where `model_link` leads."""
    st.switch_page(page_file("model"), query_params=_model_query(settings, row))


def learn_link(label: str) -> None:
    st.page_link(page_file("learn"), label=f":primary[**{label}**]", icon=":material/school:")


def parabola_link(label: str) -> None:
    st.page_link(
        page_file("regression"),
        label=f":primary[**{label}**]",
        icon=":material/play_circle:",
        query_params={"rate": "1", "depth": "2", "trees": "3", "stage": "1"},
    )


def as_link(settings: Settings) -> dict[str, str]:
    """What differs from the defaults. It always names the data: an empty link resets nothing."""
    changed = asdict(settings).items() - asdict(Settings()).items()
    return {"data": settings.data, **{name: str(value) for name, value in sorted(changed)}}
