"""What `gbt.compare` returns: a comparison that has its data, and so can be asked for more."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from typing import Self

import pandas as pd

from gbt.data.cells.years import as_dates
from gbt.data.dataset import Dataset
from gbt.data.schema import column_name
from gbt.experiments.comparison.decision import USUAL_THRESHOLD, goal_of
from gbt.experiments.comparison.outer_folds import OuterComparison, score_outer_folds
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.progress import last_result

SPOT_COLUMNS = ["column", "values", "rows", "kind", "faults", "cases"]
SPOT_COLUMNS += ["rate", "rate_low", "rate_high", "rate_elsewhere"]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Comparison):
    dataset: Dataset = field(kw_only=True)

    @classmethod
    def of(cls, found: Comparison, dataset: Dataset) -> Self:
        return cls(**{f.name: getattr(found, f.name) for f in fields(found)}, dataset=dataset)

    def decide(
        self,
        *,
        miss: float | None = None,
        false_alarm: float | None = None,
        capacity: float | None = None,
        threshold: float | None = None,
    ) -> pd.DataFrame:
        """For each model, a threshold chosen on the folds and what it does on held-out rows.

        Give what a `miss` and a `false_alarm` cost, or as `capacity` the share of rows that can be
        acted on, or a `threshold` of your own.
        """
        if len(self.classes) != 2:
            raise ValueError("A threshold needs a target with two classes.")
        return self.decisions(goal_of(miss, false_alarm, capacity, threshold), self.dataset)

    def scores_by(
        self, column: Hashable, model: str | None = None, threshold: float = USUAL_THRESHOLD
    ) -> pd.DataFrame:
        """The held-out scores of a model, by default the best, in each group of a column."""
        rows = self._held_out()
        table: list[dict[str, float]] = []
        scored = self.scored(self.outcome(model), threshold)
        segments = scored.by(rows[column_name(list(rows), column)])
        for segment in segments:
            table.append({"rows": segment.n_rows} | segment.score.columns(self.metrics[0].name))
            for kind, rate in segment.rates.items():
                table[-1] |= rate.share.columns(kind)
        return pd.DataFrame(table, pd.Index([segment.name for segment in segments], name=column))

    def weak_spots(
        self, model: str | None = None, threshold: float = USUAL_THRESHOLD
    ) -> pd.DataFrame:
        """The groups in which a model, by default the best, does worse than chance explains."""
        rows = [
            (s.column, s.values, s.n_rows, s.kind, *s.here[:2], *s.here.share, s.elsewhere.share[0])
            for s in self.spots(self.outcome(model), self._held_out(), threshold)
        ]
        return pd.DataFrame(rows, columns=SPOT_COLUMNS)

    def over_outer_folds(self) -> OuterComparison:
        """The comparison again for each of five folds, so that every row is scored."""
        return last_result(score_outer_folds(self.dataset, self.request))

    def _held_out(self) -> pd.DataFrame:
        rows = self.dataset.features.iloc[self.test_rows].copy()
        for name in self.dataset.dates:
            rows[name] = as_dates(rows[name].to_numpy())
        return rows
