"""How a table's target is spread, with the sentence that says what to see."""

import numpy as np
import plotly.graph_objects as go

from gbt.data.dataset import Dataset
from gbt.data.phrases import amount, counted, quoted
from gbt.figures.theme import TEST_COLOUR, class_colour, figure, plain

HEIGHT = 220
COMPACT = {"margin_t": 5, "dragmode": False}
#: A class with fewer rows than this cannot be both learned and tested.
FEW_ROWS = 10


def target_spread(dataset: Dataset) -> tuple[go.Figure, str]:
    return (_histogram if dataset.is_regression else _class_balance)(dataset)


def _short(name: str) -> str:
    return name if len(name) < 20 else name[:18] + "…"


def _class_balance(dataset: Dataset) -> tuple[go.Figure, str]:
    counts, names = np.bincount(dataset.target), dataset.classes
    places = list(range(len(names)))
    bars = go.Bar(
        x=counts,
        y=places,
        orientation="h",
        marker_color=[class_colour(k) for k in places],
        text=[f"{count:,}" for count in counts],
        textposition="outside",
        hoverinfo="skip",
    )
    height = int(np.clip(110 + 24 * len(names), 180, 2 * HEIGHT))
    drawn = figure([bars], "Rows", _short(dataset.target_name), height=height, **COMPACT)
    drawn.update_xaxes(range=(0, 1.2 * counts.max()))
    labels = [plain(_short(name)) for name in names]
    drawn.update_yaxes(tickvals=places, ticktext=labels, autorange="reversed", showgrid=False)
    sentence = (
        f"Always guessing {quoted(names[counts.argmax()])} would be right for "
        f"{counts.max() / len(dataset):.1%} of the rows"
    )
    if counts.min() < FEW_ROWS:
        rarest = f"{quoted(names[counts.argmin()])} has only {counted(int(counts.min()), 'row')}"
        return drawn, f"{sentence}, and {rarest}, too few to score reliably."
    if len(names) == 2 and counts.min() < 0.15 * len(dataset):
        return drawn, f"{sentence}, so accuracy says little: models are ranked by AUC."
    return drawn, f"{sentence}, so a model must beat that."


def _histogram(dataset: Dataset) -> tuple[go.Figure, str]:
    counts, edges = np.histogram(dataset.target - dataset.target.min(), bins=40)
    middles = dataset.target.min() + (edges[:-1] + edges[1:]) / 2
    bars = go.Bar(x=middles, y=counts, marker_color=TEST_COLOUR, hoverinfo="skip")
    drawn = figure([bars], dataset.target_name, "Rows", height=HEIGHT, bargap=0.05, **COMPACT)
    low, high = (amount(x, 4) for x in np.percentile(dataset.target, [25, 75]))
    return drawn, f"Half of the values of {quoted(dataset.target_name)} lie from {low} to {high}."
