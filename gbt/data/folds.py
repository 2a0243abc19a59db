"""A held-out part and folds that never put a record on one side and its copy on the other.

Equal rows are not always copies: in a table of a few categorical columns, different people
rightly share a row, and holding out all of them would test models on cases they could not learn.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.phrases import quoted

#: A numeric column with more values than this is a measurement, not a code for a category.
MOST_CODES = 10
#: So many equal rows with differing targets are separate cases.
CROWD = 10
#: With this many different rows, counts that share a factor are no coincidence.
ENOUGH_PATTERNS = 30
FEW_ROWS = 5

Fold = tuple[np.ndarray, np.ndarray]


def record_groups(dataset: Dataset) -> np.ndarray:
    """For each row a number, which it shares only with its copies and the rest of its group."""
    if dataset.groups is None:
        return _copy_numbers(dataset)
    given = dataset.groups.numbers
    if dataset.groups.are_periods:
        return given
    copies = _copy_numbers(dataset) + given.max() + 1
    links = coo_array((np.ones(len(given)), (given, copies)), shape=(copies.max() + 1,) * 2)
    joined = connected_components(links, directed=False)[1][given]
    # Rows that are equal by chance could chain most of the groups together.
    largest = max(len(given) / 4, np.bincount(given).max())
    return joined if np.bincount(joined).max() <= largest else given


def _copy_numbers(dataset: Dataset) -> np.ndarray:
    """For each row a number from 0, which it shares only with its copies."""
    pattern = _number(pd.util.hash_pandas_object(dataset.features, index=False))
    repeats = np.bincount(pattern)
    if repeats.max() == 1:
        return pattern
    record = _number_pairs(pattern, _number(dataset.target))
    # If the whole table was pasted k times, even rows that rightly repeat come in bundles of k.
    pasted = np.gcd.reduce(np.bincount(record)) if len(repeats) >= ENOUGH_PATTERNS else 1
    targets = np.bincount(pattern[_first_rows(record)])
    is_natural = (
        (_expected_by_chance(dataset.features, pattern) / pasted >= 1)
        | ((repeats >= CROWD * pasted) & (targets > 1))
        | (repeats > len(dataset) / 10)
    )
    bundle = pd.Series(record).groupby(record).cumcount().to_numpy() // pasted
    return _number_pairs(pattern, np.where(is_natural[pattern], _number_pairs(record, bundle), 0))


def _expected_by_chance(features: pd.DataFrame, pattern: np.ndarray) -> np.ndarray:
    """How many rows would show each pattern if the columns were drawn independently."""
    first, repeats = _first_rows(pattern), np.bincount(pattern)
    expected = np.full(len(first), float(len(features)))
    told_apart = np.zeros(len(first), dtype=int)
    for name in features.nunique().sort_values(kind="stable").index:
        codes = _number(features[name])
        rows_alike = np.bincount(codes)[codes[first]]
        if features[name].dtype != "category" and codes.max() >= MOST_CODES:
            # A measurement's own copies are no evidence that its value is a common one.
            expected *= (rows_alike - repeats) / len(features)
            continue
        finer = _number_pairs(told_apart, codes[first])
        if finer.max() > told_apart.max():  # Otherwise it restates the columns before it.
            expected *= rows_alike / len(features)
        told_apart = finer
    return expected


def _number(values: np.ndarray | pd.Series) -> np.ndarray:
    return pd.factorize(values, use_na_sentinel=False)[0]


def _number_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _number(first * (second.max() + 1) + second)


def _first_rows(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers, return_index=True)[1]


def _shuffled_classes(
    dataset: Dataset, groups: np.ndarray, rows: np.ndarray, seed: int
) -> list[np.ndarray]:
    """The groups among `rows`, class by class and in random order. Regression has one class.

    So have periods, which come latest first. A giant group is left out, and so always fitted.
    """
    if dataset.groups and dataset.groups.are_periods:
        return [np.unique(groups[rows])[::-1]]
    if dataset.groups:
        sizes = np.bincount(groups)
        is_giant = sizes > max(len(groups) / 4, 5 * np.median(sizes[sizes > 0]))
        rows = rows[~is_giant[groups[rows]]]
    rng = np.random.default_rng(seed)
    if dataset.is_regression:
        return [rng.permutation(np.unique(groups[rows]))]
    # A group whose rows disagree counts for its rarest class.
    rows = rows[np.argsort(np.bincount(dataset.target)[dataset.target[rows]], kind="stable")]
    rows = rows[_first_rows(groups[rows])]
    labels = dataset.target[rows]
    return [rng.permutation(groups[rows[labels == label]]) for label in np.unique(labels)]


def hold_out(dataset: Dataset, groups: np.ndarray, test_share: float, seed: int) -> Fold:
    """Training and test rows. A class with two records or more is in both; any is in training."""
    sizes, held = np.bincount(groups), []
    for members in _shuffled_classes(dataset, groups, np.arange(len(dataset)), seed):
        count = round(test_share * len(members))
        if dataset.groups:  # They may differ in size, and the share is one of rows.
            middles = sizes[members].cumsum() - sizes[members] / 2
            count = int(np.searchsorted(middles, test_share * sizes[members].sum()))
        held.append(members[: min(max(count, 1), len(members) - 1)])
    is_held = np.isin(groups, np.concatenate(held))
    if dataset.groups and dataset.classes:  # A class may lie in held groups alone.
        for label in np.setdiff1d(dataset.target, dataset.target[~is_held]):
            is_held[groups == groups[dataset.target == label].min()] = False
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def make_folds(
    dataset: Dataset, groups: np.ndarray, rows: np.ndarray, n_folds: int, seed: int
) -> list[Fold]:
    """(fitting rows, validation rows) within `rows`. A class's only record is always fitted."""
    classes = _shuffled_classes(dataset, groups, rows, seed)
    dealt = np.concatenate([members if len(members) > 1 else members[:0] for members in classes])
    hands = (np.isin(groups[rows], dealt[hand::n_folds]) for hand in range(n_folds))
    folds = [(rows[~in_hand], rows[in_hand]) for in_hand in hands if in_hand.any()]
    return [fold for fold in folds if dataset.is_regression or np.ptp(dataset.target[fold[0]])]


def too_few(dataset: Dataset, problem: str, remedy: str = "Add more rows.") -> DataError:
    """Where rows are held out in groups, that is the likelier cause."""
    if dataset.groups:
        remedy = (
            f"Change the test share, or hold out by something other than "
            f"{quoted(dataset.groups.column)}."
        )
    return DataError(f"{problem} {remedy}")


def sampled(dataset: Dataset, size: int, seed: int) -> Dataset:
    return dataset.with_rows(subsample(dataset, np.arange(len(dataset)), size, seed))


def subsample(dataset: Dataset, rows: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most `size` of `rows`, with the same class mix except that rare classes keep a few."""
    if len(rows) <= size:
        return rows
    shuffled = np.random.default_rng(seed).permutation(rows)
    labels = pd.Series(np.zeros(len(rows)) if dataset.is_regression else dataset.target[shuffled])
    by_class = labels.groupby(labels)
    rank = by_class.cumcount().to_numpy()
    place = np.where(rank < FEW_ROWS, rank - FEW_ROWS, rank / by_class.transform("size"))
    return np.sort(shuffled[np.argsort(place, kind="stable")[:size]])
