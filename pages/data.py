"""Bring a table, check what was understood of it, and correct that."""

import streamlit as st

from gbt.data.preparing import giveaway_note
from gbt.data.summary import with_uses
from gbt.data.wording import counted, quoted
from gbt.figures.balance import target_spread
from gbt.ui import table_controls
from gbt.ui.upload import current_draft, current_upload, go_back, settle, use_upload
from gbt.ui.widgets import chart, literal

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 200
# Streamlit's own download of a table would hand a cell such as "=1+1" over as a formula.

st.title("Your data", anchor=False)
table_controls.source_controls()
with st.container():
    settle()
draft, upload = current_draft(), current_upload()
prepared = upload.prepared if upload and upload.draft is draft else None

if draft is None:
    st.markdown(
        "Bring a table with **a row for each case** and **a column to predict**, just as it was "
        "saved: CSV, TSV, text, xlsx, Parquet or Feather. You will see what was understood and "
        "can correct it. The table then becomes the data on every page, and only you can see it."
    )
else:
    with st.sidebar:
        if draft.reading:
            table_controls.target_controls(draft, prepared)
        with st.expander("How the file is read", expanded=draft.reading is None):
            table_controls.reading_controls(draft)

if draft and draft.error:
    st.error(literal(f"{quoted(draft.title)}: {draft.error}"), icon=":material/error:")
    with st.container(horizontal=True, vertical_alignment="center"):
        table_controls.answer_buttons(draft)
        if upload:
            st.button("Go back", on_click=go_back, help="Return to the last table that worked.")
            st.caption(literal(f"The other pages still use {quoted(upload.draft.title)}."))

if draft and prepared:
    dataset = prepared.dataset
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(draft.title), anchor=False, width="stretch")
        if st.button("Watch it learn", icon=":material/play_circle:", help="Open the Playground."):
            use_upload()
            st.switch_page("pages/playground.py")
        if st.button(
            "Compare models", type="primary", icon=":material/leaderboard:", help="Open Compare."
        ):
            use_upload()
            st.switch_page("pages/compare.py")
    picture, words = st.columns([2, 3], gap="large")
    with picture:
        chart(*target_spread(dataset), key="target_spread")
    with words:
        aim = "an amount" if dataset.is_regression else f"one of {len(dataset.classes)} classes"
        rows, columns = counted(len(dataset), "row"), counted(len(prepared.features), "column")
        target = literal(quoted(dataset.target_name))
        gaps = dataset.features.isna().any().sum()
        missing = f" Values are missing in {counted(gaps, 'column')}." if gaps else ""
        st.markdown(f"**{rows}** and **{columns}** to predict {target}, {aim}.{missing}")
        warning = giveaway_note(prepared.giveaways, dataset.target_name)
        if prepared.giveaways:
            st.warning(literal(warning), icon=":material/visibility:")
            st.button(
                "Leave it out" if len(prepared.giveaways) == 1 else "Leave them out",
                help="Keep whatever gives the target away from the models.",
                on_click=table_controls.leave_out,
                args=(draft, [*prepared.left_out, *prepared.giveaways], dataset.target_name),
            )
        notes = [f"- {literal(note)}" for note in prepared.notes if note != warning]
        with st.container(height=240 if len(notes) > 7 else "content", border=False):
            st.markdown("\n".join(notes) or "Nothing was left out or changed.")

if draft and draft.reading:
    table = draft.reading.table
    preview = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    rows_tab, columns_tab = st.tabs(["Preview", "Columns"])
    rows_tab.dataframe(preview, hide_index=True, height=320, placeholder="")
    rows_tab.caption(
        f"The first {len(preview):,} of {counted(len(table), 'row')}, and {preview.shape[1]:,} of "
        f"{counted(table.shape[1], 'column')}; an empty cell is a missing value."
    )
    described = with_uses(draft.columns, prepared) if prepared else draft.columns
    columns_tab.dataframe(described, hide_index=True)
