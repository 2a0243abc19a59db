"""What the models learned: their surfaces, where they disagree, and the columns behind it."""

import math
from typing import Any

import numpy as np
import pandas as pd

from gbt.data.cells.years import as_dates, date_text
from gbt.data.dataset import Dataset
from gbt.data.phrases import amount, counted, joined, quoted
from gbt.experiments.comparison.explanation import Explanation, disagreement
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.plane import Axis, Plane, axes_of
from gbt.figures.comparison.chart import (
    USUAL_HEIGHT,
    Chart,
    model_colour,
    model_line,
    named_ticks,
)
from gbt.figures.surfaces import Aside, prediction_surfaces
from gbt.figures.theme import figure
from gbt.models.metrics import MAE, Metric

MOST_BARS = 12


def surfaces(
    found: Comparison, explanation: Explanation, dataset: Dataset, most_per_row: int = 6
) -> Chart:
    """A panel for each model, and one of the same size for where they disagree."""
    plane = explanation.plane
    assert plane
    metric, others = found.metrics[0], dataset.features.shape[1] - 2
    ranked, panels = found.ranked_contenders, {}
    for outcome in ranked:
        score = f"{metric.title} {metric.text(outcome.scores[metric.name])}"
        panels[f"{outcome.title}\n{score}"] = explanation.surfaces[outcome.title]
    gap = disagreement(list(explanation.surfaces.values()))
    top = max(float(gap.max()), 0.25) if found.classes else float(gap.max()) or 1.0
    aside = Aside("Disagreement\n(widest gap)", gap, float(f"{top:.2g}"))
    per_row = math.ceil((len(panels) + 1) / math.ceil((len(panels) + 1) / most_per_row))
    points = dataset.with_rows(found.test_rows)
    drawn = prediction_surfaces(plane, panels, dataset, points=points, per_row=per_row, aside=aside)
    caption = "Each model's predictions, under a sample of held-out rows."
    if others:
        caption = (
            f"A slice along the two columns that matter most on average, with "
            f"{counted(others, 'other column')} held at the training median or most common "
            "category; the dots are held-out rows with their own values, so may not match it."
        )
    return Chart("Surfaces", drawn, f"{caption} {_widest_gap(found, plane, gap, dataset)}")


def _widest_gap(found: Comparison, plane: Plane, gap: np.ndarray, dataset: Dataset) -> str:
    # Far from any row, models differ without it mattering.
    rows = dataset.features[[plane.x.name, plane.y.name]].iloc[found.train_rows]
    gaps = _values_at(plane.positions(rows), gap)
    row, size = rows.iloc[gaps.argmax()], gaps.max()
    place = ", ".join(
        f"{axis.name} = {_short(row[axis.name], axis)}" for axis in (plane.x, plane.y)
    )
    words = f"{size:.2f} in probability" if found.classes else MAE.text(size)
    return f"Among the training rows they differ most, by {words}, at {place}."


def _values_at(positions: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Of the cell that each position lies in; zero where a position is missing."""
    side = round(len(surface) ** 0.5)
    across, up = np.clip(side * np.nan_to_num(positions), 0, side - 1).astype(int).T
    return np.where(np.isfinite(positions).all(axis=1), surface[up * side + across], 0)


def _short(value: Any, axis: Axis) -> str:
    if axis.categories:
        return str(value)
    if axis.is_date:
        return date_text(value, axis.high - axis.low)
    return amount(value, 4) if abs(value) >= 10_000 else f"{value:.4g}"  # A year has no comma.


def importance(found: Comparison, explanation: Explanation, dataset: Dataset) -> Chart:
    costs, metric = explanation.importance, found.metrics[0]
    top = costs[costs.index.isin([*costs.index[:MOST_BARS], *costs.idxmax()])]
    bars = [
        {"type": "bar", "orientation": "h", "name": outcome.title}
        | {"x": top[outcome.title].to_numpy(), "marker": {"color": model_colour(outcome)}}
        for outcome in found.contenders
    ]
    drawn = figure(
        bars,
        f"{'Fall' if metric.sign > 0 else 'Rise'} in {metric.title} when shuffled",
        "Column",
        yaxis=named_ticks(top.index) | {"autorange": "reversed"},
        height=max(USUAL_HEIGHT, 100 + max(30, 6 * len(bars)) * len(top)),
        margin_t=56,  # Two rows of legend. If Plotly made the room, a resize could misplace it.
    )
    tried, n_columns = len(explanation.importance), dataset.features.shape[1]
    caption = (
        f"Each column is shuffled among {explanation.shuffled_rows:,} held-out rows. "
        f"{_reliance(top, metric)}"
    )
    if tried < n_columns:
        caption += f" Of {n_columns:,} columns, the {tried} that the trees use most were shuffled."
    return Chart("Permutation importance", drawn, caption)


def _reliance(costs: pd.DataFrame, metric: Metric) -> str:
    """Each model's own longest bar, since an average may be true of none of them."""
    by_column: dict[str, list[str]] = {}
    for title, cost in costs.items():
        if cost.max() > 0 and metric.text(cost.max()) != metric.text(0):
            by_column.setdefault(cost.idxmax(), []).append(title)
    if list(by_column.values()) == [list(costs)] and len(costs.columns) > 1:
        return f"Every model relies most on {quoted(next(iter(by_column)))}."
    sentences = [
        f"{joined(titles)} {'relies' if len(titles) == 1 else 'rely'} most on {quoted(column)}."
        for column, titles in by_column.items()
    ]
    if idle := [title for title in costs if not any(title in t for t in by_column.values())]:
        sentences.append(f"No column's shuffling worsens {joined(idle, 'or')}.")
    return " ".join(sentences)


def dependence(
    found: Comparison, explanation: Explanation, dataset: Dataset, column: str, label: int
) -> Chart:
    values, means = explanation.dependence[column].values, explanation.dependence[column].means
    if found.classes:
        means = {title: probabilities[:, label] for title, probabilities in means.items()}
    [axis] = axes_of(dataset, (column,))
    lines = [
        {"type": "bar", "y": means[o.title], "name": o.title, "marker": {"color": model_colour(o)}}
        if axis.categories
        else model_line(
            o, as_dates(values) if axis.is_date else values, means[o.title], "lines+markers"
        )
        for o in found.contenders
    ]
    what = (
        f"probability of class {quoted(found.classes[label])}"
        if found.classes
        else dataset.target_name
    )
    drawn = figure(lines, column, f"Mean {what}")
    if axis.categories:
        drawn.update_xaxes(named_ticks(values))
    average = np.mean(list(means.values()), axis=0)
    text = "{:.0%}".format if found.classes else MAE.text
    low, high = average.argmin(), average.argmax()
    caption = f"With every row given the same {quoted(column)}, the models' mean prediction "
    if text(average[low]) == text(average[high]):
        return Chart("Partial dependence", drawn, f"{caption}stays at {text(average[low])}.")
    ends = (f"({text(average[at])}) when it is {_short(values[at], axis)}" for at in (low, high))
    caption += "is lowest {}, and highest {}.".format(*ends)
    if against := [title for title, mean in means.items() if mean[high] < mean[low]]:
        caption += f" For {joined(against)}, the first of these is the higher."
    return Chart("Partial dependence", drawn, caption)
