"""Which model is best on the current data, by how much, and why."""

import streamlit as st

from gbt.data.wording import counted
from gbt.ui.comparison import views
from gbt.ui.comparison.choices import compared_data, preset_buttons, request_controls
from gbt.ui.comparison.downloads import downloads
from gbt.ui.comparison.progress import begin, follow
from gbt.ui.comparison.source import Source
from gbt.ui.controls import data_controls
from gbt.ui.options import Choice
from gbt.ui.widgets import control, literal

VIEWS = {
    "surfaces": ("Surfaces", views.surfaces),
    "curves": ("Curves", views.curves),
    "mistakes": ("Mistakes", views.errors),
    "why": ("Why", views.why),
    "settings": ("Settings", views.method),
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
    preset_buttons()

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Compare", width="content")
    size = f"{counted(len(dataset), 'row')}, {counted(dataset.features.shape[1], 'feature')}"
    st.caption(literal(f"{dataset.name}: {size}, predicting {dataset.target_name}"))

progress, source = begin(dataset, request), Source.of(dataset, settings)
found = progress.found

# The page waits on the job last, so whatever an earlier run left here must be replaced first.
status = st.container()
if found and found.contenders:
    with st.container():
        views.show_scores(found, source)
else:
    st.empty()
if found and found.contenders and progress.is_over:
    with st.container():
        _, show_view = VIEWS[control(VIEW, buttons=True, label_visibility="collapsed")]
        show_view(found, source)
else:
    st.empty()
with status:
    follow(progress)
