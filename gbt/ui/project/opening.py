"""On Your data: making an opened project's settings and model the visitor's, and saying so."""

from dataclasses import replace

import numpy as np
import streamlit as st

from gbt.data.errors import DataError
from gbt.data.phrases import joined, listed, quoted
from gbt.data.schema import Schema
from gbt.ensembles.exchange import TreeModel
from gbt.ui.data.upload import Draft, Upload, propose
from gbt.ui.model.files import IMPORTED, ModelFile
from gbt.ui.model.fits import current_exhibit
from gbt.ui.player.fits import cleared_after
from gbt.ui.project.choices import follow_saved_link
from gbt.ui.runtime.visitor import choose, publish_link, visitor
from gbt.ui.runtime.work import Shelf
from gbt.ui.widgets import literal

ICON = ":material/folder_open:"


def take_up(upload: Upload) -> None:
    """Once for each project, as soon as it has a table."""
    file, dataset, work = upload.draft.project, upload.prepared.dataset, visitor().work
    if file is None or file.is_taken_up:
        return
    # Results of earlier work on the very same table would be taken for the saved ones.
    for job in list(work.jobs.values()):
        if isinstance(job.key, tuple) and dataset.digest in job.key:
            job.forget()
    work.shelf = Shelf()
    follow_saved_link(file.project.settings, dataset)
    with st.spinner("Opening the project…"), cleared_after(st.empty()):
        if (model := file.project.model) and not _settings_give(model):
            work.model_file = ModelFile(file.name, file.content, model)
            choose(IMPORTED, True)
    publish_link()  # At once, or an early reload would lose the settings.
    file.is_taken_up = True


def _settings_give(saved: TreeModel) -> bool:
    """If so, the Model page can refit as usual, and knows which rows were held out."""
    choose(IMPORTED, False)
    if saved.source.library != "gbt":
        return False
    try:
        exhibit = current_exhibit()
        matrix, ours = exhibit.matrix, exhibit.run.ensemble
        scores = saved.ensemble.scores(saved.numbers(matrix.split.test.features))
    except DataError:
        return False
    is_alike = (saved.n_stages, saved.ensemble.n_scores) == (ours.n_stages, ours.n_scores)
    return is_alike and np.allclose(scores, ours.scores(matrix.held_out.X), rtol=1e-9, atol=1e-9)


def say_what_was_opened(draft: Draft, upload: Upload | None) -> None:
    if (file := draft.project) is None:
        return
    project, name = file.project, quoted(file.name)
    if draft.is_waiting:
        columns = listed([str(project.schema.target), *project.schema.used])
        words = (
            f"{name} was saved without its table. Bring one with the columns {columns}: it will "
            "be read in the same way, and get the project's settings and model."
        )
        st.info(literal(words), icon=ICON)
    elif upload and upload.draft is draft:
        results = file.results(upload.prepared.dataset)
        parts = ["table"] * bool(project.table) + ["corrections", "settings"]
        parts += ["model"] * bool(project.model)
        words = f"From {name}: the {joined(parts)}."
        if isinstance(results, str):
            words += f" {results} Compare will work them out again."
        elif results:
            words += " Compare has its results too."
        st.caption(f"{ICON} {literal(words)}")
    elif not file.is_taken_up:
        purpose = "Guess anew how to read this table, and keep your present settings."
        plain = replace(draft, project=None, said=Schema(), table=None, error=None)
        st.button("Read it without the project", help=purpose, on_click=propose, args=(plain,))
