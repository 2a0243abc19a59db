"""The live example beside each lesson: a figure, what to see in it, and the sum worked out."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from sklearn.linear_model import LogisticRegression

from gbt.data.phrases import counted
from gbt.experiments.galleries import grid_for
from gbt.experiments.lessons import Stage, log_loss
from gbt.experiments.plane import Plane
from gbt.experiments.playground.run import Run, fit_run
from gbt.figures.curves import Curve, loss_curves, loss_text
from gbt.figures.surfaces import COLUMN_GAP, prediction_surfaces, value_surfaces
from gbt.figures.theme import (
    TEST_COLOUR,
    TRAIN_COLOUR,
    TRUTH_COLOUR,
    class_colour,
    figure,
)
from gbt.figures.trends import change

COLUMN_COLOURS = TEST_COLOUR, TRAIN_COLOUR


class Example(NamedTuple):
    figure: go.Figure
    caption: str
    #: Markdown with formulas.
    worked: str


def _formula(*lines: str) -> str:
    return "\n\n$$\n\\begin{aligned}" + r"\\".join(lines) + "\\end{aligned}\n$$"


def _line(name: str, x: object, y: object, colour: str, dash: str = "solid") -> dict[str, object]:
    return {"mode": "lines", "name": name, "x": x, "y": y, "line": {"color": colour, "dash": dash}}


def _dot(name: str, x: float, y: float, colour: str, symbol: str = "circle") -> dict[str, object]:
    marker = {"color": colour, "size": 12, "symbol": symbol}
    return {"mode": "markers", "name": name, "x": [x], "y": [y], "marker": marker}


def _versus(loss: float, other: float) -> str:
    mine, theirs = loss_text(loss), loss_text(other)
    way = "the same as" if mine == theirs else "better than" if loss < other else "worse than"
    return f"{mine}, {way} the {theirs}"


def additive(run: Run, stage: int) -> Example:
    train, test, model = run.train, run.test, run.model.at_stage(stage)
    plane, X = Plane.of(train), train.features.to_numpy()
    line, grid = LogisticRegression(alpha=0.0).fit(X, train.target), grid_for(plane)
    panels = {
        "Logistic regression": line.predict_proba(grid),
        f"Sum of {counted(stage, 'tree')}": model.predict_proba(grid),
    }
    linear_loss = log_loss(test.target, line.decision_function(test.features.to_numpy())).mean()

    point = X[:1]
    steps = [model.trees_[t].nodes["value"][leaf] for t, leaf in enumerate(model.apply(point)[0])]
    shown = [f"{step:+.2f}" for step in steps]
    terms = "".join(shown if stage <= 3 else [shown[0], r"+\dots", shown[-1]]).lstrip("+")
    score, probability = model.decision_function(point)[0], model.predict_proba(point)[0, 1]
    drawn = prediction_surfaces(plane, panels, train, points=train)
    [[x, y]] = plane.positions(train.features[:1])
    star = {
        "symbol": "star",
        "size": 17,
        "color": "white",
        "line": {"color": "black", "width": 1.5},
    }
    place = {"x": [x, x + 1 + COLUMN_GAP], "y": [y, y], "hoverinfo": "skip"}
    return Example(
        drawn.add_scatter(mode="markers", marker=star, showlegend=False, **place),
        f"The sum of trees has a test log-loss of {_versus(run.test_loss[stage], linear_loss)} "
        "of a straight line.",
        f"For the star, a training point of class {train.target[0]} at "
        f"({point[0, 0]:.2f}, {point[0, 1]:.2f}), each term in the bracket is one tree's answer:"
        + _formula(
            rf"F &= {model.baseline_[0]:.2f} + {model.learning_rate:g}\,({terms})",
            rf"&\approx {score:.2f}",
            rf"p &= 1 / (1 + e^{{{-score:.2f}}}) \approx {probability:.3f}",
        ),
    )


def descent(run: Run, stage: int) -> Example:
    now, plane, rate = Stage.of(run, stage), Plane.of(run.train), run.settings.rate
    tree = run.model.ensemble_.tree_output(grid_for(plane), stage)
    panels = {"The steps that rows ask for": 0 * tree, f"The step that tree {stage} takes": tree}
    drawn = value_surfaces(plane, panels, "Change in score")
    colours = [class_colour(label) for label in now.target]
    marker = {"color": colours, "size": 1.5 + 13 * np.abs(now.residual), "line": {"width": 0}}
    x, y = plane.positions(run.train.features).T
    drawn.add_scatter(x=x, y=y, mode="markers", marker=marker, showlegend=False, hoverinfo="skip")
    before, after = run.train_loss[stage - 1 : stage + 1]
    steps = now.tree.nodes["value"][now.leaf]
    agrees = now.residual * steps > 0
    return Example(
        drawn,
        "Orange rows ask for a higher score and blue rows for a lower one, large dots most. "
        f"The tree moves {agrees.mean():.0%} of the rows the way they ask, and those make "
        f"{np.average(agrees, weights=np.abs(now.residual)):.0%} of all that is asked.",
        f"The mean loss of the $n = {len(steps)}$ training rows "
        f"{change(before, after, '{:.4f}'.format)}. The slopes foretell that roughly, since "
        "they hold only for a short step:"
        + _formula(
            rf"\text{{foretold}} &= -\tfrac{{1}}{{n}} \textstyle\sum_i r_i \, "
            rf"\nu f_{{{stage}}}(x_i)",
            f"&= {-np.mean(now.residual * rate * steps):.4f}",
            rf"\text{{actual}} &= {after - before:.4f}",
        ),
    )


def residual(run: Run, stage: int) -> Example:
    # The same row at every stage: of class 1, and among those that the model is slow to learn.
    early, now = Stage.of(run, 5), Stage.of(run, stage)
    row = np.argsort(early.residual)[int(0.95 * len(early.residual))]
    score, slope, probability = now.score[row], now.slope(row), now.probability[row]
    scores = np.linspace(-4, max(4, score + 1), 101)
    loss, near = float(log_loss(1, score)), np.array([-1.5, 1.5])
    traces = [
        _line("Its loss", scores, log_loss(1, scores), TRAIN_COLOUR),
        _line("Tangent", score + near, loss + slope * near, TEST_COLOUR, "dash"),
        _dot(f"Before stage {stage}", score, loss, class_colour(1)),
    ]
    return Example(
        figure(traces, "Score F of one row of class 1", "Log-loss"),
        f"The model gives this row's class a probability of {probability:.2f}, so its loss falls "
        f"to the right with a slope of {slope:.2f}.",
        "The slope at the dot is a small change in loss, $\\Delta L$, over one in score, "
        "$\\Delta F$. Its negative is the residual:"
        + _formula(
            rf"-\Delta L / \Delta F &= {-slope:.4f}",
            rf"y - p &= 1 - {probability:.4f}",
            f"&= {now.residual[row]:.4f}",
        ),
    )


def leaf_step(run: Run, stage: int) -> Example:
    now = Stage.of(run, stage)
    residuals, hessians = (np.bincount(now.leaf, part) for part in (now.residual, now.hessian))
    leaf = int(np.abs(residuals).argmax())
    r, h, node = residuals[leaf], hessians[leaf], now.tree.nodes[leaf]
    steps = np.linspace(-0.4, 2.4, 141) * node["value"]
    losses = now.leaf_loss(leaf, steps)
    mean, text = r / node["n_rows"], "{:.2f}".format
    start, newton, gradient = now.leaf_loss(leaf, np.array([0, node["value"], mean]))
    traces = [
        _line("Loss", steps, losses, TRAIN_COLOUR),
        _line("Parabola", steps, start - r * steps + h * steps**2 / 2, TEST_COLOUR, "dash"),
        _dot("No step", 0, start, TRAIN_COLOUR, "square"),
        _dot("Gradient", mean, gradient, class_colour(1), "diamond"),
        _dot("Newton", node["value"], newton, TEST_COLOUR),
    ]
    return Example(
        figure(traces, "Leaf step γ", f"Total log-loss of {node['n_rows']} rows"),
        f"With the gradient step this leaf's loss {change(start, gradient, text)}; with Newton's "
        f"step, under the parabola's lowest point, it {change(start, newton, text)}.",
        f"For the leaf of tree {stage} whose sum of residuals, $R$, is furthest from 0:"
        + _formula(
            rf"R / H &= {r:.3f} / {h:.3f}",
            f"&= {r / h:.3f}",
            rf"\text{{in the tree}} &= {node['value']:.3f}",
        ),
    )


def _against(name: str, run: Run, value: float) -> Example:
    """The run's test loss beside that of the same run with one setting changed."""
    floor, usual = run.floor, getattr(run.settings, name)
    assert floor is not None
    setting: dict[str, Any] = {name: value}
    other = fit_run(run.scatter, replace(run.settings, **setting))
    curves = [
        Curve(f"{name.capitalize()} {usual:g}", run.test_loss, TRAIN_COLOUR, mark_best=True),
        Curve(f"{name.capitalize()} {value:g}", other.test_loss, TEST_COLOUR, mark_best=True),
    ]
    drawn = loss_curves(curves, "Test log-loss", floor=floor, log_stages=True)
    drawn.update_yaxes(range=(floor - 0.02, run.test_loss[0] + 0.02))
    table = "| | Best stage | Loss | Above the floor |\n|-|-|-|-|"
    for curve in curves:
        best, lowest = curve.loss.argmin(), round(curve.loss.min(), 3)
        table += f"\n| {curve.name} | {best:,} | {lowest:.3f} | {lowest - round(floor, 3):.3f} |"
    return Example(
        drawn,
        f"Each dot is a curve's best stage. With a {name} of {value:g} the test loss there is "
        f"{_versus(other.test_loss.min(), run.test_loss.min())} with a {name} of {usual:g}.",
        table,
    )


