"""How a model fares in each segment of a column, and where it does worse than chance explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import xlogy

from gbt.experiments.comparison.bootstrap import (
    CONFIDENCE,
    Estimate,
    count_records,
    resample_counts,
    resample_scores,
)
from gbt.experiments.comparison.decision import USUAL_THRESHOLD, guesses
from gbt.experiments.comparison.segments import Segments
from gbt.experiments.comparison.verdict import FEWEST_RECORDS
from gbt.models.metrics import metrics_for

type Kind = Literal["misses", "false_alarms", "errors", "large_errors"]
#: Of an amount's errors, this share counts as large.
LARGE_SHARE = 0.2
#: To be worth telling, a fault must be this many times as common as in the other rows.
TIMES_AS_COMMON = 1.25
FEWEST_ROWS = 10
MOST_SPOTS: dict[Kind, int] = {"misses": 3, "false_alarms": 2, "errors": 5, "large_errors": 5}
#: Two segments that share this much of their rows are one spot.
SAME_ROWS = 0.75


class Rate(NamedTuple):
    n_faults: int
    #: The rows in which the fault could happen.
    n_cases: int
    share: Estimate


@dataclass(frozen=True)
class Fault:
    """One way of being wrong, row by row."""

    kind: Kind
    is_possible: np.ndarray
    is_made: np.ndarray
    #: For large errors, the size that they exceed.
    limit: float = np.nan

    def is_commoner(self, is_in: np.ndarray) -> bool:
        here, there = (self.is_made[self.is_possible & side] for side in (is_in, ~is_in))
        return here.sum() * len(there) > TIMES_AS_COMMON * there.sum() * len(here)

    def rate(self, is_in: np.ndarray, groups: np.ndarray) -> Rate:
        is_case = is_in & self.is_possible
        made = self.is_made[is_case].astype(int)
        counts = resample_counts(made, 2, groups[is_case])
        share = made.mean() if len(made) else np.nan
        return Rate(int(made.sum()), len(made), Estimate.of(share, counts[:, 1] / counts.sum(1)))


@dataclass(frozen=True)
class SegmentScores:
    name: str
    n_rows: int
    #: In the metric that ranks the models.
    score: Estimate
    rates: dict[Kind, Rate]


@dataclass(frozen=True)
class WeakSpot:
    column: str
    #: Which of its values, in words.
    values: str
    n_rows: int
    kind: Kind
    here: Rate
    elsewhere: Rate


@dataclass(frozen=True)
class _Candidates:
    """Every set of rows that one column can pick out."""

    column: str
    codes: np.ndarray
    names: list[str]
    #: (candidates, segments): whether the one takes in the other.
    takes: np.ndarray

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        segments = Segments.of(column)
        names, unions = zip(*segments.unions(), strict=True)
        takes = np.zeros((len(names), len(segments.names)), bool)
        for row, union in zip(takes, unions, strict=True):
            row[union] = True
        return cls(str(column.name), segments.codes, list(names), takes)

    def surprise(self, fault: Fault, records: np.ndarray) -> np.ndarray:
        """How much more common the fault is in each than outside it, in standard errors.

        It is 0 for a candidate that is too small, or too like the rest, to be worth telling.
        """
        codes, made = self.codes[fault.is_possible], fault.is_made[fault.is_possible]
        if not 0 < made.sum() < len(made):
            return np.zeros(len(self.names))
        cases = self.takes @ np.bincount(codes, minlength=len(self.takes.T))
        faults = self.takes @ np.bincount(codes[made], minlength=len(self.takes.T))
        # Half a fault nearer to what is expected (Yates), or a handful would seem too telling.
        faults = faults - (faults - cases * made.mean()).clip(-0.5, 0.5)
        others, other_faults = len(made) - cases, made.sum() - faults
        # The likelihood ratio of two rates against one.
        ratio = _fit(faults, cases) + _fit(other_faults, others) - _fit(made.sum(), len(made))
        size = np.sqrt(2 * ratio.clip(0) / self._clustering(fault, records, cases / len(made)))
        here, there = faults * others, other_faults * cases
        sign = 1 * (here > TIMES_AS_COMMON * there) - (there > TIMES_AS_COMMON * here)
        return np.where(np.minimum(cases, others) >= FEWEST_ROWS, sign * size, 0)

    def _clustering(self, fault: Fault, records: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """How many rows tell as much as one, since the rows of a record go wrong together."""
        if records.max() + 1 == len(records):
            return np.ones(len(shares))
        codes, made = self.codes[fault.is_possible], fault.is_made[fault.is_possible]
        excess, contrasts = made - made.mean(), self.takes - shares[:, None]

        def variance(units: np.ndarray) -> np.ndarray:
            sums = sparse.csr_array((excess, (units, codes)), (len(records), len(self.takes.T)))
            return np.einsum("ci,ij,cj->c", contrasts, (sums.T @ sums).toarray(), contrasts)

        together, apart = variance(records[fault.is_possible]), variance(np.arange(len(made)))
        return np.maximum(together / np.maximum(apart, 1e-12), 1)


def _fit(faults: np.ndarray, cases: np.ndarray | int) -> np.ndarray:
    """The log-likelihood of so many faults, at their own rate."""
    return xlogy(faults, faults) + xlogy(cases - faults, cases - faults) - xlogy(cases, cases)


def _bar(columns: Sequence[_Candidates], tests_each: int) -> float:
    """What no surprise among so many tests exceeds by chance, 19 times in 20."""
    n_tests = tests_each * sum(len(column.names) for column in columns)
    return float(stats.norm.isf((1 - CONFIDENCE) / max(n_tests, 1)))


@dataclass(frozen=True)
class Scored:
    """One model's predictions for the held-out rows."""

    target: np.ndarray
    predicted: np.ndarray
    #: The numbers that rows of one record share.
    groups: np.ndarray
    threshold: float = USUAL_THRESHOLD

    @property
    def faults(self) -> list[Fault]:
        target, everywhere = self.target, np.ones(len(self.target), bool)
        if self.predicted.ndim == 1:
            errors = np.abs(target - self.predicted)
            limit = float(np.quantile(errors, 1 - LARGE_SHARE))
            return [Fault("large_errors", everywhere, errors > limit, limit)]
        wrong = guesses(self.predicted, self.threshold) != target
        if self.predicted.shape[1] > 2:
            return [Fault("errors", everywhere, wrong)]
        return [Fault("misses", target == 1, wrong), Fault("false_alarms", target == 0, wrong)]

    def by(self, column: pd.Series) -> list[SegmentScores]:
        segments, faults, found = Segments.of(column), self.faults, []
        for code, name in enumerate(segments.names):
            is_in = segments.codes == code
            rates = {fault.kind: fault.rate(is_in, self.groups) for fault in faults}
            found.append(SegmentScores(name, int(is_in.sum()), self._score(is_in), rates))
        return found

    def _score(self, is_in: np.ndarray) -> Estimate:
        y, p, groups = self.target[is_in], self.predicted[is_in], self.groups[is_in]
        metric = metrics_for(p.shape[1] if p.ndim == 2 else 0)[0]
        if count_records(metric, y, groups) < FEWEST_RECORDS:
            return Estimate(np.nan, np.nan, np.nan)
        return Estimate.of(metric(y, p), resample_scores([metric], y, p, groups)[metric.name])

    def weak_spots(self, rows: pd.DataFrame) -> list[WeakSpot]:
        """At most one for each column and kind of fault; within a kind, the worst first."""
        columns = [_Candidates.of(column) for _, column in rows.items()]
        faults, records = self.faults, np.unique(self.groups, return_inverse=True)[1]
        if len(faults) > 1:
            if self._errs_evenly(columns, records):
                return []
            faults = [Fault("errors", np.ones(len(records), bool), faults[0].is_made), *faults]
        bar = _bar(columns, len(faults))
        spots: list[WeakSpot] = []
        told: list[np.ndarray] = []
        for fault in faults:
            n_before = len(spots)
            for column, values, is_in, here in _clear_spots(columns, fault, records, bar):
                is_new = all((is_in & x).sum() < SAME_ROWS * (is_in | x).sum() for x in told)
                # Of two classes, a spot with more of only one kind of error is told as that kind.
                is_telling = fault.kind != "errors" or all(f.is_commoner(is_in) for f in faults)
                if is_new and is_telling and len(spots) - n_before < MOST_SPOTS[fault.kind]:
                    told.append(is_in)
                    rates = here, fault.rate(~is_in, records)
                    spots.append(WeakSpot(column, values, int(is_in.sum()), fault.kind, *rates))
        return spots

    def _errs_evenly(self, columns: Sequence[_Candidates], records: np.ndarray) -> bool:
        """Whether it is wrong equally often everywhere, and whether sure or not.

        Even such a model has its misses where it says no, and its false alarms where it says yes.
        """
        is_wrong = self.predicted.argmax(axis=1) != self.target
        sureness = self.predicted.max(axis=1)
        errors = Fault("errors", np.ones(len(is_wrong), bool), is_wrong)
        halves = [_Candidates.of(pd.Series(sureness > np.median(sureness)))]
        return not any(
            np.abs(column.surprise(errors, records)).max() > bar
            for family, bar in ((halves, _bar(halves, 10)), (columns, _bar(columns, 2)))
            for column in family
        )


def _clear_spots(
    columns: Sequence[_Candidates], fault: Fault, records: np.ndarray, bar: float
) -> list[tuple[str, str, np.ndarray, Rate]]:
    """Each column's most surprising candidate, if it clears the bar, with its rows and its rate."""
    clear = []
    for column in columns:
        surprise = column.surprise(fault, records)
        if surprise[best := int(surprise.argmax())] > bar:
            is_in = column.takes[best][column.codes]
            clear.append((column.column, column.names[best], is_in, fault.rate(is_in, records)))
    # By the least that the rate may be, so that a few unlucky rows do not come first.
    return sorted(clear, key=lambda spot: -spot[-1].share.low)
