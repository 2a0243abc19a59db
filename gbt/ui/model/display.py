"""Puts the model for the visitor's choices on the page, and answers its player's questions."""

from functools import partial

import numpy as np

from gbt.data.catalogue import EXAMPLE
from gbt.data.errors import DataError
from gbt.data.phrases import counted, joined, quoted
from gbt.experiments.model.costs import Cost
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.run import held_out_scores
from gbt.experiments.model.truth import example_truth
from gbt.experiments.playground.run import cut_short
from gbt.figures.constraints import cost_sentence
from gbt.ui.controls import current_settings
from gbt.ui.model.answers import ANSWERS
from gbt.ui.model.choices import data_name
from gbt.ui.model.fits import Recipe, current_exhibit, fitted
from gbt.ui.model.parts import message_of
from gbt.ui.model.saving import table_page
from gbt.ui.player.live import as_held
from gbt.ui.player.payload import Part, pack
from gbt.ui.player.saving import page_options
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.questions import Question, offer

ROWS = {"held out": "held-out row", "training": "training row", "unknown": "row"}


def message() -> Part:
    exhibit = current_exhibit()
    matrix, recipe, found = exhibit.matrix, exhibit.origin, message_of(exhibit, remember)
    if isinstance(recipe, Recipe):
        found["rules"] = dict(recipe.constraints.rules)
        found["notes"] = [*cut_short(matrix, current_settings()), *found["notes"]]
        found["free"] = remember(_free_part, exhibit, recipe) if found["rules"] else None
        if data_name() == EXAMPLE:
            truth = remember(example_truth, matrix)
            found |= {"truth": truth.curves.astype(np.float32), "floor": truth.floor}
    return found


def _free_part(exhibit: Exhibit, recipe: Recipe) -> Part:
    """The model to compare with, which lacks the constraints."""
    matrix, (settings, constraints) = exhibit.matrix, recipe
    free = fitted(matrix, settings, constraints.relaxed)
    loss = {"train": free.train_loss, "test": free.test_loss}
    return {
        "title": "either way" if constraints.directions else "all columns",
        "words": cost_sentence(Cost.of(matrix, exhibit.run, free), constraints, matrix.names),
        "model": {"stages": settings.trees, "loss": loss},
    }


def offer_answers() -> None:
    for name in ANSWERS:
        offer(name, partial(_about_the_run_on_screen, name))
    offer("page", _saved_page)


def _saved_page(asked: Question) -> bytes:
    return table_page(message(), current_exhibit(), remember, *page_options(asked)).encode()


def _about_the_run_on_screen(name: str, asked: Question) -> bytes:
    with as_held(asked):
        exhibit = current_exhibit()
        if asked.get("digest") != exhibit.matrix.dataset.digest:
            raise DataError("The table has changed.")
        return pack(ANSWERS[name](exhibit, asked, remember))


def summary(exhibit: Exhibit) -> str:
    matrix, recipe, dataset = exhibit.matrix, exhibit.origin, exhibit.matrix.dataset
    n_left_out = len(recipe.constraints.left_out) if isinstance(recipe, Recipe) else 0
    columns = counted(len(matrix.names) - n_left_out, "column")
    scores = held_out_scores(matrix, exhibit.run.ensemble)
    said = joined([f"{metric.title} {metric.text(score)}" for metric, score in scores.items()])
    rows = counted(len(matrix.split.test_rows), ROWS[matrix.standing or "held out"])
    aim = f"{dataset.name}: predicting {quoted(dataset.target_name)} from {columns}."
    return f"{aim} At the last stage, {said} on {rows}."
