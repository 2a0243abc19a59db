"""One run in pictures: nine of its trees, their sum at nine stages, and its loss at every stage."""

import streamlit as st

from gbt.experiments.galleries import CIRCLE_EXPERIMENT, PANELS, plane_for
from gbt.experiments.playground.run import cut_short
from gbt.figures.galleries import stage_gallery, stage_losses, tree_gallery
from gbt.ui.controls import (
    DATA,
    booster_controls,
    current_data,
    current_settings,
    data_controls,
    phone_controls,
)
from gbt.ui.links import as_link
from gbt.ui.opening.welcome import wait_for_booster
from gbt.ui.options import Choice, Number, Switch
from gbt.ui.pictures import panel_chart
from gbt.ui.player import select
from gbt.ui.player.fits import fitted
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import chosen, replace_choices, visitor
from gbt.ui.widgets import chart, control, literal

LOG_STAGES = Switch(
    "log_stages",
    "Log scale",
    "Spreads out the early stages, where most of the learning happens.",
    default=False,
)

with st.sidebar:
    data_controls()
    own_data = st.container()
    booster_controls()
if chosen(DATA) not in visitor().work.own_data:
    st.sidebar.button(
        "Noisy circle experiment",
        help="Resets everything to 10,000 points of the circle and 1,000 exact trees of depth 2.",
        icon=":material/science:",
        on_click=replace_choices,
        args=(as_link(CIRCLE_EXPERIMENT),),
    )

heading = st.container(horizontal=True, vertical_alignment="center", gap="medium")
heading.title("Stages", anchor=False, width="content")
pickers = heading.container(horizontal=True, gap="medium", width="content")
status = heading.empty()

wait_for_booster()
settings = current_settings()
with st.container():
    dataset = current_data()
    with own_data:
        _, scatter, notes = select(dataset, settings)
    run = fitted(scatter, settings, status)
    for note in cut_short(scatter, settings) + notes:
        st.caption(literal(note))
plane = remember(plane_for, dataset, tuple(scatter.train.features))

first, k = 1, 0
with pickers:
    if run.settings.trees > PANELS:
        stops = range(1, run.settings.trees - PANELS + 2)
        purpose = "The gallery shows this tree and the eight after it."
        first = control(Number("first_tree", "First tree", purpose, 1, stops), width=320)
    if run.model.n_trees_per_iteration_ > 1:
        names = {str(k): dataset.classes[label] for k, label in enumerate(run.model.classes_)}
        purpose = "Each stage adds one tree for each class; the gallery shows this class's."
        k = int(control(Choice("tree_class", "Class", purpose, "0", names), width=140))

trees, sums = st.columns(2, gap="medium")
with trees:
    st.header("Simple trees, one by one", anchor=False)
    panel_chart(*remember(tree_gallery, run, plane, first, k), "trees")
with sums:
    st.header("The whole model by stage, and its test loss", anchor=False)
    panel_chart(*remember(stage_gallery, run, plane), "sums")

with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Loss at every stage", anchor=False)
    log_stages = control(LOG_STAGES)
chart(*remember(stage_losses, run, log_stages), "losses")
phone_controls()
