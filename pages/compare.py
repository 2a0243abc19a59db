"""Which model is best on the current data, by how much, and why."""

import streamlit as st

from gbt.data.phrases import counted
from gbt.experiments.comparison.steps import compare_and_explain
from gbt.ui.comparison import views
from gbt.ui.comparison.choices import compared_data, face_controls, request_controls
from gbt.ui.comparison.downloads import downloads
from gbt.ui.comparison.source import Source
from gbt.ui.controls import data_controls
from gbt.ui.options import Choice
from gbt.ui.runtime import jobs
from gbt.ui.widgets import control, literal

KEPT_COMPARISONS = 6
VIEWS = {
    "surfaces": ("Scores", views.scores_and_surfaces),
    "curves": ("Curves", views.curves),
    "mistakes": ("Mistakes", views.mistakes_of_one),
    "why": ("Why", views.why),
    "settings": ("Method", views.method),
    "download": ("Download", downloads),
}
VIEW = Choice(
    "compare_view",
    "Look at",
    "Each is another look at the same comparison; nothing is fitted again.",
    "surfaces",
    {name: title for name, (title, _) in VIEWS.items()},
)

dataset, settings = compared_data()
with st.sidebar:
    data_controls()
    request = request_controls(dataset, settings)
    if not dataset.private:
        face_controls()

job = jobs.start(compare_and_explain, dataset, request, keep=KEPT_COMPARISONS)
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

# The page waits on the job last, so whatever an earlier run left here must be replaced first.
status = st.container()
if found:
    with st.container():
        views.verdict(found, source)
        show = VIEWS[view][1] if has_views else views.score_table
        show(found, source)
else:
    st.empty()
with status:
    job.watch(can_cancel=True)
