"""The Stages page's figures, each with the sentence that says what to see in it."""

import numpy as np
import plotly.graph_objects as go

from gbt.data.drawing import paints
from gbt.data.phrases import amount
from gbt.experiments.galleries import PANELS, gallery_stages, grid_for, predictions
from gbt.experiments.plane import Plane
from gbt.experiments.playground.run import Run
from gbt.figures.curves import loss_name, loss_text, run_curves
from gbt.figures.surfaces import prediction_surfaces, value_surfaces
from gbt.figures.theme import DIVERGING, TRAIN_COLOUR, class_colours, diverging
from gbt.figures.trends import change, outlook


def tree_gallery(run: Run, plane: Plane, first: int, k: int) -> tuple[go.Figure, str]:
    """Nine trees from stage `first`. With several trees a stage, each stage's `k`th."""
    model, train, grid = run.model, run.train, grid_for(plane)
    stages = range(first, min(first + PANELS, model.n_estimators_ + 1))
    panels = {f"Tree {stage:,}": model.ensemble_.tree_output(grid, stage, k) for stage in stages}
    # A sliver of a leaf may take a huge step, which must not wash out all the others.
    sizes = np.abs(list(panels.values()))
    reach = float(np.percentile(sizes, 97)) or float(sizes.max()) or 1.0

    points, raised, dots = train, "the prediction", ""
    up, down, colours = "orange", "blue", DIVERGING
    if not train.is_regression:
        label = model.classes_[k if model.n_trees_per_iteration_ > 1 else 1]
        points = train.with_rows(np.flatnonzero(train.target == label))
        raised, dots = f"the score of class {train.classes[label]}", " (dots)"
        # Blue and orange are named as such only where they are the two classes' own colours.
        if paints(train) != [0, 1]:
            up, down = "coloured", "grey"
            colours = diverging(TRAIN_COLOUR, class_colours(train)[label])
    drawn = value_surfaces(
        plane,
        panels,
        "What the tree adds",
        (-reach, reach),
        colours=colours,
        points=points,
        per_row=3,
    )
    scale = ""
    if first > 1:
        earliest = amount(np.abs(model.ensemble_.tree_output(grid, 1, k)).mean(), 2)
        scale = f" Colours are rescaled: tree 1 gave {earliest}."
    return drawn, (
        f"Each tree raises {raised}{dots} where it is {up} and lowers it where it is {down}: "
        f"tree {stages[0]:,} by {amount(sizes[0].mean(), 2)} on average"
        + (f", tree {stages[-1]:,} by {amount(sizes[-1].mean(), 2)}." if len(stages) > 1 else ".")
        + scale
    )


def stage_gallery(run: Run, plane: Plane) -> tuple[go.Figure, str]:
    grid, stages = grid_for(plane), gallery_stages(run.settings)
    per_row, gap = (3, " · ") if len(stages) <= PANELS else (4, "\n")
    panels = {
        f"Stage {stage:,}{gap}{loss_text(run.test_loss[stage])}": predictions(
            run.model.at_stage(stage), grid, run.train
        )
        for stage in stages
    }
    best = min(stages, key=lambda stage: run.test_loss[stage])
    unshown = "" if best == run.best_stage else f"; the lowest of all is at {run.best_stage:,}"
    return prediction_surfaces(plane, panels, run.train, per_row=per_row), (
        f"Each panel adds up all trees to its stage. Of these, stage {best:,} has the lowest test "
        f"{loss_name(run.train)}{unshown}."
    )


def stage_losses(run: Run, log_stages: bool) -> tuple[go.Figure, str]:
    drawn = run_curves(run, log_stages).update_layout(height=380)
    best, last = run.best_stage, run.model.n_estimators_
    lowest = run.test_loss[best]
    words = f"Test {loss_name(run.train)} is lowest at stage {best:,}: {loss_text(lowest)}"
    if run.floor is not None:
        words += f", against {loss_text(run.floor)} for the truth itself"
        if lowest < run.floor:
            words += " (a small test sample can be lucky)"
    words += f"; {outlook(run)}."
    if best == last:
        return drawn, words
    test, train = (change(x[best], x[last], loss_text) for x in (run.test_loss, run.train_loss))
    return drawn, f"{words} By stage {last:,} the test loss {test}, and the training loss {train}."
