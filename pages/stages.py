"""One run in pictures: nine of its trees, their sum at nine stages, and its loss at every stage."""

import streamlit as st

from gbt.experiments.galleries import CIRCLE_EXPERIMENT, PANELS, fit_playable
from gbt.figures.galleries import stage_gallery, stage_losses, tree_gallery
from gbt.ui.cache import remember
from gbt.ui.controls import booster_controls, current_data, current_settings, data_controls
from gbt.ui.links import as_link, replace_choices
from gbt.ui.options import Choice, Number, Switch
from gbt.ui.pictures import on_plane, panel_chart, pictured
from gbt.ui.widgets import chart, control

LOG_STAGES = Switch(
    "log_stages",
    "Log scale",
    "Spreads out the early stages, where most of the learning happens.",
    default=False,
)

with st.sidebar:
    data_controls()
    booster_controls()
    st.button(
        "Noisy circle experiment",
        help="Resets everything to 10,000 points of the circle and 1,000 exact trees of depth 2.",
        icon=":material/science:",
        on_click=replace_choices,
        args=(as_link(CIRCLE_EXPERIMENT),),
    )

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Stages", anchor=False, width="content")
    st.caption("Simple trees on the left add up to the shapes on the right.", width="content")
settings = current_settings()
dataset, plane = on_plane(current_data(), settings)
with st.spinner("Boosting"):
    run = remember(fit_playable, dataset, settings)
n_stages = run.model.n_estimators_
if n_stages < settings.trees:
    st.caption(f"With this much work in each stage, the fit ends at stage {n_stages:,}.")

trees, sums = st.columns(2, gap="medium")
with trees:
    st.subheader("The trees, one by one", anchor=False)
    gallery, pickers = st.container(), st.container(horizontal=True, gap="medium")
    first, k = 1, 0
    if n_stages > PANELS:
        stops = range(1, n_stages - PANELS + 2)
        purpose = "The gallery shows this tree and the eight after it."
        with pickers:
            first = control(Number("first_tree", "First tree", purpose, 1, stops))
    if run.model.n_trees_per_iteration_ > 1:
        names = {str(k): dataset.classes[label] for k, label in enumerate(run.model.classes_)}
        purpose = "Each stage adds one tree for each class; the gallery shows this class's."
        with pickers:
            k = int(control(Choice("tree_class", "Class", purpose, "0", names)))
    with gallery, st.spinner("Drawing"):
        panel_chart(*pictured(tree_gallery, dataset, settings, plane, first, k), "trees")

with sums:
    st.subheader("Their sum, stage by stage", anchor=False)
    with st.spinner("Drawing"):
        panel_chart(*pictured(stage_gallery, dataset, settings, plane), "sums")

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Loss at every stage", anchor=False)
    log_stages = control(LOG_STAGES)
chart(*pictured(stage_losses, dataset, settings, log_stages), "losses")
