"""What all of a comparison's charts have in common."""

import re
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from gbt.data.phrases import amount
from gbt.experiments.comparison.results import Outcome
from gbt.figures.theme import TRAIN_COLOUR, colour_of_model, plain

USUAL_HEIGHT = 320
WITH_INTERVAL = "{score} ({low} to {high})"


@dataclass(frozen=True)
class Chart:
    title: str
    figure: go.Figure
    #: Plain text, saying what to see.
    caption: str

    @property
    def key(self) -> str:
        return re.sub(r"\W", "_", self.title.lower())


def percent(share: float) -> str:
    """With a decimal where that keeps it from looking like none or all."""
    if 0 < share < 0.0095:
        return f"{amount(100 * share, 1)}%" if share >= 0.00005 else "0%"
    return f"{share:.1%}" if 0.995 <= share < 0.9995 else f"{share:.0%}"


def threshold_text(threshold: float) -> str:
    return f"{threshold:.2f}" if threshold == round(threshold, 2) else amount(threshold)


def model_colour(outcome: Outcome) -> str:
    return colour_of_model(outcome.name)


def model_line(outcome: Outcome, x: Any, y: Any, mode: str = "lines") -> dict[str, Any]:
    line = {"color": model_colour(outcome), "width": 2.5}
    return {"type": "scatter", "x": x, "y": y, "mode": mode, "name": outcome.title, "line": line}


def guide_line(x: Any, y: Any) -> dict[str, Any]:
    line = {"color": TRAIN_COLOUR, "width": 1, "dash": "dot"}
    hidden = {"showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "x": x, "y": y, "mode": "lines", "line": line} | hidden


def named_ticks(names: Any) -> dict[str, Any]:
    """For an axis of positions 0, 1, 2: names that look like numbers, or alike, stay apart."""
    short = (name if len(name) <= 24 else name[:23] + "…" for name in map(str, names))
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name) for name in short]}
    return ticks | {"title_standoff": 12}
