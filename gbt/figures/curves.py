"""Loss against stage, for any number of models on the same axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gbt.data.dataset import Dataset
from gbt.data.phrases import amount
from gbt.experiments.playground.run import Run
from gbt.figures.theme import SERIES_COLOURS, TEST_COLOUR, TRAIN_COLOUR, TRUTH_COLOUR, figure, plain


@dataclass(frozen=True)
class Curve:
    name: str
    loss: np.ndarray
    #: By default the next series colour.
    colour: str | None = None
    #: The stage of each loss; by default 0, 1, 2 and so on.
    stages: np.ndarray | None = None
    dash: str = "solid"
    #: Whether a dot marks its lowest point.
    mark_best: bool = False


def loss_name(dataset: Dataset) -> str:
    return "mean squared error" if dataset.is_regression else "log-loss"


def loss_text(loss: float) -> str:
    return f"{loss:.3f}" if 0.01 <= loss < 100 else amount(loss)


def loss_curves(
    curves: Sequence[Curve],
    y_title: str,
    *,
    floor: float | None = None,
    levels: Mapping[str, tuple[float, str]] | None = None,
    log_stages: bool = False,
    x_title: str = "Stage",
) -> go.Figure:
    """`levels` gives the (loss, colour) of models that have no stages, drawn as level lines."""
    traces: list[dict[str, Any]] = []
    first, last = int(log_stages), 1  # A logarithmic axis has no place for stage 0.
    for index, curve in enumerate(curves):
        colour = curve.colour or SERIES_COLOURS[index % len(SERIES_COLOURS)]
        stages = np.arange(len(curve.loss)) if curve.stages is None else np.asarray(curve.stages)
        loss, last = np.asarray(curve.loss), max(last, int(stages[-1]))
        shown = stages >= first
        line = _line(curve.name, stages[shown], loss[shown].astype(np.float32), colour, curve.dash)
        traces.append(line)
        best = int(np.argmin(loss))
        if curve.mark_best and shown[best]:
            dot = {"mode": "markers", "marker": {"size": 11, "color": colour}, "showlegend": False}
            traces.append(line | dot | {"x": [stages[best]], "y": [loss[best]], "name": "Lowest"})
    all_levels = dict(levels or {})
    if floor is not None:
        all_levels["Achievable floor"] = (floor, TRUTH_COLOUR)
    for name, (level, colour) in all_levels.items():
        traces.append(_line(name, [first, last], [level, level], colour, "dash"))
    drawn = figure(traces, f"{x_title} (log scale)" if log_stages else x_title, y_title)
    return drawn.update_xaxes(type="log", dtick=1) if log_stages else drawn


def _line(name: str, stages: Any, loss: Any, colour: str, dash: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": plain(name),
        "legendgroup": name,
        "x": stages,
        "y": loss,
        "line": {"color": colour, "dash": dash, "width": 2.5 if dash == "solid" else 1.5},
        "hovertemplate": "%{y:.4g} at %{x}",
    }


def mark_stage(drawn: go.Figure, stage: int, words: str) -> go.Figure:
    """Add an upright line, with its label on the side that has more room."""
    last = max(max(trace.x, default=1) for trace in drawn.data)
    middle = last**0.5 if drawn.layout.xaxis.type == "log" else last / 2
    anchor = "right" if stage > middle else "left"
    label = {"text": plain(words), "textposition": "end", "textangle": 0, "xanchor": anchor}
    return drawn.add_shape(
        type="line",
        x0=stage,
        x1=stage,
        y0=0,
        y1=1,
        yref="paper",
        line={"color": TRAIN_COLOUR, "width": 1, "dash": "dot"},
        label=label | {"yanchor": "top", "padding": 4},
    )


def run_curves(run: Run, log_stages: bool = False) -> go.Figure:
    """Train and test loss, with the best stage and the floor."""
    curves = [
        Curve("Train", run.train_loss, TRAIN_COLOUR),
        Curve("Test", run.test_loss, TEST_COLOUR, mark_best=True),
    ]
    y_title = loss_name(run.train).capitalize()
    drawn = loss_curves(curves, y_title, floor=run.floor, log_stages=log_stages)
    if run.best_stage >= log_stages:
        mark_stage(drawn, run.best_stage, f"Best stage: {run.best_stage:,}")
    return drawn
