"""Which rows a model learns from and which score it: every test part, fold and sample.

Rows are held out a record at a time. A record is a group or a period if the data has them, and
otherwise a row with its copies. Periods are held out latest first, other records class by class.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.phrases import counted, quoted

N_FOLDS = 5
#: A sample keeps this many rows of a rare class.
FEW_ROWS = 5

#: The rows that are fitted, and the unseen rows that score the fit.
Fold = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Split:
    """Made from the whole table. Fewer rows or columns leave every row on its side."""

    dataset: Dataset
    #: `copies` of the whole table: in fewer columns, different rows may look alike.
    copies: np.ndarray
    train_rows: np.ndarray
    test_rows: np.ndarray
    test_share: float
    seed: int
    #: Rows that are in neither part; `left_out_note` says why.
    n_left_out: int = 0

    @classmethod
    def of(cls, dataset: Dataset, test_share: float, seed: int) -> Self:
        if len(dataset) < 2:
            raise _refusal(dataset, "There are too few rows to keep any for testing.")
        if dataset.classes and not np.ptp(dataset.target):
            raise DataError("All points have the same class. Add points of another class.")
        rows = np.arange(len(dataset))
        whole = cls(dataset, dataset.copies, rows, rows[:0], test_share, seed)
        return whole._with_parts(hold_out(dataset, whole.records, rows, test_share, seed))

    @property
    def train(self) -> Dataset:
        return self.dataset.with_rows(self.train_rows)

    @property
    def test(self) -> Dataset:
        return self.dataset.with_rows(self.test_rows)

    @property
    def records(self) -> np.ndarray:
        return self.dataset.groups.numbers if self.dataset.groups else self.copies

    # Like a data set's, these two decide where results made from a split are cached.
    @cached_property
    def digest(self) -> tuple[str, int, int, str]:
        rows = np.concatenate([self.copies, self.train_rows, self.test_rows]).tobytes()
        return self.dataset.digest, self.seed, len(self.test_rows), hashlib.sha256(rows).hexdigest()

    @property
    def private(self) -> bool:
        return self.dataset.private

    def with_rows(self, rows: np.ndarray) -> Self:
        fewer = replace(self, dataset=self.dataset.with_rows(rows), copies=self.copies[rows])
        is_train, is_test = np.isin(rows, self.train_rows), np.isin(rows, self.test_rows)
        return fewer._with_parts((np.flatnonzero(is_train), np.flatnonzero(is_test)))

    def sampled(self, size: int) -> Self:
        """At most `size` rows, from both parts in proportion."""
        n_rows = len(self.train_rows) + len(self.test_rows)
        if n_rows <= size:
            return self
        n_test = round(size * len(self.test_rows) / n_rows)
        parts = self.sample(self.train_rows, size - n_test), self.sample(self.test_rows, n_test)
        return self.with_rows(np.sort(np.concatenate(parts)))

    def sample(self, rows: np.ndarray, size: int | None) -> np.ndarray:
        """At most `size` of `rows`, with the same class mix except that rare classes keep a few."""
        if size is None or len(rows) <= size:
            return rows
        shuffled = np.random.default_rng(self.seed).permutation(rows)
        labels = pd.Series(self.dataset.target[shuffled] if self.dataset.classes else 0 * rows)
        by_class = labels.groupby(labels)
        rank = by_class.cumcount().to_numpy()
        place = np.where(rank < FEW_ROWS, rank - FEW_ROWS, rank / by_class.transform("size"))
        return np.sort(shuffled[np.argsort(place, kind="stable")[:size]])

    def test_sample(self, size: int) -> Dataset:
        return self.dataset.with_rows(self.sample(self.test_rows, size))

    def validation(self, share: float) -> Fold:
        """The training part, split as the whole table was."""
        parts = hold_out(self.dataset, self.records, self.train_rows, share, self.seed)
        if not self._is_usable(fold := self._fair(parts)):
            raise _refusal(self.dataset, "There are too few different rows to validate on.")
        return fold

    def folds(self, rows: np.ndarray, n_folds: int = N_FOLDS) -> list[Fold]:
        """Up to `n_folds` within `rows`. In time, each fits the past; the latest is first."""
        record, sizes = _renumbered(self.records[rows])
        numbers = np.arange(len(sizes))
        if _is_in_time(self.dataset):
            blocks = np.array_split(numbers, n_folds + 1)[:0:-1]
            masks = [(record < block[0], np.isin(record, block)) for block in blocks if len(block)]
        else:
            strata, rng = _strata(self.dataset, rows, record), np.random.default_rng(self.seed)
            classes = (numbers[(strata == k) & ~_is_giant(sizes)] for k in np.unique(strata))
            # A class's only record is always fitted.
            dealt = np.concatenate([rng.permutation(c) if len(c) > 1 else c[:0] for c in classes])
            hands = (np.isin(record, dealt[hand::n_folds]) for hand in range(n_folds))
            masks = [(~in_hand, in_hand) for in_hand in hands]
        folds = (self._fair((rows[fitted], rows[unseen])) for fitted, unseen in masks)
        return list(filter(self._is_usable, folds))

    def tuning_folds(self, most_rows: int | None = None) -> list[Fold]:
        """Folds of the training part. Refused unless models can be both tuned and ranked."""
        folds = self.folds(self.sample(self.train_rows, most_rows))
        if len(self.test_rows) and not np.ptp(self.dataset.target[self.test_rows]):
            problem = "The target is the same in every held-out row, so no model can be scored."
            raise _refusal(self.dataset, problem, "Add rows with other values, or hold out more.")
        if len(folds) < 2:
            raise _refusal(self.dataset, "There are too few different rows to tune on.")
        return folds

    def _fair(self, fold: Fold) -> Fold:
        """Without fitted rows that copy an unseen one, or unseen rows of a class never fitted."""
        (fitted, unseen), target = fold, self.dataset.target
        if self.dataset.groups:  # Otherwise copies are on one side already.
            fitted = fitted[~np.isin(self.copies[fitted], self.copies[unseen])]
        if self.dataset.classes:
            unseen = unseen[np.isin(target[unseen], np.flatnonzero(np.bincount(target[fitted])))]
        return fitted, unseen

    def _is_usable(self, fold: Fold) -> bool:
        if not all(map(len, fold)):
            return False
        return self.dataset.is_regression or bool(np.ptp(self.dataset.target[fold[0]]))

    def _with_parts(self, parts: Fold) -> Self:
        train, test = self._fair(parts)
        n_rows, share = sum(map(len, parts)), self.test_share
        # Each class keeps a training row, which in a tiny table may be all that it has.
        slack = max(len(self.dataset.classes), 1)
        if min((len(test) + slack) / share, (len(train) + slack) / (1 - share)) < n_rows / 2:
            raise _refusal(
                self.dataset,
                f"The rows cannot be split near a test share of {share:.0%}: of {n_rows:,}, "
                f"{len(train):,} would train and {len(test):,} would test.",
            )
        if not self._is_usable((train, test)):
            raise _refusal(self.dataset, "There are too few different rows to train and test on.")
        n_left_out = self.n_left_out + n_rows - len(train) - len(test)
        return replace(self, train_rows=train, test_rows=test, n_left_out=n_left_out)


def hold_out(
    dataset: Dataset, records: np.ndarray, rows: np.ndarray, share: float, seed: int
) -> Fold:
    """Of `rows`, the records that come last and are nearest to `share` of them are unseen."""
    record, sizes = _renumbered(records[rows])
    # Each record's place in a queue. Those at 0 are always fitted.
    place = np.arange(len(sizes), dtype=float)
    if not _is_in_time(dataset):
        order = np.random.default_rng(seed).permutation(len(sizes))
        strata, weights = _strata(dataset, rows, record)[order], sizes * ~_is_giant(sizes)
        for stratum in range(strata.max() + 1):
            members = order.compress(strata == stratum)
            rows_of = weights[members]
            place[members] = (rows_of.cumsum() - rows_of) / max(rows_of.sum(), 1) * (rows_of > 0)
            place[members[-1:]] += place[members[-1:]] > 0  # So even a rare class is scored.
        if dataset.classes and sizes.max() > 1:
            # A class may lie only in records that count for a rarer one.
            place[pd.Series(place[record], record).groupby(dataset.target[rows]).idxmin()] = 0
    wanted = round(share * len(rows))
    last = _last_in_queue(place, wanted + 1)
    count = np.searchsorted(sizes[last].cumsum() - sizes[last] / 2, wanted)
    is_last = np.zeros(len(sizes), bool)
    is_last[last[: max(int(count), 1)]] = True
    is_unseen = is_last[record]
    return rows[~is_unseen], rows[is_unseen]


def _last_in_queue(place: np.ndarray, count: int) -> np.ndarray:
    """From the back, the last `count` records that are not at 0. Sorting all would be slow."""
    cut = max(len(place) - count, 0)
    late = np.flatnonzero((place >= np.partition(place, cut)[cut]) & (place > 0))
    return late[np.argsort(place[late], kind="stable")[::-1]]


def _renumbered(records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's record, counted from 0 in the same order, and each record's number of rows."""
    sizes = np.bincount(records)
    if sizes.all():
        return records, sizes
    return (np.cumsum(sizes > 0) - 1)[records], sizes[sizes > 0]


