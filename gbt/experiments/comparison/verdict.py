"""The ranking in plain words, claiming no more than the held-out rows can show."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from gbt.data.phrases import counted, joined
from gbt.experiments.comparison.bootstrap import Lead
from gbt.models.metrics import ROC_AUC, Metric
from gbt.models.registry import BASELINE, MODELS

#: With fewer records, the bootstrap's own error is too large to trust.
FEWEST_RECORDS = 5


class Verdict(NamedTuple):
    finding: str
    evidence: str


def verdict(
    leader: str,
    score: float,
    metric: Metric,
    leads: Mapping[str, Lead],
    n_records: int,
    unit: str = "row",
) -> Verdict:
    baseline, scored = MODELS[BASELINE].title, f"{metric.title} {metric.text(score)}"
    if n_records < FEWEST_RECORDS:
        of_what = " of the rarer class" if metric is ROC_AUC else ""
        return Verdict(
            f"The models cannot be told apart on so few {unit}s.",
            f"{leader} scores best ({scored}), "
            f"but on only {counted(n_records, f'held-out {unit}')}{of_what}.",
        )
    if leader == baseline:
        return Verdict(
            "No model beats the baseline.", f"It ignores every column, yet scores best ({scored})."
        )

    def over(rival: str) -> str:
        lead = leads[rival]
        size, margin = (metric.text(value, score) for value in (lead.size, lead.margin))
        if 1e-9 < lead.margin < 1 and float(margin) == 0:
            # With many rows, a gap can be clear and yet too small for a score's decimals.
            decimals = -math.floor(math.log10(lead.margin))
            size, margin = (f"{value:.{decimals}f}" for value in (lead.size, lead.margin))
        return f"{size} ± {margin}"

    if not leads[baseline].is_clear:
        return Verdict(
            "No model clearly beats the baseline, which ignores every column.",
            f"{leader} scores best ({scored}), but its lead of {over(baseline)} could be chance.",
        )
    level = [title for title, lead in leads.items() if not lead.is_clear]
    behind = [title for title in leads if title not in level]
    beaten = ["the baseline" if title == baseline else title for title in behind]
    if not level:
        return Verdict(
            f"{leader} is best.",
            f"With {scored}, it leads {behind[0]} by {over(behind[0])}, which is more than chance.",
        )
    return Verdict(
        f"{leader} scores best, but cannot be told apart from {joined(level, 'or')}.",
        f"With {scored}, its lead over {level[0]} is {over(level[0])}, which could be chance. "
        f"It clearly beats {joined(beaten)}.",
    )
