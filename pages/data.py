"""Bring a table, check what was understood of it, and correct that."""

from dataclasses import replace

import streamlit as st

from gbt.data.files.refusals import FORMATS
from gbt.data.files.workbooks import sheet_names
from gbt.data.phrases import counted, quoted
from gbt.data.schema import ReadOptions
from gbt.figures.balance import target_spread
from gbt.ui.controls import forget_button
from gbt.ui.data import file_options, model_file, sources, summary, target_choices
from gbt.ui.data.column_editor import column_editor
from gbt.ui.data.upload import current_draft, current_upload, say, settle
from gbt.ui.links import page_file
from gbt.ui.model.files import shown_file
from gbt.ui.project.opening import say_what_was_opened, take_up
from gbt.ui.widgets import chart, literal, show_rows

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 200
STEPS = {
    ":material/upload_file: Bring it as it is": "A row for each case and a column to predict: "
    f"{FORMATS}. Only you can see it.",
    ":material/fact_check: Check what was read": "Choose the column to predict, and correct "
    "any column's type or role. Whatever was left out or changed is listed.",
    ":material/leaderboard: Find the best model": "The table becomes the data on every page: "
    "compare models on it, or watch boosting learn it.",
}

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Your data", anchor=False)
    forget_button()
sources.source_controls()
sources.open_linked_table()
with st.container():
    settle()
draft, upload = current_draft(), current_upload()
prepared = upload.prepared if upload and upload.draft is draft else None
if upload:
    # Even after Back to an address from before it: the next page gets what is shown.
    sources.use_upload(upload)
with st.container():
    if upload:
        take_up(upload)
    if draft:
        say_what_was_opened(draft, upload)
    model_file.settle_model(upload)
given = draft.said.reading if draft else ReadOptions()


def reread(options: ReadOptions) -> None:
    assert draft
    # The classes may have other names now.
    is_alike = (options.encoding, options.sheet) == (given.encoding, given.sheet)
    positive = draft.said.positive_class if is_alike else None
    say(draft, replace(draft.said, reading=options, positive_class=positive))


if draft is None:
    for place, (step, text) in zip(st.columns(3, border=True), STEPS.items(), strict=True):
        place.markdown(f"**{step}**\n\n{text}")

if draft and draft.table:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.header(literal(draft.title), anchor=False, width="stretch")
    words, picture = st.columns([3, 2], gap="medium")
    with words:
        target_choices.target_menus(draft, prepared)

if draft and draft.error:
    with words if draft.table else st.container():
        opening = "" if draft.table else f"{quoted(draft.title)}: "
        file_options.problem(draft.error, opening, given, reread)
        if upload:
            row = st.container(horizontal=True, vertical_alignment="center")
            purpose = "Return to the last table that worked."
            row.button("Go back", help=purpose, on_click=sources.go_back, args=(upload,))
            row.caption(literal(f"The other pages still use {quoted(upload.draft.title)}."))

if draft and prepared:
    dataset = prepared.dataset
    flat_player = "Regression" if dataset.is_regression else "Playground"
    player = "Model" if dataset.features.shape[1] > 2 or shown_file() else flat_player
    with heading.container(horizontal=True, width="content"):
        if st.button("Watch it learn", icon=":material/play_circle:", help=f"Open {player}."):
            st.switch_page(page_file(player.lower()))
        if st.button(
            "Compare models", type="primary", icon=":material/leaderboard:", help="Open Compare."
        ):
            st.switch_page(page_file("compare"))
    with words:
        is_guess = draft.guessed_target == dataset.target_name and not draft.is_bundled
        st.markdown(summary.overview(prepared) + " The target is a guess: check it." * is_guess)
        target_choices.doubts_with_remedies(draft, prepared)
        st.markdown(summary.other_notes(prepared.records))
    with picture:
        chart(*target_spread(dataset), key="target_spread")

# Each keeps its place, so that an edit leaves the table scrolled where it was.
views, options = st.container(), st.container()
if draft and draft.table:
    table = draft.table.frame
    preview = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    columns_tab, rows_tab = views.tabs(["Columns", "Rows"])
    with columns_tab:
        # The error above may have been scrolled out of sight.
        hint = (
            "Double-click a role, type, code, spelling or unit to change it, or press Enter on it."
        )
        st.caption(f":red[{literal(draft.error)}]" if draft.error else hint)
        column_editor(draft, prepared)
    with rows_tab:
        show_rows(preview)
    shown = f"The first {len(preview):,} of" if len(preview) < len(table) else "All"
    cut = f", in the first {PREVIEW_COLUMNS} columns" if table.shape[1] > PREVIEW_COLUMNS else ""
    rows_tab.caption(
        f"{shown} {counted(len(table), 'row')}{cut}. An empty cell is a missing value."
    )

if draft and not draft.is_waiting:
    found = draft.table.schema.reading if draft.table else None
    sheets = draft.sheets or (() if found else sheet_names(draft.content))
    with options:
        file_options.menus(given, found, sheets, draft.error, reread)
