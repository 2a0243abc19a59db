"""Which model is best on the current data, by how much, why, and what to do with it."""

from dataclasses import replace

import streamlit as st

from gbt.data.phrases import counted
from gbt.ui.comparison import mistakes, runs, views
from gbt.ui.comparison.choices import compared_data, face_controls, request_controls, wants_folds
from gbt.ui.comparison.downloads import downloads
from gbt.ui.comparison.source import Source
from gbt.ui.controls import data_controls, is_table
from gbt.ui.options import Choice
from gbt.ui.widgets import control, literal

VIEWS = {
    "surfaces": ("Scores", views.scores_and_surfaces),
    "curves": ("Curves", views.curves),
    "mistakes": ("Mistakes", mistakes.mistakes_of_one),
    "spots": ("Weak spots", mistakes.weak_spots),
    "why": ("Why", views.why),
    "settings": ("Method", views.method),
    "download": ("Download", downloads),
}
#: Explaining the models takes a while, so it waits until one of these is opened.
EXPLAINED_VIEWS = ("surfaces", "curves", "why", "download")
VIEW = Choice(
    "compare_view",
    "Look at",
    "Each is another look at the same comparison.",
    "surfaces",
    {name: title for name, (title, _) in VIEWS.items()},
)

dataset, settings = compared_data()
with st.sidebar:
    data_controls()
    request = request_controls(dataset, settings)
    if not dataset.private and not is_table(settings.data):
        face_controls()

job = runs.compare(dataset, request)
source = Source.of(dataset, settings)
found = job.result if job.result and job.result.contenders else None
has_views = found is not None and job.is_over

views.apply_style()
size = f"{counted(len(dataset), 'row')}, {counted(dataset.features.shape[1], 'feature')}"
if source.upload and (used := len(source.upload.prepared.schema.used)) < dataset.features.shape[1]:
    size += f" from {counted(used, 'column')}"
with st.container(
    key="compare_heading", horizontal=True, vertical_alignment="center", gap="medium"
):
    st.title("Compare", anchor=False, width="content")
    view = control(VIEW, buttons=True, label_visibility="collapsed", disabled=not has_views)
    st.caption(literal(f"{dataset.name}: {size}, predicting {dataset.target_name}"))

explaining = repeating = None
if found and has_views and found.is_scored:
    if view in EXPLAINED_VIEWS:
        explaining = runs.explain(found, dataset)
        found = replace(found, explanation=explaining.result)
        source = replace(source, is_explaining=explaining.is_running)
    if wants_folds(found, dataset):
        repeating = runs.repeat(dataset, request)
        found = replace(found, outer=repeating.result)
if not repeating:
    runs.stop_repeating()

# The page waits on the jobs last, so whatever an earlier run left here must be replaced first.
status = st.container()
if found:
    with st.container():
        views.verdict(found, source)
        show = VIEWS[view][1] if has_views else views.score_table
        show(found, source)
else:
    st.empty()
with status:
    for each in (job, explaining, repeating):
        if each:
            each.watch(can_cancel=True)
