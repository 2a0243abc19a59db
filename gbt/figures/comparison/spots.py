"""Where a model does worst, and how it fares in each group of one column."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from gbt.data.phrases import quoted
from gbt.experiments.comparison.bootstrap import Estimate
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.comparison.weak_spots import Kind, Rate, SegmentScores, WeakSpot
from gbt.figures.comparison.chart import (
    USUAL_HEIGHT,
    WITH_INTERVAL,
    Chart,
    model_colour,
    named_ticks,
    percent,
    threshold_text,
)
from gbt.figures.comparison.scores import heading
from gbt.figures.theme import TRAIN_COLOUR, figure
from gbt.models.metrics import MAE

FAULTS: dict[Kind, str] = {
    "misses": "Misses",
    "false_alarms": "False alarms",
    "errors": "Errors",
    "large_errors": "Large errors",
}


def _cell(estimate: Estimate, text: Callable[[float], str], form: str) -> str:
    if np.isnan(estimate.value):
        return "–"
    return form.format(score=text(estimate.value), low=text(estimate.low), high=text(estimate.high))


def _count(rate: Rate) -> str:
    return f"{rate.n_faults:,} of {rate.n_cases:,}"


def spot_table(spots: Sequence[WeakSpot], form: str = WITH_INTERVAL) -> pd.DataFrame:
    """Only the first column holds users' text."""
    return pd.DataFrame(
        {
            "Where": f"{spot.column} is {spot.values}",
            "Rows": f"{spot.n_rows:,}",
            "Fault": f"{FAULTS[spot.kind]}: {_count(spot.here)}",
            "Rate here": _cell(spot.here.share, percent, form),
            "Elsewhere": percent(spot.elsewhere.share.value),
        }
        for spot in spots
    )


def spot_sentence(found: Comparison, spot: WeakSpot) -> str:
    """Of "it", the model."""
    rows = f"{_count(spot.here)} rows"
    if spot.kind == "misses":
        fault = f"misses {rows} of class {quoted(found.classes[1])}"
    elif spot.kind == "false_alarms":
        fault = f"raises a false alarm on {rows} of class {quoted(found.classes[0])}"
    else:
        fault = f"{'is wrong' if found.classes else 'makes a large error'} on {rows}"
    elsewhere = percent(spot.elsewhere.share.value)
    return f"where {spot.column} is {spot.values}, it {fault} ({elsewhere} elsewhere)."


def spots_caption(
    found: Comparison, outcome: Outcome, spots: Sequence[WeakSpot], threshold: float
) -> str:
    if not found.beats_baseline(outcome):
        return f"None stands out: {outcome.title} does not clearly beat the baseline at all."
    if not spots:
        return (
            f"None found: in no group of the {len(found.target):,} held-out rows does "
            f"{outcome.title} go wrong clearly more often than in the rest. A small one may hide."
        )
    return (
        f"Groups of held-out rows where {outcome.title} does worse than chance explains, with 95% "
        f"intervals. {_meaning(found, outcome, threshold)}"
    )


def _meaning(found: Comparison, outcome: Outcome, threshold: float) -> str:
    if len(found.classes) == 2:
        no, yes = map(quoted, found.classes)
        return (
            f"At a threshold of {threshold_text(threshold)}, misses are counted among the rows of "
            f"class {yes}, and false alarms among those of class {no}."
        )
    [fault] = found.scored(outcome, threshold).faults
    return "" if found.classes else f"The fifth of errors above {MAE.text(fault.limit)} are large."


def segment_table(
    found: Comparison, segments: Sequence[SegmentScores], form: str = WITH_INTERVAL
) -> pd.DataFrame:
    """Only the first column holds users' text."""
    metric = found.metrics[0]
    return pd.DataFrame(
        {"Group": segment.name, "Rows": f"{segment.n_rows:,}"}
        | {heading(metric): _cell(segment.score, metric.text, form)}
        | {FAULTS[kind]: _count(rate) for kind, rate in segment.rates.items()}
        for segment in segments
    )


def segment_chart(outcome: Outcome, column: str, segments: Sequence[SegmentScores]) -> Chart:
    kinds, traces = list(segments[0].rates), []
    shifts = (-0.14, 0.14) if len(kinds) > 1 else (0,)
    for kind, shift, colour in zip(
        kinds, shifts, (model_colour(outcome), TRAIN_COLOUR), strict=False
    ):
        rate, low, high = np.array([segment.rates[kind].share for segment in segments]).T
        dots = {"type": "scatter", "mode": "markers", "name": FAULTS[kind], "cliponaxis": False}
        dots |= {"x": rate, "y": np.arange(len(segments)) + shift, "hoverinfo": "x+name"}
        bars = {"array": high - rate, "arrayminus": rate - low, "width": 0, "thickness": 2}
        traces.append(dots | {"marker": {"color": colour, "size": 10}, "error_x": bars})
    drawn = figure(
        traces,
        "Rate, with its 95% interval",
        column,
        xaxis={"tickformat": ".0%", "rangemode": "tozero", "showgrid": True},
        yaxis=named_ticks([s.name for s in segments])
        | {"range": (len(segments) - 0.5, -0.5), "showgrid": False},
        showlegend=True,
        height=max(USUAL_HEIGHT, 100 + 30 * len(segments)),
    )
    caption = " ".join(_extremes(kind, segments) for kind in kinds)
    return Chart("Faults in each group", drawn, caption)


def _extremes(kind: Kind, segments: Sequence[SegmentScores]) -> str:
    rates = {s.name: s.rates[kind].share.value for s in segments if s.rates[kind].n_cases}
    low, high = (pick(rates, key=rates.__getitem__) for pick in (min, max))
    if percent(rates[low]) == percent(rates[high]):
        return f"{FAULTS[kind]}: {percent(rates[low])} throughout."
    return f"{FAULTS[kind]}: from {percent(rates[low])} ({low}) to {percent(rates[high])} ({high})."
