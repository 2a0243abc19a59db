"""A comparison as one HTML file, which holds everything that it shows and fetches nothing."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template

import pandas as pd
from plotly.offline import get_plotlyjs

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.predictions import worst_rows
from gbt.experiments.comparison.results import Comparison
from gbt.figures.comparison import mistakes, reasons, scores
from gbt.figures.comparison.chart import Chart


def html_report(
    found: Comparison, dataset: Dataset, rows: pd.DataFrame, notes: Sequence[str]
) -> str:
    """`rows` are the held-out rows as the user knows them; `notes` say how they were read."""
    leader = found.ranking[0]
    template = Template(files(__package__).joinpath("report.html").read_text("utf-8"))
    return template.substitute(
        name=escape(dataset.name),
        target=escape(dataset.target_name),
        verdict=escape(found.verdict),
        scores=_table(scores.score_table(found)),
        scores_caption=escape(scores.score_caption(found)),
        settings=_table(scores.settings_table(found)),
        notes="".join(f"<li>{escape(note)}</li>" for note in (*notes, *found.notes)),
        charts="".join(map(_section, _charts(found, dataset))),
        leader=escape(leader.title),
        worst=_table(worst_rows(found, leader, rows)),
        plotly=get_plotlyjs(),
    )


def _charts(found: Comparison, dataset: Dataset) -> Iterator[Chart]:
    explanation, label = found.explanation, mistakes.default_class(found)
    if explanation and explanation.plane:
        yield reasons.surfaces(found, explanation, dataset)
        yield reasons.disagreement_map(found, explanation, dataset)
    if len(found.contenders) > 1:
        yield scores.leads(found)
    if found.classes:
        yield from (curve(found, label) for curve in mistakes.CLASS_CURVES)
        yield mistakes.confusion(found, found.ranking[0])
    else:
        yield mistakes.predicted_against_actual(found, found.ranking[0], dataset.target_name)
    if explanation:
        yield scores.loss_by_trees(found, explanation, dataset)
        yield reasons.importance(found, explanation, dataset)
        for column in explanation.dependence:
            yield reasons.dependence(found, explanation, dataset, column, label)


def _table(frame: pd.DataFrame) -> str:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), "str"))  # No "<NA>".
    return frame.to_html(index=False, border=0, na_rep="", escape=True)


def _section(shown: Chart) -> str:
    config = {"displaylogo": False, "showSendToCloud": False}
    chart = shown.figure.to_html(config, include_plotlyjs=False, full_html=False)
    is_wide = (shown.figure.layout.meta or {}).get("columns", 1) > 1
    return (
        f'<figure class="{"wide" if is_wide else ""}"><h3>{escape(shown.title)}</h3>{chart}'
        f"<figcaption>{escape(shown.caption)}</figcaption></figure>"
    )
