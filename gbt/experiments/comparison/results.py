"""What a comparison found: plain data, small enough to send from a worker after every step."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from gbt.experiments.comparison.bootstrap import Lead, interval
from gbt.experiments.comparison.explanation import Explanation
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.verdict import Verdict, verdict
from gbt.models.fitted import Fitted
from gbt.models.metrics import R2, ROC_AUC, Metric, metrics_for, row_losses
from gbt.models.registry import BASELINE, Parameters
from gbt.models.search import Trial


@dataclass(frozen=True, eq=False)
class Outcome:
    #: Its name in MODELS.
    name: str
    title: str
    parameters: Parameters
    #: Every candidate's cross-validated score, and the one that was chosen.
    trials: list[Trial]
    chosen: Trial
    #: For the held-out rows.
    predicted: np.ndarray
    scores: dict[str, float]
    resamples: dict[str, np.ndarray]
    seconds: dict[str, float]
    notes: tuple[str, ...]

    @property
    def settings(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.parameters.items())


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    request: Request
    classes: tuple[str, ...]
    #: Positions in the data set.
    train_rows: np.ndarray
    test_rows: np.ndarray
    #: The held-out rows' targets, and the numbers that they share with their copies.
    target: np.ndarray
    groups: np.ndarray
    plan_notes: tuple[str, ...]
    outcomes: tuple[Outcome, ...] = ()
    explanation: Explanation | None = None
    #: By title. They can be large, so a worker keeps them to itself.
    models: dict[str, Fitted] = field(default_factory=dict)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return metrics_for(len(self.classes))

    @property
    def is_scored(self) -> bool:
        return len(self.outcomes) == len(self.request.models)

    @property
    def contenders(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.name != BASELINE]

    @cached_property
    def ranking(self) -> list[Outcome]:
        """Best first, by the leading metric and then by loss."""
        metric = self.metrics[0]
        return sorted(
            self.outcomes,
            key=lambda outcome: (
                -metric.sign * round(outcome.scores[metric.name], 12),
                row_losses(self.target, outcome.predicted).mean(),
            ),
        )

    @property
    def ranked_contenders(self) -> list[Outcome]:
        return [outcome for outcome in self.ranking if outcome.name != BASELINE]

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each model, best first: its held-out scores and its times in seconds."""
        rows = {outcome.title: outcome.scores | outcome.seconds for outcome in self.ranking}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @property
    def intervals(self) -> pd.DataFrame:
        """The 95% bootstrap interval of each score, in columns such as `roc_auc_low`."""
        rows = {
            outcome.title: {
                f"{name}_{end}": value
                for name, resamples in outcome.resamples.items()
                for end, value in zip(("low", "high"), interval(resamples), strict=True)
            }
            for outcome in self.ranking
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @property
    def parameters(self) -> dict[str, Parameters]:
        return {outcome.title: outcome.parameters for outcome in self.ranking}

    @property
    def notes(self) -> list[str]:
        return [*self.plan_notes, *(note for outcome in self.outcomes for note in outcome.notes)]

    @cached_property
    def n_records(self) -> int:
        """The different held-out records that the ranking rests on; for AUC, the rarer class's."""
        parts = [self.target == 0, self.target == 1] if self.metrics[0] is ROC_AUC else [...]
        return min(len(np.unique(self.groups[part])) for part in parts)

    @property
    def leads(self) -> dict[str, Lead]:
        """How far the best model is ahead of each other one, nearest first."""
        (leader, *others), name, sign = self.ranking, self.metrics[0].name, self.metrics[0].sign
        return {
            other.title: Lead.of(
                max(sign * (leader.scores[name] - other.scores[name]), 0.0),
                leader.resamples[name] - other.resamples[name],
                self.n_records,
                len(others),
            )
            for other in others
        }

    @property
    def conclusion(self) -> Verdict:
        leader, metric = self.ranking[0], self.metrics[0]
        if (r2 := leader.scores.get("r2", 1)) < 0 and leader.name != BASELINE:
            # As on a random walk, where the baseline's mean is merely even more out of date.
            evidence = f"{leader.title} scores best, but its R² is {R2.text(r2)}"
            return Verdict(
                "No model predicts the held-out rows.", f"{evidence}: their mean is nearer."
            )
        unit = "group" if len(self.groups) >= 2 * len(np.unique(self.groups)) else "row"
        return verdict(
            leader.title, leader.scores[metric.name], metric, self.leads, self.n_records, unit
        )

    @property
    def verdict(self) -> str:
        words = " ".join(self.conclusion)
        return words if self.is_scored else f"Only the finished models are ranked. {words}"

    def __repr__(self) -> str:
        return f"{self.scores}\n{self.verdict}" if self.is_scored else "An unfinished comparison"
