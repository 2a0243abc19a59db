"""The studies' figures, each with the sentence that says what to see in it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gbt.data.dataset import Dataset
from gbt.data.phrases import amount, counted, joined
from gbt.experiments.plane import Plane
from gbt.experiments.studies.algorithms import Binned, Entry
from gbt.experiments.studies.early_stop import Stopping
from gbt.experiments.studies.sweep import Sweep
from gbt.experiments.studies.variance import GRID, Resampled, Spread
from gbt.figures.curves import Curve, loss_curves, loss_name, loss_text, mark_stage
from gbt.figures.surfaces import SEQUENTIAL, heatmap, panel_grid, prediction_surfaces
from gbt.figures.theme import (
    SERIES_COLOURS,
    TEST_COLOUR,
    TRAIN_COLOUR,
    TRUTH_COLOUR,
    colour_of_model,
    figure,
    translucent,
)
from gbt.figures.trends import course, turn
from gbt.models.metrics import ROC_AUC, Metric
from gbt.models.registry import Parameters
from gbt.models.search import Trial

Picture = tuple[go.Figure, str]
#: Green is kept for the truth.
COLOURS = [colour for colour in SERIES_COLOURS if colour != TRUTH_COLOUR]
SEARCH_HEIGHT = 360
#: A boundary's opacity, by the share of the resamples that agree on it.
INKS = ((0, 0), (0.1, 0.45), (0.4, 0.9), (1, 1))


def sweep_curves(sweep: Sweep, name: str, dataset: Dataset, with_training: bool) -> Picture:
    curves = [
        Curve(f"{name.capitalize()} {value:g}", loss, colour, mark_best=True)
        for (value, loss), colour in zip(sweep.validation_loss.items(), COLOURS, strict=False)
    ]
    lowest = min(loss.min() for loss in sweep.validation_loss.values())
    start = curves[0].loss[0]
    if with_training:
        pairs = zip(list(curves), sweep.train_loss.values(), strict=True)
        curves += [Curve(curve.name, loss, curve.colour, dash="dot") for curve, loss in pairs]
    y_title = f"Validation {loss_name(dataset)}{' (training dotted)' if with_training else ''}"
    drawn = loss_curves(curves, y_title, floor=sweep.floor, log_stages=True)
    drawn.update_traces(showlegend=False, selector={"line_dash": "dot"})
    unseen = []
    if not with_training and lowest < start:
        # A curve that overfits wildly leaves the chart, or it would flatten all the others.
        lowest = min(lowest, sweep.floor or lowest)
        top = start + 0.1 * (start - lowest)
        drawn.update_yaxes(range=(lowest - 0.06 * (start - lowest), top))
        unseen = [curve.name for curve in curves if curve.loss[1:].min() > top]
    for title in unseen:
        drawn.update_traces(name=f"{title} (above the chart)", selector={"name": title})
    above = f" Above the chart, as every stage is worse than stage 0: {joined(unseen).lower()}."
    value, loss = min(sweep.validation_loss.items(), key=lambda entry: entry[1].min())
    if loss.argmin() == 0:
        return drawn, f"At no {name} does any stage improve on the start, {loss_text(start)}."
    return drawn, (
        f"Each dot is a curve's best stage; {name} {value:g} gets lowest, "
        f"{loss_text(loss.min())} at stage {loss.argmin():,}.{above if unseen else ''}"
    )


def trials_table(trials: Sequence[Trial]) -> pd.DataFrame:
    return pd.DataFrame([t.parameters | {"score": t.score, "loss": t.loss} for t in trials])


def settings_text(parameters: Parameters) -> str:
    words = "rate {learning_rate:g}, depth {max_depth:g}".format_map(parameters)
    return f"{words} and {counted(int(parameters['n_estimators']), 'tree')}"


def depth_map(trials: Sequence[Trial], grid: Sequence[Parameters], depth: int) -> Picture:
    """One depth's losses, on a colour scale that all depths share. Cells yet to come are blank."""
    results = trials_table(trials)
    table = pd.DataFrame(grid).merge(results, how="left").query(f"max_depth == {depth}")
    losses = table.pivot(index="learning_rate", columns="n_estimators", values="loss")
    # By rank, because losses crowd together near the best, which is where differences matter.
    better = np.searchsorted(np.sort(results["loss"]), losses) / len(results)
    cells = {
        "type": "heatmap",
        "x": [f"{trees:,}" for trees in losses.columns],
        "y": [f"{rate:g}" for rate in losses.index],
        "z": (1 - better) ** 3,
        "zmin": 0,
        "zmax": 1.4,
        "colorscale": SEQUENTIAL,
        "showscale": False,
        "hoverinfo": "skip",
    }
    # As a trace of their own, the numbers take the page's text colour, light or dark.
    known = table.dropna()
    numbers = {
        "mode": "text",
        "x": known["n_estimators"].map("{:,}".format),
        "y": known["learning_rate"].map("{:g}".format),
        "text": known["loss"].map(loss_text),
        "hoverinfo": "skip",
    }
    margin = {"t": 0, "pad": 2}
    drawn = figure([cells, numbers], "Trees", "Learning rate", height=200, margin=margin)
    for axis, size in zip((drawn.layout.yaxis, drawn.layout.xaxis), losses.shape, strict=True):
        axis.update(type="category", showgrid=False, range=(-0.5, size - 0.5), fixedrange=True)
    if table["loss"].isna().all():
        return drawn, f"Depth {depth} has not been tried yet."
    best = table.loc[table["loss"].idxmin()]
    among = "of all" if len(results) == len(grid) else "so far"
    overall = f", the best {among}" if best["loss"] == results["loss"].min() else ""
    return drawn, f"Lowest: {loss_text(best['loss'])} at {settings_text(dict(best))}{overall}."


