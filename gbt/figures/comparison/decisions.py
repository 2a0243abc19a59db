"""A threshold's consequences: as numbers with intervals, and beside every other threshold's."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.phrases import amount, quoted
from gbt.experiments.comparison.bootstrap import Estimate
from gbt.experiments.comparison.decision import (
    USUAL_THRESHOLD,
    Capacity,
    Costs,
    Decision,
    Goal,
    cuts,
)
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.figures.comparison.chart import (
    Chart,
    guide_line,
    model_colour,
    model_line,
    percent,
    threshold_text,
)
from gbt.figures.theme import TRAIN_COLOUR, figure

CURVE_POINTS = 200


class Reading(NamedTuple):
    title: str
    meaning: str
    value: str
    #: Empty where there was nothing to measure.
    interval: str


def readings(decision: Decision) -> list[Reading]:
    def reading(title: str, meaning: str, of: Estimate, text: Callable[[float], str]) -> Reading:
        if np.isnan(of.value):
            return Reading(title, meaning, "–", "")
        return Reading(title, meaning, text(of.value), f"{text(of.low)} to {text(of.high)}")

    measures: list[tuple[str, str, Estimate | None, Callable[[float], str]]] = [
        ("Cost per row", "What the mistakes cost, spread over all rows.", decision.cost, amount),
        ("Acted on", "The share of all rows above the threshold.", decision.acted_on, percent),
        ("Recall", "The share of the positive rows that is found.", decision.recall, percent),
        ("Precision", "The share of those acted on that is positive.", decision.precision, percent),
        ("Lift", "Precision, against picking rows at random.", decision.lift, "{:.1f}×".format),
    ]
    return [reading(title, words, of, text) for title, words, of, text in measures if of]


def decision_table(found: Comparison, goal: Goal, dataset: Dataset) -> pd.DataFrame:
    def row(outcome: Outcome) -> dict[str, str]:
        decision = found.decision(outcome, goal, dataset)
        cells = {
            r.title: f"{r.value} ({r.interval})".removesuffix(" ()") for r in readings(decision)
        }
        return {"Model": outcome.title, "Threshold": threshold_text(decision.threshold)} | cells

    return pd.DataFrame(map(row, found.ranking))


def goal_text(goal: Goal) -> str:
    if isinstance(goal, Costs):
        return (
            f"A miss costs {amount(goal.miss, 6)} and a false alarm {amount(goal.false_alarm, 6)}. "
            "Each model's threshold is the one that cost least in the folds of the training rows."
        )
    if isinstance(goal, Capacity):
        return (
            f"Up to {percent(goal.share)} of the rows can be acted on. Each model's threshold is "
            "the lowest that kept to this in the folds of the training rows."
        )
    return f"Rows are acted on above a probability of {threshold_text(goal.value)}."


def trade_off(
    found: Comparison, outcome: Outcome, goal: Goal, decision: Decision, dataset: Dataset
) -> Chart:
    """The same curve for the folds, which choose the threshold, and for the held-out rows."""
    parts = outcome.in_folds(dataset), (found.target == 1, outcome.predicted[:, 1])
    if isinstance(goal, Costs):
        assert decision.cost
        curves = [_costs(goal, y, chance, decision.threshold) for y, chance in parts]
        lines = _lines(outcome, curves, decision.threshold, decision.cost)
        drawn = figure(lines, "Threshold", "Cost per row", xaxis={"range": (-0.02, 1.02)})
        # The ends can cost so much that the valley between them would look flat.
        top = min(max(y.max() for _, y in curves), 3 * max(decision.cost.high, curves[0][1].min()))
        drawn.update_yaxes(range=(0, 1.05 * top))
        return Chart("Cost at each threshold", drawn, _saving(found, goal, decision))
    curves = [_gains(*part) for part in parts]
    lines = _lines(outcome, curves, decision.acted_on.value, decision.recall)
    unit = {"range": (-0.02, 1.02), "tickformat": ".0%"}
    drawn = figure(
        [guide_line([0, 1], [0, 1]), *lines], "Rows acted on", "Recall", xaxis=unit, yaxis=unit
    )
    caption = (
        f"Acting on the likeliest {percent(decision.acted_on.value)} of the held-out rows finds "
        f"{percent(decision.recall.value)} of class {quoted(found.classes[1])}. "
        "Rows picked at random would follow the diagonal."
    )
    if isinstance(goal, Capacity):
        caption = f"The threshold keeps to {percent(goal.share)} in the folds. {caption}"
    return Chart("Found for the effort", drawn, caption)


type Curve = tuple[np.ndarray, np.ndarray]


def _costs(goal: Costs, is_positive: np.ndarray, chance: np.ndarray, chosen: float) -> Curve:
    at = np.r_[np.linspace(0, 1, CURVE_POINTS + 1), np.quantile(chance, np.linspace(0, 1, 50))]
    at = np.unique(np.r_[at, chosen])
    misses, spared = (
        np.searchsorted(np.sort(chance[k]), at, "right") for k in (is_positive, ~is_positive)
    )
    return at, goal.of(misses, np.sum(~is_positive) - spared) / len(chance)


def _gains(is_positive: np.ndarray, chance: np.ndarray) -> Curve:
    _, hits, alarms = cuts(is_positive, chance)
    kept = np.unique(np.linspace(0, len(hits) - 1, CURVE_POINTS).round().astype(int))
    return (hits + alarms)[kept] / len(chance), hits[kept] / max(hits[-1], 1)


def _lines(outcome: Outcome, curves: list[Curve], x: float, y: Estimate) -> list[dict[str, Any]]:
    folds, held_out = (model_line(outcome, *np.array(curve, np.float32)) for curve in curves)
    folds |= {"name": "In the folds", "line": {"color": TRAIN_COLOUR, "width": 1.5}}
    dot = model_line(outcome, [x], [y.value], "markers") | {"name": "This threshold"}
    dot["marker"] = {"size": 12, "color": model_colour(outcome)}
    dot["error_y"] = {"array": [y.high - y.value], "arrayminus": [y.value - y.low]}
    return [folds, held_out | {"name": "Held out"}, dot]


def _saving(found: Comparison, goal: Costs, decision: Decision) -> str:
    assert decision.cost and decision.saving
    cost, saving = decision.cost.value, decision.saving
    usual, positives = cost + saving.value, found.target.mean()
    words = f"The folds cost least at {threshold_text(decision.threshold)}. On held-out rows, that "
    if amount(usual) == amount(cost):
        words += f"costs the same as {USUAL_THRESHOLD} does."
    else:
        change = f"{percent(abs(saving.value) / usual)} " if usual > 1e-9 * cost else ""
        doubt = ", which could be chance" if saving.low <= 0 <= saving.high else ""
        words += (
            f"costs {change}{'less' if cost < usual else 'more'} than {USUAL_THRESHOLD} does "
            f"({amount(cost)} a row against {amount(usual)}){doubt}."
        )
    nobody, everybody = goal.miss * positives, goal.false_alarm * (1 - positives)
    return f"{words} Never acting costs {amount(nobody)}, and always acting {amount(everybody)}."
