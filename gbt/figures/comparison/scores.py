"""The scores with their intervals, the leader's margins, and loss against the number of trees."""

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.phrases import joined, quoted
from gbt.experiments.comparison.decision import guesses
from gbt.experiments.comparison.explanation import Explanation
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.figures.comparison.chart import WITH_INTERVAL, Chart, guide_line, model_colour, named_ticks
from gbt.figures.curves import Curve, loss_curves, loss_name, loss_text
from gbt.figures.theme import figure
from gbt.figures.trends import leaders
from gbt.models.metrics import Metric, row_losses

#: Of the rarer class, a share so small that the usual threshold is of no use.
FEW_FOUND = 0.25


def heading(metric: Metric) -> str:
    return metric.title[0].upper() + metric.title[1:]


def score_table(found: Comparison, form: str = WITH_INTERVAL) -> pd.DataFrame:
    def cell(outcome: Outcome, metric: Metric) -> str:
        score, low, high = found.estimate(outcome, metric)
        score_text, low_text, high_text = (metric.text(each, score) for each in (score, low, high))
        return form.format(score=score_text, low=low_text, high=high_text)

    return pd.DataFrame(
        {"Model": outcome.title}
        | {heading(metric): cell(outcome, metric) for metric in found.metrics}
        | {"Time": f"{sum(outcome.seconds.values()):,.1f} s"}
        for outcome in found.ranking
    )


def score_caption(found: Comparison) -> str:
    metric = found.metrics[0]
    caption = (
        f"Scores on {len(found.target):,} held-out rows, with 95% intervals, ranked by "
        f"{metric.title} ({'higher' if metric.sign > 0 else 'lower'} is better). "
        "The baseline ignores every column."
    )
    if len(found.classes) == 2 and found.ranked_contenders:
        leader, rarer = found.ranked_contenders[0], int(found.target.mean() <= 0.5)
        is_found = guesses(leader.predicted[found.target == rarer], 0.5) == rarer
        if is_found.mean() < FEW_FOUND:
            caption += (
                f" Accuracy says little here: at a threshold of 0.5, {leader.title} finds "
                f"{is_found.sum():,} of the {len(is_found):,} rows of class "
                f"{quoted(found.classes[rarer])}."
            )
    return caption


def outer_caption(found: Comparison) -> str:
    assert found.outer
    return " ".join(
        (*found.outer.plan_notes, f"All else uses the usual {len(found.target):,} held-out rows.")
    )


def settings_table(found: Comparison) -> pd.DataFrame:
    metric = found.metrics[0]
    return pd.DataFrame(
        {
            "Model": outcome.title,
            "Chosen settings": outcome.settings or "none",
            "Settings tried": str(len(outcome.trials)),
            f"{heading(metric)} in the folds": metric.text(outcome.chosen.score),
            "Tuning": f"{outcome.seconds['tune_seconds']:,.2f} s",
            "Fitting": f"{outcome.seconds['fit_seconds']:,.2f} s",
            "Predicting": f"{outcome.seconds['predict_seconds']:,.2f} s",
        }
        for outcome in found.ranking
    )


def leads(found: Comparison) -> Chart:
    leader, gaps = found.ranking[0], found.leads
    # The baseline is usually so far behind that it would squash the differences that matter.
    others = [other for other in found.ranked_contenders if other is not leader]
    bars = [
        {
            "type": "scatter",
            "x": [gaps[other.title].size],
            "y": [place],
            "error_x": {"array": [gaps[other.title].margin], "thickness": 2.5},
            "marker": {"color": model_colour(other), "size": 12},
            "mode": "markers",
            "name": other.title,
        }
        for place, other in enumerate(others)
    ]
    drawn = figure(
        [guide_line([0, 0], [-0.5, len(others) - 0.5]), *bars],
        f"How far behind {leader.title} in {found.metrics[0].title}",
        "Model",
        showlegend=False,
        yaxis=named_ticks([other.title for other in others]) | {"autorange": "reversed"},
    )
    unclear = joined([other.title for other in others if not gaps[other.title].is_clear])
    caption = "A bar that reaches zero is a gap that could be chance, " + (
        f"as it is for {unclear}." if unclear else "and here none does."
    )
    return Chart("The leader's margin", drawn, caption)


def loss_by_trees(found: Comparison, explanation: Explanation, dataset: Dataset) -> Chart:
    curves, levels, last = [], {}, {}
    for outcome in found.outcomes:
        last[outcome.title] = float(row_losses(found.target, outcome.predicted).mean())
        if outcome.title in explanation.losses:
            counts, losses = explanation.losses[outcome.title]
            curves.append(Curve(outcome.title, losses, model_colour(outcome), counts))
        else:
            levels[outcome.title] = (last[outcome.title], model_colour(outcome))
    loss = f"held-out {loss_name(dataset)}"
    drawn = loss_curves(curves, loss.capitalize(), levels=levels, log_stages=True, x_title="Trees")
    # A forest's first few trees are sure of themselves, and their loss is far off this scale.
    low, high = min(*last.values(), *(np.min(curve.loss) for curve in curves)), max(last.values())
    drawn.update_yaxes(range=(low - 0.08 * (high - low), high + 0.15 * (high - low)))
    lowest, best = leaders(last, min, loss_text)
    caption = (
        "Boosting adds its trees up and a forest averages them; dashed models do neither. The "
        f"lowest final {loss}, {lowest}, is that of {best}."
    )
    return Chart("Loss as trees are added", drawn, caption)
