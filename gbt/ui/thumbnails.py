"""A choice of data, shown as a small picture of each alternative."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from gbt.ui.options import Choice
from gbt.ui.runtime.visitor import chosen
from gbt.ui.widgets import control


def _escaped(svg: str) -> str:
    return svg.replace("#", "%23").replace("<", "%3C").replace(">", "%3E")


def thumbnails(option: Choice, sketches: Mapping[str, str]) -> None:
    """`sketches` has an SVG for each alternative that is to be a button."""
    titles = {name: option.titles[name] for name in sketches}
    label = (
        f"{option.label}: {titles[name]}" if (name := chosen(option)) in titles else option.label
    )
    control(replace(option, label=label), among=titles, buttons=True, place="thumbnails")
    rules = "".join(
        f".st-key-thumbnails_option_{option.name} [role=radio]:nth-of-type({place})"
        f'{{--sketch:url("data:image/svg+xml,{_escaped(sketch)}")}}'
        for place, sketch in enumerate(sketches.values(), start=1)
    )
    st.html(f"<style>{rules}</style>")