shrinkage = partial(_against, "rate")
subsampling = partial(_against, "subsample")


def histogram(run: Run, n_bins: int) -> Example:
    binned = run.settings.booster(run.train, max_bins=n_bins, n_estimators=1)
    root = binned.fit(run.train.features, run.train.target).trees_.nodes[0]
    now, traces, gains, edge_gains = Stage.of(run, 1), [], [], []
    for feature, (name, colour) in enumerate(zip(run.train.features, COLUMN_COLOURS, strict=True)):
        thresholds, edges = now.every_threshold(feature), now.bin_edges(feature, n_bins)
        gains.append(now.gains(feature, thresholds))
        edge_gains.append(now.gains(feature, edges))
        marker = {"color": colour, "size": 8 if n_bins <= 32 else 4}
        dots = {"mode": "markers", "name": "Bin edge", "marker": marker, "showlegend": False}
        dots |= {"x": edges, "y": edge_gains[-1]}
        traces += [_line(f"Column {name}", thresholds, gains[-1], colour), dots]
    traces.append(_dot("Chosen", root["threshold"], root["gain"], TRUTH_COLOUR, "diamond"))
    every, tried = np.concatenate(gains), np.concatenate(edge_gains)
    goes_left = now.X[:, root["feature"]] <= root["threshold"]
    sides = (
        rf"\frac{{{abs(now.residual[rows].sum()):.3f}^2}}{{{now.hessian[rows].sum():.3f}}}"
        for rows in (goes_left, ~goes_left)
    )
    return Example(
        figure(traces, "Threshold", "Gain"),
        f"The lines are all {len(every):,} thresholds, and the dots the {len(tried)} bin edges. "
        f"The best edge gains {tried.max():.2f}, which is {tried.max() / every.max():.1%} of the "
        f"best threshold's {every.max():.2f}.",
        "For the first split of tree 1, where the residuals of all rows add up to $R = 0$:"
        + _formula(
            rf"\text{{gain}} &= {' + '.join(sides)}",
            rf"&\approx {tried.max():.2f}",
            rf"\text{{in the tree}} &= {root['gain']:.2f}",
        ),
    )
