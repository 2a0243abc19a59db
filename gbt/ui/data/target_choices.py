"""What to predict, and the doubts about it that one click can settle.

These choices hold the visitor's own words, so they live in the draft and never in the link.
"""

from dataclasses import replace

import streamlit as st

from gbt.data.notes import Note, gathered, sentence
from gbt.data.preparing import Prepared
from gbt.data.schema import Schema
from gbt.ui.data.summary import doubts
from gbt.ui.data.upload import Draft, say
from gbt.ui.widgets import literal, menu

#: For each kind of doubt that a click can settle, its button and that button's help.
REMEDIES = {
    "giveaway": ("Leave out", "Keep whatever gives the target away from the models."),
    "suspect code": ("Treat as missing", "Name it as a missing-value code in these columns."),
    "random split": ("Keep together", "Hold out whole groups, or the latest rows, after all."),
}


def with_target(said: Schema, name: str) -> Schema:
    return replace(said, task=None, positive_class=None).changed(name, role="target", used=None)


def target_menus(draft: Draft, prepared: Prepared | None) -> None:
    """`prepared` is None when the choices so far gave an error."""
    now = prepared.schema if prepared else draft.schema
    said = draft.said.changed(now.target, role="target") if now.target else draft.said
    # Labels are always classes, so only a column of numbers has a choice of task.
    has_task = now.target is not None and now[now.target].type == "number"
    has_positive = prepared is not None and now.positive_class is not None
    places = iter(st.columns(1 + has_task + has_positive))
    with next(places):
        menu(
            "target",
            "Target to predict",
            "The column that the models predict from the others.",
            {name: name for name in now.columns},
            now.target,
            lambda name: say(draft, with_target(said, name)),
        )
    if has_task:
        with next(places):
            menu(
                "task",
                "Task",
                "Classification predicts one of a few labels; regression predicts an amount.",
                {"classification": "Classification", "regression": "Regression"},
                now.task,
                lambda task: say(draft, replace(said, task=task, positive_class=None)),
            )
    if prepared and has_positive:
        with next(places):
            menu(
                "positive",
                "Positive class",
                "The class whose probability is drawn and whose precision and recall are scored.",
                {name: name for name in sorted(prepared.dataset.classes)},
                now.positive_class,
                lambda name: say(draft, replace(said, positive_class=name)),
            )


def _remedied(said: Schema, note: Note, names: list[str]) -> Schema:
    if note.kind == "random split":
        return replace(said, random_split=False).changed(names[0], role=None, used=None)
    for name in names:
        if note.kind == "giveaway":
            said = said.changed(name, role="unused")
        else:
            said = said.changed(name, missing=(*(said[name].missing or ()), *note.values))
    return said


def doubts_with_remedies(draft: Draft, prepared: Prepared) -> None:
    said = draft.said.changed(prepared.dataset.target_name, role="target")
    for place, (note, names) in enumerate(gathered(doubts(prepared.records)).items()):
        alert, remedy = st.columns([3, 1], vertical_alignment="center")
        alert.warning(literal(sentence(note, names)))
        if note.kind in REMEDIES:
            label, purpose = REMEDIES[note.kind]
            remedied = _remedied(said, note, names)
            remedy.button(label, f"remedy_{place}", purpose, say, (draft, remedied))
