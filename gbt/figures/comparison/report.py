"""A comparison as one HTML file, which holds everything that it shows and fetches nothing."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template

import pandas as pd
from plotly.offline import get_plotlyjs

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.decision import Goal
from gbt.experiments.comparison.predictions import worst_rows
from gbt.experiments.comparison.results import Comparison
from gbt.figures.comparison import decisions, mistakes, reasons, scores, spots
from gbt.figures.comparison.chart import Chart


def html_report(
    found: Comparison, dataset: Dataset, rows: pd.DataFrame, notes: Sequence[str], goal: Goal
) -> str:
    """`rows` are the held-out rows as the user knows them; `notes` say how they were read."""
    leader, outer = found.outcome(), found.outer
    threshold = found.threshold(leader, goal, dataset)
    weak = found.spots(leader, rows.drop(columns=dataset.target_name, errors="ignore"), threshold)
    tables = [(scores.score_table(found), scores.score_caption(found))]
    if outer:
        tables.insert(0, (scores.score_table(outer), scores.outer_caption(found)))
    decision = ""
    if len(found.classes) == 2:
        words = f"{decisions.goal_text(goal)} All else is for held-out rows, with 95% intervals."
        decision = "<h2>Decision</h2>" + _told(
            decisions.decision_table(found, goal, dataset), words
        )
    template = Template(files(__package__).joinpath("report.html").read_text("utf-8"))
    return template.substitute(
        name=escape(dataset.name),
        target=escape(dataset.target_name),
        verdict=escape((outer or found).verdict),
        scores="".join(_told(*each) for each in tables),
        decision=decision,
        spots=_told(spots.spot_table(weak), spots.spots_caption(found, leader, weak, threshold)),
        settings=_table(scores.settings_table(found)),
        notes="".join(f"<li>{escape(note)}</li>" for note in (*notes, *found.notes)),
        charts="".join(map(_section, _charts(found, dataset, goal))),
        leader=escape(leader.title),
        worst=_table(worst_rows(found, leader, rows, threshold)),
        plotly=get_plotlyjs(),
    )


def _charts(found: Comparison, dataset: Dataset, goal: Goal) -> Iterator[Chart]:
    explanation, label, leader = found.explanation, mistakes.default_class(found), found.outcome()
    if explanation and explanation.plane:
        yield reasons.surfaces(found, explanation, dataset)
    if len(found.classes) == 2:
        yield decisions.trade_off(
            found, leader, goal, found.decision(leader, goal, dataset), dataset
        )
    if found.classes:
        yield mistakes.confusion(found, leader, found.threshold(leader, goal, dataset))
    if len(found.contenders) > 1:
        yield scores.leads(found.outer or found)
    if found.classes:
        yield from (curve(found, label) for curve in mistakes.CLASS_CURVES)
    else:
        yield mistakes.predicted_against_actual(found, leader, dataset.target_name)
    if explanation:
        yield scores.loss_by_trees(found, explanation, dataset)
        yield reasons.importance(found, explanation, dataset)
        for column in explanation.dependence:
            yield reasons.dependence(found, explanation, dataset, column, label)


def _table(frame: pd.DataFrame) -> str:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), "str"))  # No "<NA>".
    return frame.to_html(index=False, border=0, na_rep="", escape=True)


def _told(frame: pd.DataFrame, caption: str) -> str:
    table = f'<div class="scroll">{_table(frame)}</div>' if len(frame) else ""
    return f'{table}<p class="aside">{escape(caption)}</p>'


def _section(shown: Chart) -> str:
    config = {"displaylogo": False, "showSendToCloud": False}
    chart = shown.figure.to_html(config, include_plotlyjs=False, full_html=False)
    is_wide = (shown.figure.layout.meta or {}).get("columns", 1) > 1
    return (
        f'<figure class="{"wide" if is_wide else ""}"><h3>{escape(shown.title)}</h3>{chart}'
        f"<figcaption>{escape(shown.caption)}</figcaption></figure>"
    )