def search_scatter(trials: Sequence[Trial], winner: Trial | None, metric: Metric) -> Picture:
    table = trials_table(trials).eval("reach = learning_rate * n_estimators")
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"Depth {depth}",
            "x": rows["reach"],
            "y": rows["score"],
            "text": [settings_text(row) for row in rows.to_dict("records")],
            "hovertemplate": "%{y:.4g} at %{text}<extra></extra>",
            "marker": {"size": 10, "color": colour, "symbol": symbol},
        }
        for (depth, rows), colour, symbol in zip(
            table.groupby("max_depth"), COLOURS, ("circle", "square", "diamond", "x"), strict=False
        )
    ]
    if winner:
        reach = winner.parameters["learning_rate"] * winner.parameters["n_estimators"]
        ring = {"size": 22, "symbol": "circle-open", "color": TRUTH_COLOUR, "line": {"width": 3}}
        place = {"x": [reach], "y": [winner.score], "hoverinfo": "skip"}
        traces.append(place | {"mode": "markers", "name": "Winner", "marker": ring})
    x_title, y_title = "Learning rate × trees (log scale)", f"Cross-validated {metric.title}"
    drawn = figure(traces, x_title, y_title, height=SEARCH_HEIGHT)
    is_wide = table["reach"].max() >= 100 * table["reach"].min()
    drawn.update_xaxes(type="log", dtick=1 if is_wide else "D2", minorloglabels="complete")
    ranked = table.sort_values("score", ascending=metric.sign > 0)
    worst, best = ranked["score"].iloc[[0, -1]]
    if loss_text(worst) != loss_text(best):
        return drawn, (
            f"The {metric.title} of {len(table)} candidates runs from {loss_text(worst)} to "
            f"{loss_text(best)}, which is reached at rate × trees = {ranked['reach'].iloc[-1]:g}."
        )
    # Around a single value, Plotly would make room for a whole unit each way.
    margin, top = 0.02 * best or 0.02, 1.005 if metric is ROC_AUC else np.inf
    drawn.update_yaxes(range=(best - margin, min(best + margin, top)))
    who = "the only candidate tried" if len(table) == 1 else f"all {len(table)} candidates"
    return drawn, f"The {metric.title} of {who} is {loss_text(best)}."


