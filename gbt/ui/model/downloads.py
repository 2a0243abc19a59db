"""Taking away the model that the Model page shows."""

from dataclasses import replace

import streamlit as st

from gbt.experiments.comparison.decision import Threshold
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.export import tree_model
from gbt.ui.comparison.goal import current_goal
from gbt.ui.controls import current_settings
from gbt.ui.model.choices import CONSTRAINTS, shown_data, shown_table
from gbt.ui.model.files import shown_file
from gbt.ui.project.choices import link_to_save
from gbt.ui.project.saving import Saved, save_buttons
from gbt.ui.runtime.visitor import chosen


def save_menu(exhibit: Exhibit) -> None:
    dataset, table, file = shown_data(), shown_table(), shown_file()
    model = tree_model(exhibit.matrix, exhibit.run.ensemble)
    if table and file and file.model:  # The page may play only its first stages.
        model = replace(model, ensemble=file.model.ensemble, source=file.model.source)
    link = link_to_save(current_settings(), dataset)
    if constraints := chosen(CONSTRAINTS):
        link[CONSTRAINTS.name] = constraints
    # Costs need Compare's folds to become a threshold.
    goal = current_goal(dataset)
    threshold = goal.value if isinstance(goal, Threshold) and goal != Threshold() else None
    with st.popover("Save", type="tertiary", icon=":material/download:", key="save_model"):
        st.markdown(f"**The model, with all {model.n_stages:,} stages**")
        save_buttons(lambda: model, table, Saved(link, threshold))
