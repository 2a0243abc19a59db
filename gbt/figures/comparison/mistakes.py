"""How the held-out predictions are right and wrong: one class against the rest, or as values."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from sklearn.calibration import calibration_curve
from sklearn.metrics import (
    auc,
    confusion_matrix,
    precision_recall_curve,
    roc_curve,
)

from gbt.data.phrases import counted, quoted
from gbt.experiments.comparison.decision import guesses
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.figures.comparison.chart import (
    USUAL_HEIGHT,
    Chart,
    guide_line,
    model_colour,
    model_line,
    named_ticks,
    threshold_text,
)
from gbt.figures.surfaces import SEQUENTIAL
from gbt.figures.theme import figure
from gbt.figures.trends import leaders
from gbt.models.metrics import MAE

MOST_IN_A_CORNER = 6
MOST_CURVE_POINTS, MOST_DOTS = 120, 1500
SHARE = "{:.3f}".format


def default_class(found: Comparison) -> int:
    """The positive class or, of many, the most common among the held-out rows."""
    return 1 if len(found.classes) <= 2 else int(np.bincount(found.target).argmax())


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points at even steps along the curve, which keeps its corners however few rows make them."""
    along = np.r_[0, np.hypot(np.diff(x), np.diff(y)).cumsum()]
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_CURVE_POINTS)))
    return x[kept].astype(np.float32), y[kept].astype(np.float32)


def _unit_chart(
    lines: list[Any], x_title: str, y_title: str, corner: tuple[float, float], top: float = 1.0
) -> go.Figure:
    """The legend sits in the `corner` that the curves leave empty or, if too long, above them."""
    unit = {"range": (-0.02 * top, 1.02 * top)}
    if (n_named := sum("name" in line for line in lines)) > MOST_IN_A_CORNER:
        height = USUAL_HEIGHT + 20 * n_named  # In a narrow chart, each name takes a line.
        return figure(lines, x_title, y_title, xaxis=unit, yaxis=unit, height=height)
    x, y = corner
    legend = {"x": x, "y": y, "xanchor": "auto", "yanchor": "auto", "orientation": "v"}
    legend |= {"bgcolor": "rgba(0,0,0,0)"}
    return figure(lines, x_title, y_title, xaxis=unit, yaxis=unit, legend=legend, margin={"t": 5})


def roc(found: Comparison, label: int) -> Chart:
    lines, areas = [guide_line([0, 1], [0, 1])], {}
    for outcome in found.contenders:
        false, true, _ = roc_curve(found.target == label, outcome.predicted[:, label])
        lines.append(model_line(outcome, *_thinned(false, true)))
        areas[outcome.title] = auc(false, true)
    area, best = leaders(areas, max, SHARE)
    drawn = _unit_chart(lines, "False positive rate", "True positive rate", (1, 0))
    caption = (
        f"Nearer the top left is better: for class {quoted(found.classes[label])}, the most "
        f"area, {area}, lies under {best}. Guessing gives 0.5."
    )
    return Chart("ROC", drawn, caption)


def precision_recall(found: Comparison, label: int) -> Chart:
    is_member = found.target == label
    lines, averages = [guide_line([0, 1], [is_member.mean()] * 2)], {}
    for outcome in found.contenders:
        precision, recall, _ = precision_recall_curve(is_member, outcome.predicted[:, label])
        lines.append(model_line(outcome, *_thinned(recall, precision)))
        averages[outcome.title] = -np.diff(recall) @ precision[:-1]
    average, best = leaders(averages, max, SHARE)
    caption = (
        f"Higher is better: the best average precision, {average}, is reached by {best}. "
        f"Guessing gives {is_member.mean():.3f}."
    )
    corner = (0.06, 0) if max(averages.values()) > 0.55 else (1, 1)
    drawn = _unit_chart(lines, "Recall", "Precision", corner)
    return Chart("Precision and recall", drawn, caption)


