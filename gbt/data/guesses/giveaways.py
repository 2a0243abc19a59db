"""Columns that hold the answer: the target under another name, or something very close to it."""

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.guesses.pairs import bins_of, explained, sample_of

#: A column gives the target away if it explains this much of it alone.
GIVEAWAY_SHARE = 0.97
#: A match must hold on this many rows that differ from the usual answer, so as not to be luck.
ENOUGH_ROWS = 10
JUDGED_ROWS = 20_000
MOST_TERMS = 300


def copies_of(target: str, table: pd.DataFrame, is_regression: bool) -> list[str]:
    """The columns that are the target recoded. One that only predicts it, however well, is not."""
    rows = np.flatnonzero(table[target].notna())
    rows = np.random.default_rng(0).choice(rows, min(len(rows), JUDGED_ROWS), replace=False)
    sample = table.iloc[np.sort(rows)]
    answers = sample.pop(target)
    if len(answers) - answers.value_counts().max() < ENOUGH_ROWS:
        return []
    is_copy = _is_in_step if is_regression else _marks_classes
    copies = [str(name) for name, column in sample.items() if is_copy(column, answers)]
    return copies + (_terms_of(answers, sample.drop(columns=copies)) if is_regression else [])


def _terms_of(amounts: pd.Series, table: pd.DataFrame) -> list[str]:
    """The columns whose sum or difference is the target, as income and costs are of profit."""
    terms = table.select_dtypes("number").loc[:, lambda numbers: numbers.isna().mean() < 0.1]
    if amounts.dtype.kind not in "if" or not 2 <= terms.shape[1] <= min(len(terms) / 3, MOST_TERMS):
        return []
    X, y = terms.fillna(terms.median()).to_numpy(float), amounts.to_numpy(float)
    X, y = X - X.mean(axis=0), y - y.mean()
    spread = np.maximum(X.std(axis=0), 1e-300)
    standardised = X / spread
    weights = np.linalg.lstsq(standardised.T @ standardised, standardised.T @ y)[0] / spread
    signs = np.where(np.abs(np.abs(weights) - 1) < 0.2, np.sign(weights), 0)
    rest = (X @ signs - y)[terms.loc[:, signs != 0].notna().all(axis=1)]
    is_exact = len(rest) > len(y) / 2 and np.ptp(rest) < 2e-3 * y.std()  # But for rounding.
    return list(terms.columns[signs != 0]) if is_exact else []


def _marks_classes(values: pd.Series, classes: pd.Series) -> bool:
    """Each class, or all but one, has one value that is found in all of its rows and no others.

    That is a code for the class, or a reason for leaving that is blank for all who stayed.
    """
    codes, labels = pd.factorize(values, use_na_sentinel=False)[0], pd.factorize(classes)[0]
    count = labels.max() + 1
    # Each pair of a value and a class that occurs; a mark shares neither with another pair.
    code_of, label_of = np.divmod(pd.unique(codes * count + labels), count)
    is_mark = (np.bincount(code_of)[code_of] == 1) & (np.bincount(label_of)[label_of] == 1)
    return bool(is_mark.sum() >= count - 1)


def _is_in_step(values: pd.Series, amounts: pd.Series) -> bool:
    """Both put the rows in the same order, as another unit or a logarithm does."""
    if values.dtype.kind not in "if" or values.hasnans:
        return False
    if values.nunique() < 0.9 * amounts.nunique():  # Rounding may merge a few, but no more.
        return False
    # A year and a running total both rise down the table, without being the same thing.
    if amounts.is_monotonic_increasing and abs(values.corr(amounts)) < 1 - 1e-9:
        return False
    x, y = values.to_numpy(float), amounts.to_numpy(float)
    return any((np.diff(sign * x[np.lexsort((sign * x, y))]) >= 0).all() for sign in (1, -1))


def _runs(column: pd.Series, target: np.ndarray) -> np.ndarray | None:
    """Bins cut where the class changes, if each class has a range of the column to itself."""
    values, classes = column.to_numpy(), target.argmax(axis=1)
    low, high = np.full((2, target.shape[1]), np.nan)
    np.fmin.at(low, classes, values)
    np.fmax.at(high, classes, values)
    low, high = np.sort(low), np.sort(high)
    return None if (low[1:] <= high[:-1]).any() else np.searchsorted(high, values)


def giveaways(dataset: Dataset) -> tuple[str, ...]:
    """The columns that predict the target almost perfectly on their own."""
    features, target = sample_of(dataset)

    def gives_away(column: pd.Series) -> bool:
        if column.dtype == "category":
            bins = bins_of(column, 0)
        elif dataset.is_regression:
            ranks = column.rank().fillna(len(column) / 2)
            return ranks.nunique() > 1 and abs(np.corrcoef(ranks, target[:, 0])[0, 1]) > 0.998
        elif (runs := _runs(column, target)) is not None:
            bins = runs
        else:
            bins = bins_of(column, min(100, len(column) // 5))
        return explained(bins, target, 0.01) >= GIVEAWAY_SHARE

    return tuple(name for name, column in features.items() if gives_away(column))