def recipe_text(parameters: Parameters) -> str:
    return "Depth {max_depth}, {splitter} thresholds".format_map(parameters)


def recipe_bars(trials: Sequence[Trial], winner: Trial | None, dataset: Dataset) -> Picture:
    """How far each recipe got in a race. Only losses on the same folds can be compared."""
    most_folds = max(trial.n_folds for trial in trials)
    behind = "dropped" if winner else ""
    labels = [loss_text(t.loss) if t.n_folds == most_folds else behind for t in trials]
    has_won = [winner is not None and t.parameters == winner.parameters for t in trials]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [trial.n_folds for trial in trials],
        "y": list(range(len(trials))),
        "text": [
            f"{label}, wins" if won else label for label, won in zip(labels, has_won, strict=True)
        ],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {
            "color": [TRUTH_COLOUR if won else translucent(TRAIN_COLOUR, 0.35) for won in has_won]
        },
    }
    drawn = figure([bars], "Folds scored", "", height=200)
    drawn.update_layout(margin_r=80).update_xaxes(dtick=1, range=(0, most_folds))
    drawn.update_yaxes(
        tickvals=bars["y"],
        ticktext=[recipe_text(trial.parameters) for trial in trials],
        range=(len(trials) - 0.5, -0.5),
    )
    words = (
        "After each round, a recipe that is unlikely to win is dropped. Those that ran to the end "
        f"show their {loss_name(dataset)}, each at its best number of trees."
    )
    return drawn, words


def stopping_curve(stopping: Stopping, dataset: Dataset) -> Picture:
    loss, stopped, kept = stopping.validation_loss, stopping.stopped, stopping.kept
    curves = [Curve("Validation", loss[: stopped + 1], TEST_COLOUR, mark_best=True)]
    last = len(loss) - 1
    if stopped < last:
        later = np.arange(stopped, last + 1)
        curves.append(Curve("Had it gone on", loss[stopped:], TRAIN_COLOUR, later, "dot"))
    drawn = loss_curves(curves, f"Validation {loss_name(dataset)}", log_stages=True)
    waiting = {"fillcolor": translucent(TEST_COLOUR, 0.2), "line_width": 0, "showlegend": True}
    drawn.add_vrect(max(stopping.waited_from, 1), stopped, name="Waiting for a gain", **waiting)
    mark_stage(drawn, max(kept, 1), f"Kept: stage {kept:,}")
    ending = "It ran to the last stage"
    if stopped < last:
        waited = counted(stopped - stopping.waited_from, "stage")
        ending = f"After {waited} with no clear gain, it stopped at stage {stopped:,}"
    missed = "" if loss.argmin() == kept else f" The lowest loss came later, at {loss.argmin():,}."
    return drawn, f"{ending} and kept stage {kept:,}.{missed}"


def race_bars(entries: Sequence[Entry]) -> Picture:
    names, seconds = zip(*((entry.name, entry.seconds) for entry in entries), strict=True)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": seconds,
        "y": names,
        "texttemplate": "%{x:.2~r} s",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": [TEST_COLOUR if "gbt" in name else TRAIN_COLOUR for name in names]},
    }
    drawn = figure([bars], "Seconds to fit, on one thread", "Booster", height=240)
    drawn.update_layout(margin={"t": 0, "r": 50})
    fastest, slowest = np.argmin(seconds), np.argmax(seconds)
    ratio = seconds[slowest] / max(seconds[fastest], 1e-6)
    versus = (
        f", {amount(ratio, 2)} times as fast as {names[slowest]}" if len(names) > 1 else " so far"
    )
    return drawn.update_yaxes(autorange="reversed"), f"The fastest is {names[fastest]}{versus}."


