"""The one way to take a model away from a page. Each file is built when its button is pressed."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import PurePath
from typing import NamedTuple

import streamlit as st

from gbt.data.cells.numbers import PERCENT
from gbt.data.phrases import listed
from gbt.data.schema import Column, Schema
from gbt.ensembles.exchange import TreeModel, model_bytes
from gbt.ensembles.exchange.archive import Part
from gbt.ensembles.exchange.extra import optional
from gbt.projects.project import Project, TableFile
from gbt.ui.data.upload import Upload
from gbt.ui.runtime.turns import Need, heavy
from gbt.ui.widgets import literal

#: In pixels. A menu would otherwise follow the length of its words.
MENU_WIDTH = 300


class Saved(NamedTuple):
    """What a project holds besides its table."""

    link: dict[str, str]
    threshold: float | None = None
    #: Builds the results, if the page has any.
    results: Callable[[], Mapping[str, Part]] | None = None


def save_buttons(model: Callable[[], TreeModel], table: Upload | None, saved: Saved) -> None:
    """Generated data needs no project: its link holds everything."""
    stem = PurePath(table.draft.file_name).stem if table else "model"
    if table:
        place = st.container()
        label = "With the table and results" if saved.results else "With the table"
        purpose = "So that it opens with nothing else, on the very same pages."
        has_table = st.checkbox(label, key="saves_table", help=purpose)
        holds = "every row" if has_table else "the columns' names and categories, but no row"
        words = f"Opens on Your data, and scores files with `gbt predict`. It holds {holds}."
        with place:
            in_turn = heavy(Need.of_cells(table.prepared.dataset.n_cells))
            build = in_turn(partial(_project, model, table, saved, has_table))
            _button("Project", f"{stem}.gbt", build, words)
    lack = _lack_of_onnx()
    words = lack or "For onnxruntime, in any language."
    _button("ONNX", f"{stem}.onnx", lambda: model_bytes(model(), ".onnx"), words, bool(lack))
    words = "For LightGBM, shap, dtreeviz and treelite."
    _button("LightGBM text", f"{stem}.txt", lambda: model_bytes(model(), ".txt"), words)
    if needs := _needs(table.prepared.schema) if table else "":
        st.caption(
            literal(f"ONNX and LightGBM do not read cells as gbt does. {needs}"), width=MENU_WIDTH
        )


def _needs(schema: Schema) -> str:
    """Whatever another program would take as it is written, and so predict wrongly from."""
    forms: dict[str, Callable[[Column], object]] = {
        "as a time in years, and any parts as columns of their own": lambda c: c.type == "date",
        "as fractions: 0.5 for 50%": lambda c: c.unit == PERCENT,
        "with gaps in place of the missing-value codes": lambda c: c.missing,
    }
    found = {
        form: [n for n in schema.used if applies(schema[n])] for form, applies in forms.items()
    }
    return " ".join(f"Give {listed(names)} {form}." for form, names in found.items() if names)


def _button(
    label: str, name: str, build: Callable[[], bytes], words: str, is_off: bool = False
) -> None:
    with st.container(gap="xxsmall", width=MENU_WIDTH):
        icon = ":material/download:"
        st.download_button(label, build, name, on_click="ignore", icon=icon, disabled=is_off)
        st.caption(words)


def _lack_of_onnx() -> str:
    """Importing it is slow, so that waits for the button."""
    try:
        find_spec("onnx") or optional("onnx", "Writing ONNX")
    except ImportError as absent:
        return literal(str(absent))
    return ""


def _project(model: Callable[[], TreeModel], table: Upload, saved: Saved, has_table: bool) -> bytes:
    draft = table.draft
    file = TableFile(draft.file_name + ".csv" * draft.is_bundled, draft.content)
    return Project.of(
        table.prepared,
        draft.said,
        model(),
        settings=saved.link,
        threshold=saved.threshold,
        table=file if has_table else None,
        parts=saved.results() if has_table and saved.results else {},
    ).to_bytes()