def calibration(found: Comparison, label: int) -> Chart:
    lines, gaps = [guide_line([0, 1], [0, 1])], {}
    n_bins = int(np.clip(len(found.target) // 25, 3, 10))
    for outcome in found.contenders:
        seen, claimed = calibration_curve(
            found.target == label, outcome.predicted[:, label], n_bins=n_bins, strategy="quantile"
        )
        lines.append(model_line(outcome, claimed, seen, "lines+markers"))
        gaps[outcome.title] = np.abs(seen - claimed).mean()
    gap, best = leaders(gaps, min, SHARE)
    top = max(max(*line["x"], *line["y"]) for line in lines[1:])  # Low, for a rare class.
    drawn = _unit_chart(
        lines, "Predicted probability", "Observed share", (0, 1), min(1.25 * top, 1)
    )
    caption = (
        f"On the diagonal, probabilities mean what they say: the smallest mean gap from it, "
        f"{gap}, is that of {best}."
    )
    return Chart("Calibration", drawn, caption)


CLASS_CURVES = (roc, precision_recall, calibration)


def confusion(found: Comparison, outcome: Outcome, threshold: float) -> Chart:
    names, is_binary = found.classes, len(found.classes) == 2
    guess = guesses(outcome.predicted, threshold)
    counts = confusion_matrix(found.target, guess, labels=range(len(names)))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shades = {"type": "heatmap", "z": shares, "colorscale": SEQUENTIAL, "showscale": False}
    shades |= {"zmin": 0, "zmax": 1.5}
    y, x = np.nonzero(counts | is_binary)
    form = "{:,}<br><sup>{:.0%} of its row</sup>" if len(names) <= 3 else "{:,}"
    numbers = {"type": "scatter", "x": x, "y": y, "mode": "text"}
    numbers["text"] = list(map(form.format, counts[y, x], shares[y, x], strict=False))
    numbers["textfont"] = {"size": 20 if is_binary else 15 if len(names) == 3 else 12}
    ticks = named_ticks(names) | {"showgrid": False, "fixedrange": True}
    drawn = figure(
        [shades | {"xgap": 2, "ygap": 2}, numbers],
        "Predicted class",
        "Actual class",
        xaxis=ticks | {"range": (-0.5, len(names) - 0.5)},
        yaxis=ticks | {"range": (len(names) - 0.5, -0.5)},
        hovermode=False,
        showlegend=False,
        height=max(USUAL_HEIGHT, 120 + 18 * len(names)),
    )
    wrong = counts - np.diag(counts.diagonal())
    actual, called = np.unravel_index(wrong.argmax(), wrong.shape)
    if is_binary:
        caption = (
            f"Above {threshold_text(threshold)}, {outcome.title} finds {counts[1, 1]:,} of the "
            f"{counted(counts[1].sum(), 'row')} of class {quoted(names[1])} and raises "
            f"{counted(counts[0, 1], 'false alarm')}."
        )
    elif wrong.any():
        caption = (
            f"{outcome.title} gets {wrong.sum():,} of {counts.sum():,} rows wrong, most often by "
            f"taking {quoted(names[actual])} for {quoted(names[called])} ({wrong.max():,})."
        )
    else:
        caption = f"{outcome.title} gets all {counts.sum():,} held-out rows right."
    return Chart("Confusion matrix", drawn, caption)


def predicted_against_actual(found: Comparison, outcome: Outcome, target_name: str) -> Chart:
    shown = np.random.default_rng(0).permutation(len(found.target))[:MOST_DOTS]
    dots = model_line(outcome, found.target[shown], outcome.predicted[shown], "markers")
    dots["marker"] = {"size": 5, "opacity": 0.5, "color": model_colour(outcome)}
    ends = [found.target.min(), found.target.max()]
    titles = f"Actual {target_name}", "Predicted"
    drawn = figure([dots, guide_line(ends, ends)], *titles, showlegend=False)
    half, most = np.quantile(np.abs(outcome.predicted - found.target), [0.5, 0.9])
    caption = (
        f"Perfect predictions lie on the diagonal: {outcome.title} is within {MAE.text(half)} for "
        f"half of the rows and within {MAE.text(most)} for nine in ten."
    )
    return Chart("Predicted against actual", drawn, caption)
