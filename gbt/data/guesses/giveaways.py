"""Columns that hold the answer: the target under another name, or something very close to it."""

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.guesses.pairs import bins_of, explained, target_columns

#: A column gives the target away if it explains this much of it alone.
GIVEAWAY_SHARE = 0.97
#: A match must hold on this many rows that differ from the usual answer, so as not to be luck.
ENOUGH_ROWS = 10
MOST_TERMS = 300


def copies_of(answers: pd.Series, sample: pd.DataFrame, is_regression: bool) -> list[str]:
    """The columns that are the target recoded. One that only predicts it, however well, is not."""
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
    if len(rest) <= len(y) / 2:
        return []
    # Rounding moves each term, and the total, by up to half of its last digit.
    rounded = [amounts, *(terms[name] for name in terms.columns[signs != 0])]
    slack = sum(map(_last_digit, rounded)) / 2 + 1e-3 * y.std()
    is_exact = np.quantile(np.abs(rest - np.median(rest)), 0.95) <= slack
    return list(terms.columns[signs != 0]) if is_exact and rest.std() < y.std() / 5 else []


def _last_digit(numbers: pd.Series) -> float:
    known = numbers.dropna().to_numpy(float)
    return next((0.1**n for n in range(7) if (known.round(n) == known).all()), 0.0)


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
    if values.nunique() < max(0.9 * amounts.nunique(), 2):  # Rounding may merge a few, but no more.
        return False
    # A year and a running total rise together, without being the same thing.
    is_evenly_spaced = np.ptp(np.diff(np.unique(values))) == 0
    if is_evenly_spaced and abs(values.corr(amounts)) < 1 - 1e-9:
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


def giveaways(sample: Dataset) -> tuple[str, ...]:
    """The columns that predict the target almost perfectly on their own."""
    target = target_columns(sample.target, len(sample.classes))

    def gives_away(column: pd.Series) -> bool:
        if column.dtype == "category":
            bins = bins_of(column, 0)
        elif sample.is_regression:
            ranks = column.rank().fillna(len(column) / 2)
            return ranks.nunique() > 1 and abs(np.corrcoef(ranks, target[:, 0])[0, 1]) > 0.998
        elif (runs := _runs(column, target)) is not None:
            bins = runs
        else:
            bins = bins_of(column, min(100, len(column) // 5))
        return explained(bins, target, 0.01) >= GIVEAWAY_SHARE

    return tuple(name for name, column in sample.features.items() if gives_away(column))
