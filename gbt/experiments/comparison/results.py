"""What a comparison found: plain data, small enough to send from a worker after every step."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.phrases import listed
from gbt.experiments.comparison.bootstrap import Estimate, Lead, count_records, interval
from gbt.experiments.comparison.decision import USUAL_THRESHOLD, Decision, Goal
from gbt.experiments.comparison.explanation import Explanation
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.verdict import FEWEST_RECORDS, Verdict, verdict
from gbt.experiments.comparison.weak_spots import Scored, WeakSpot
from gbt.models.fitted import Fitted
from gbt.models.metrics import R2, Metric, metrics_for, row_losses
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

    def in_folds(self, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Whether training rows are positive, and the chance that fits without them gave."""
        assert self.chosen.out_of_fold
        rows, predicted = self.chosen.out_of_fold
        return dataset.target[rows] == 1, predicted[:, 1]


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
    #: The same models over outer folds, if someone has asked for the steadier verdict.
    outer: Comparison | None = None
    #: By title. They can be large, so a worker keeps them to itself.
    models: dict[str, Fitted] = field(default_factory=dict)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return metrics_for(len(self.classes))

    @property
    def digest(self) -> tuple[Request, tuple[str, ...]]:
        """With its data set's, it decides where results made from it are cached."""
        return self.request, tuple(outcome.name for outcome in self.outcomes)

    @property
    def widening(self) -> float:
        """How many times wider an interval is than the bootstrap alone would make it."""
        return 1.0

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

    def outcome(self, title: str | None = None) -> Outcome:
        """By default, the best that is not the baseline."""
        outcomes = {outcome.title: outcome for outcome in self.ranked_contenders}
        if title is not None and title not in outcomes:
            raise ValueError(f"There is no model {title!r}; choose from {listed(outcomes, 12)}.")
        return outcomes[title or next(iter(outcomes))]

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each model, best first: its held-out scores and its times in seconds."""
        rows = {outcome.title: outcome.scores | outcome.seconds for outcome in self.ranking}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def estimate(self, outcome: Outcome, metric: Metric) -> Estimate:
        score = outcome.scores[metric.name]
        ends = score + self.widening * (np.array(interval(outcome.resamples[metric.name])) - score)
        least, most = -np.inf if metric is R2 else 0, 1 if metric.sign > 0 else np.inf
        return Estimate(score, *ends.clip(least, most).tolist())

    @property
    def intervals(self) -> pd.DataFrame:
        """The 95% bootstrap interval of each score, in columns such as `roc_auc_low`."""
        rows = {
            outcome.title: {
                f"{metric.name}_{end}": getattr(self.estimate(outcome, metric), end)
                for metric in self.metrics
                for end in ("low", "high")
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
        return count_records(self.metrics[0], self.target, self.groups)

    def lead(self, first: Outcome, second: Outcome) -> Lead:
        name, sign = self.metrics[0].name, self.metrics[0].sign
        return Lead.of(
            max(sign * (first.scores[name] - second.scores[name]), 0.0),
            self.widening * (first.resamples[name] - second.resamples[name]),
            self.n_records,
            len(self.outcomes) - 1,
        )

    @property
    def leads(self) -> dict[str, Lead]:
        """How far the best model is ahead of each other one, nearest first."""
        leader, *others = self.ranking
        return {other.title: self.lead(leader, other) for other in others}

    @property
    def is_undecided(self) -> bool:
        return self.n_records < FEWEST_RECORDS or not all(x.is_clear for x in self.leads.values())

    def beats_baseline(self, outcome: Outcome) -> bool:
        [baseline] = (other for other in self.outcomes if other.name == BASELINE)
        return self.n_records >= FEWEST_RECORDS and self.lead(outcome, baseline).is_clear

    def threshold(self, outcome: Outcome, goal: Goal, dataset: Dataset) -> float:
        """Chosen from what the folds predicted for training rows: no held-out row has a say."""
        if len(self.classes) != 2:
            return USUAL_THRESHOLD
        return goal.threshold(*outcome.in_folds(dataset))

    def decision(self, outcome: Outcome, goal: Goal, dataset: Dataset) -> Decision:
        threshold = self.threshold(outcome, goal, dataset)
        return Decision.of(threshold, goal, self.target == 1, outcome.predicted[:, 1], self.groups)

    def decisions(self, goal: Goal, dataset: Dataset) -> pd.DataFrame:
        rows = {o.title: self.decision(o, goal, dataset).columns() for o in self.ranking}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def scored(self, outcome: Outcome, threshold: float) -> Scored:
        return Scored(self.target, outcome.predicted, self.groups, threshold)

    def spots(self, outcome: Outcome, rows: pd.DataFrame, threshold: float) -> list[WeakSpot]:
        """A model that has learned nothing has no weak spots: it is weak everywhere."""
        has_learned = self.beats_baseline(outcome)
        return self.scored(outcome, threshold).weak_spots(rows) if has_learned else []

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
