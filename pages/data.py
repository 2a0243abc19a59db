"""Bring a table, check what was understood of it, and correct that."""

import streamlit as st

from gbt.data.phrases import counted
from gbt.data.preparing import giveaway_note
from gbt.data.summary import notes_by_weight, overview, with_uses
from gbt.figures.balance import target_spread
from gbt.ui.data import choices, file_options
from gbt.ui.data.upload import current_draft, current_upload, settle, use_upload
from gbt.ui.links import page_file
from gbt.ui.widgets import chart, literal, show_rows

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 200
STEPS = {
    ":material/upload_file: Bring it as it is": "A row for each case and a column to predict: "
    "CSV, TSV, text, xlsx, Parquet or Feather. Only you can see it.",
    ":material/fact_check: Check what was read": "Choose the column to predict. Whatever was "
    "left out or changed is listed.",
    ":material/leaderboard: Find the best model": "The table becomes the data on every page: "
    "compare models on it, or watch boosting learn it.",
}

st.title("Your data", anchor=False)
choices.source_controls()
with st.container():
    settle()
draft, upload = current_draft(), current_upload()
prepared = upload.prepared if upload and upload.draft is draft else None

if draft is None:
    for place, (step, text) in zip(st.columns(3, border=True), STEPS.items(), strict=True):
        place.markdown(f"**{step}**\n\n{text}")

if draft and draft.reading:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.subheader(literal(draft.title), anchor=False, width="stretch")
    words, picture = st.columns([3, 2], gap="medium")
    with words:
        choices.target_controls(draft, prepared)

if draft and draft.error:
    with words if draft.reading else st.container():
        file_options.problem(draft, upload)

if draft and prepared:
    dataset = prepared.dataset
    player = "Regression" if dataset.is_regression else "Playground"
    with heading.container(horizontal=True, width="content"):
        if st.button("Watch it learn", icon=":material/play_circle:", help=f"Open {player}."):
            use_upload()
            st.switch_page(page_file(player.lower()))
        if st.button(
            "Compare models", type="primary", icon=":material/leaderboard:", help="Open Compare."
        ):
            use_upload()
            st.switch_page(page_file("compare"))
    with words:
        is_guess = draft.recipe.preparing.target is None and not draft.recipe.bundled
        guess = " The target is a guess: check it." if is_guess else ""
        st.markdown(overview(prepared) + guess)
        warning = giveaway_note(prepared.giveaways, dataset.target_name)
        if prepared.giveaways:
            alert, remedy = st.columns([4, 1], vertical_alignment="center")
            alert.warning(literal(warning), icon=":material/visibility:")
            with remedy:
                choices.leave_out_button(draft, prepared)
        notes = [
            f"- {literal(note)}" for note in notes_by_weight(prepared.notes) if note != warning
        ]
        if notes:
            st.markdown("\n".join(notes))
    with picture:
        chart(*target_spread(dataset), key="target_spread")

if draft:
    file_options.menus(draft)

if draft and draft.reading:
    table = draft.reading.table
    preview = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    rows_tab, columns_tab = st.tabs(["Preview", "Columns"])
    with rows_tab:
        show_rows(preview)
    shown = f"The first {len(preview):,} of" if len(preview) < len(table) else "All"
    cut = f", in the first {PREVIEW_COLUMNS} columns" if table.shape[1] > PREVIEW_COLUMNS else ""
    rows_tab.caption(
        f"{shown} {counted(len(table), 'row')}{cut}. An empty cell is a missing value."
    )
    described = with_uses(draft.columns, prepared) if prepared else draft.columns
    columns_tab.dataframe(described, hide_index=True)
