"""Links between pages that keep the visitor's session, and with it their own data."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from gbt.experiments.settings import Settings
from gbt.launcher import APP_FOLDER
from gbt.ui.runtime.visitor import visitor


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