def bin_surfaces(binned: Binned, plane: Plane, dataset: Dataset) -> Picture:
    losses = {bins: loss_text(loss) for bins, loss in binned.test_loss.items()}
    panels = {
        f"{f'{bins} bins' if bins else 'Exact'}\ntest {losses[bins]}": surface
        for bins, surface in binned.surfaces.items()
    }
    fewest, *_, most, exact = losses
    return prediction_surfaces(plane, panels, dataset, per_row=2), (
        f"Trees can only cut between bins: test {loss_name(dataset)} is {losses[fewest]} with "
        f"{fewest}, {losses[most]} with {most}, and {losses[exact]} with every threshold."
    )


def _place(spread: Spread, stage: int) -> int:
    """Of the largest tree count that is no more than `stage`."""
    return int(np.searchsorted(spread.trees, stage, "right")) - 1


def boundary_overlay(resampled: Resampled, plane: Plane, stage: int, dataset: Dataset) -> Picture:
    layers, variances, truth, blanks = {}, {}, [], ""
    line = "line" if dataset.is_regression else "boundary"
    reason = "stay on one side of the median" if dataset.is_regression else "favour one class"
    if resampled.true_boundary is not None:
        x, y = plane.positions(plane.grid(GRID)[resampled.true_boundary]).astype(np.float32).T
        dots = {"mode": "markers", "marker": {"color": TRUTH_COLOUR, "size": 2.5}}
        truth = [dots | {"x": x, "y": y, "hoverinfo": "skip", "showlegend": False}]
    for title, spread in resampled.spreads.items():
        place = _place(spread, stage)
        shades = [(at, translucent(colour_of_model(spread.model), ink)) for at, ink in INKS]
        scale = {"colorscale": shades, "zmin": 0, "zmax": resampled.n_resamples}
        own = {"coloraxis": None, "showscale": False, "hoverinfo": "skip"}
        layer = [heatmap(spread.boundaries[place]) | scale | own, *truth]
        layers[f"{title}\nstage {spread.trees[place]:,}"] = layer
        variances[title.lower()] = spread.variance[place]
        if n_blank := spread.n_blank[place]:
            blanks += (
                f" {title} has no {line} yet in {n_blank} of the {resampled.n_resamples}: "
                f"its predictions {reason} everywhere."
            )
    lines = "lines of the median target" if dataset.is_regression else "boundaries"
    truth_words = "" if resampled.true_boundary is None else "; the true one is green"
    amounts = " and ".join(f"{amount(value, 2)} for {name}" for name, value in variances.items())
    return panel_grid(plane, layers, None), (
        f"The {lines} from {resampled.n_resamples} resamples (stronger where they agree"
        f"{truth_words}) scatter where a model has variance: {amounts}.{blanks}"
    )


def bias_variance_curves(resampled: Resampled, stage: int) -> Picture:
    bias = "bias²" if resampled.true_boundary is not None else "bias² + noise"
    curves, trends, text = [], [], partial(amount, digits=2)
    for title, spread in resampled.spreads.items():
        colour, trees = colour_of_model(spread.model), np.array(spread.trees)
        short = title.split()[-1].capitalize()  # So that the legend takes two lines.
        curves.append(Curve(f"{short} variance", spread.variance, colour, trees))
        curves.append(Curve(f"{short} {bias}", spread.bias, colour, trees, "dot"))
        trends.append(
            f"{title}: {bias} {course(spread.bias, spread.trees, text)}; "
            f"variance {course(spread.variance, spread.trees, text)}."
        )
    drawn = loss_curves(curves, "Squared error (log scale)", log_stages=True)
    mark_stage(drawn, stage, "").update_yaxes(
        type="log", dtick=1, exponentformat="none"
    ).update_layout(height=400)
    if any(turn(spread.bias) == spread.bias.argmin() for spread in resampled.spreads.values()):
        trends.append("Bias grows if trees learn noise that the resamples share, or overshoot.")
    return drawn, " ".join(trends)
