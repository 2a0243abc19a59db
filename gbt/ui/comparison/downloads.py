"""What there is to take away. Each file is built only when its button is pressed."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from gbt.data.files.export import safe_csv
from gbt.experiments.comparison.predictions import held_out_predictions
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.model.export import fitted_model
from gbt.figures.comparison.decisions import goal_text
from gbt.figures.comparison.report import html_report
from gbt.projects.results import RESULTS, results_part
from gbt.ui.comparison.goal import current_goal
from gbt.ui.comparison.second_file import predict_second_file
from gbt.ui.comparison.source import Source
from gbt.ui.project.choices import link_to_save
from gbt.ui.project.saving import Saved, save_buttons
from gbt.ui.runtime.turns import Need, heavy
from gbt.ui.widgets import literal, pick

#: The file's name, what builds it, and what it holds.
type File = tuple[str, Callable[[], str | bytes], str]


def downloads(found: Comparison, source: Source) -> None:
    dataset, goal = source.dataset, current_goal(source.dataset)

    def report() -> str:
        return html_report(found, dataset, source.rows(found.test_rows), source.notes, goal)

    def scores() -> bytes:
        settings = pd.Series({o.title: o.settings for o in found.outcomes}, name="settings")
        table = found.scores.join(found.intervals).join(settings)
        if len(found.classes) == 2:
            table = table.join(found.decisions(goal, dataset))
        if outer := found.outer:
            table = table.join(outer.scores.join(outer.intervals).add_prefix("outer_"))
        return safe_csv(table.reset_index())

    @heavy(Need.of_cells(dataset.n_cells))
    def predictions() -> bytes:
        return safe_csv(held_out_predictions(found, dataset, source.rows(found.test_rows), goal))

    def script() -> str:
        return source.script(found, goal)

    files: dict[str, File] = {
        "Report": ("comparison.html", report, "Every chart, in one file that works offline."),
        "Scores": ("scores.csv", scores, "The scores, their intervals and the settings."),
        "Predictions": ("predictions.csv", predictions, "Every model's, for each held-out row."),
        "Script": ("reproduce.py", script, "Python code that gives these scores again."),
    }
    draft = source.upload.draft if source.upload else None
    # A visitor who has only a link or a project does not have the table's file.
    if draft and not draft.is_bundled and (not source.private or draft.project):
        files["Table"] = (draft.file_name, lambda: draft.content, "The script reads this file.")
    *places, last = st.columns(len(files) + 1)
    with last.container(gap="xxsmall"):
        _save_menu(found, source)
    for place, (label, (name, build, words)) in zip(places, files.items(), strict=True):
        with place.container(gap="xxsmall"):
            is_early, icon = build is report and source.is_explaining, ":material/download:"
            st.download_button(label, build, name, on_click="ignore", icon=icon, disabled=is_early)
            st.caption(words)
    if len(found.classes) == 2:
        st.caption(
            literal(f"The report, scores and predictions follow your threshold. {goal_text(goal)}")
        )
    st.header("Predict a second file", anchor=False)
    if source.upload:
        predict_second_file(found, source, source.upload.prepared)
    else:
        st.caption("With a table as the data, any model here can label another like it.")


def _save_menu(found: Comparison, source: Source) -> None:
    dataset, boosters = source.dataset, source.boosters(found)
    is_off = not boosters or source.is_explaining
    with st.popover("Save", icon=":material/save:", disabled=is_off, key="save_booster"):
        if boosters:
            title = next(iter(boosters))
            if len(boosters) > 1:
                words = "The very model that was scored."
                title = pick("Booster", words, [*boosters], title, dataset.digest)
            model = partial(fitted_model, dataset, found.request, boosters[title])
            saved = _saved(found, source, title)
            save_buttons(model, source.upload, saved)
    st.caption(f"The booster{', or the whole project' if source.upload else ''}, as a file.")


def _saved(found: Comparison, source: Source, title: str) -> Saved:
    dataset, goal = source.dataset, current_goal(source.dataset)
    # The Model page follows the sidebar, which is free unless it sets a booster of one's own.
    settings = found.request.own or source.boosters(found)[title]
    threshold = found.threshold(found.outcome(title), goal, dataset)
    return Saved(
        link_to_save(settings, dataset),
        threshold if len(found.classes) == 2 else None,
        lambda: {RESULTS: results_part(found, dataset)},
    )