def _is_in_time(dataset: Dataset) -> bool:
    return dataset.groups is not None and dataset.groups.are_periods


def _is_giant(sizes: np.ndarray) -> np.ndarray:
    """Such a record, like all the guests of a shop, would be most of any part that held it."""
    return sizes > max(sizes.sum() / 4, 1)


def _strata(dataset: Dataset, rows: np.ndarray, record: np.ndarray) -> np.ndarray:
    """Each record's class; the rarest, if its rows disagree. Regression has one class."""
    strata = np.zeros(record.max() + 1, int)
    if dataset.classes:
        target = dataset.target[rows]
        if len(strata) == len(rows):  # Each record is one row.
            strata[record] = target
            return strata
        for label in np.argsort(-np.bincount(target), kind="stable"):
            strata[record[target == label]] = label
    return strata


def left_out_note(split: Split) -> list[str]:
    words = "for repeating a held-out row, or having a class that no training row has"
    return [f"Left out {counted(split.n_left_out, 'row')}, {words}."] if split.n_left_out else []


def _refusal(dataset: Dataset, problem: str, remedy: str = "Add more rows.") -> DataError:
    """Where rows are held out in groups, that is the likelier cause."""
    if dataset.groups:
        column = quoted(dataset.groups.column)
        remedy = f"Change the test share, or hold out by something other than {column}."
    return DataError(f"{problem} {remedy}")
