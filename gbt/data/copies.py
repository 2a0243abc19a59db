"""Which rows are copies of one record, so that a model could score by remembering them.

Rows with equal features are copies, unless chance would produce that row or they are a crowd.
In a table of a few categories different people rightly share a row, and holding out all of them
would test models on cases they could not learn.
"""

import numpy as np
import pandas as pd

#: A numeric column with more values than this is a measurement, not a code for a category.
MOST_CODES = 10
#: So many equal rows are separate cases, if their targets differ or they are a tenth of the table.
CROWD = 10
#: With this many different rows, counts that share a factor are no coincidence.
ENOUGH_PATTERNS = 30


def copy_numbers(features: pd.DataFrame, target: np.ndarray) -> np.ndarray:
    """For each row a number, from 0 in order of appearance, that only its copies share."""
    if not len(features) or _is_unique(features.iloc[:, 0]):  # One measurement often settles it.
        return np.arange(len(features))
    pattern = _number(pd.util.hash_pandas_object(features, index=False))
    repeats = np.bincount(pattern)
    if repeats.max() == 1:
        return pattern
    case = _number_pairs(pattern, _number(target))
    # If the whole table was pasted k times, even rows that rightly repeat come in bundles of k.
    pasted = np.gcd.reduce(np.bincount(case)) if len(repeats) >= ENOUGH_PATTERNS else 1
    bundle = pd.Series(case).groupby(case).cumcount().to_numpy() // pasted

    targets_differ = np.bincount(pattern[np.unique(case, return_index=True)[1]]) > 1
    is_crowd = (repeats >= CROWD * pasted) & (targets_differ | (repeats > len(features) / 10))
    are_separate = is_crowd[pattern] | (_expected_by_chance(features) >= pasted)
    return _number_pairs(pattern, np.where(are_separate, _number_pairs(case, bundle), 0))


def _is_unique(column: pd.Series) -> bool:
    if column.dtype != float:
        return column.is_unique
    values = np.sort(column.to_numpy())  # Far quicker than hashing.
    return bool((values[1:] > values[:-1]).all())


def _expected_by_chance(features: pd.DataFrame) -> np.ndarray:
    """How often each row would occur if the columns were drawn independently."""
    if any(x.dtype != "category" and x.nunique() > MOST_CODES for _, x in features.items()):
        return np.zeros(len(features))
    expected, told_apart = np.full(len(features), 1.0 * len(features)), np.zeros(len(features), int)
    for name in features.nunique().sort_values(kind="stable").index:
        codes = _number(features[name])
        finer = _number_pairs(told_apart, codes)
        if finer.max() > told_apart.max():  # Otherwise it restates the columns before it.
            expected *= np.bincount(codes)[codes] / len(features)
        told_apart = finer
    return expected


def _number(values: np.ndarray | pd.Series) -> np.ndarray:
    return pd.factorize(values, use_na_sentinel=False)[0]


def _number_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _number(first * (second.max() + 1) + second)
