"""How much one or two columns say about the target, judged by predicting it from bins.

Each row is predicted from the other rows in its bin, so many bins earn a column nothing.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset

SAMPLE_ROWS = 5000
KEY_COLUMNS = 3
#: Pairs are sought among this many of the best single columns.
SHORTLIST = 20
#: A picture of a few stripes shows little, so such a column must be clearly better to be chosen.
FEW_VALUES, FEW_VALUES_WEIGHT = 10, 0.75


def judged_rows(table: pd.DataFrame, most: int) -> np.ndarray:
    """An even sample, chosen by what the rows hold, so that their order changes no guess."""
    if len(table) <= most:
        return np.arange(len(table))
    keys = [name for name, dtype in table.dtypes.items() if dtype != "str"] or list(table)
    spread = keys[:: len(keys) // KEY_COLUMNS + 1]
    order = pd.util.hash_pandas_object(table[spread], index=False).to_numpy().argsort()
    return order[np.linspace(0, len(table) - 1, most).astype(int)]


def target_columns(target: np.ndarray, n_classes: int) -> np.ndarray:
    """A column for each class or, with none, one column of ranks."""
    return np.eye(n_classes)[target] if n_classes else pd.Series(target).rank().to_numpy()[:, None]


def bins_of(column: pd.Series, count: int) -> np.ndarray:
    """Each row's bin; missing values have one of their own."""
    if column.dtype != "category" and column.nunique() > count:
        column = np.ceil(column.rank(pct=True) * count)
    return pd.factorize(column, use_na_sentinel=False)[0]


def explained(bins: np.ndarray, target: np.ndarray, prior_rows: float) -> float:
    """The share of the target's variance explained; each bin also holds some average rows."""
    centred = target - target.mean(axis=0)
    sums = np.column_stack([np.bincount(bins, column) for column in centred.T])
    predicted = (sums[bins] - centred) / (np.bincount(bins)[bins, None] - 1 + prior_rows)
    return float(1 - np.square(centred - predicted).sum() / max(np.square(centred).sum(), 1e-12))


def most_informative_pair(dataset: Dataset) -> tuple[str, str]:
    """The two columns that together best predict the target, favouring ones that draw well."""
    names = list(dataset.features)
    if len(names) <= 2:
        return names[0], names[-1]
    sample = dataset.with_rows(judged_rows(dataset.features, SAMPLE_ROWS))
    features, target = sample.features, target_columns(sample.target, len(sample.classes))
    count = int(np.clip(np.sqrt(len(features) / 10), 3, 10))
    bins = {name: bins_of(features[name], count) for name in names}
    # Rows that lack either value cannot be drawn.
    weight = features.notna().mean() * np.where(
        (features.nunique() <= FEW_VALUES) | (features.dtypes == "category"), FEW_VALUES_WEIGHT, 1
    )
    alone = {name: explained(bins[name], target, 2) * weight[name] for name in names}

    def together(pair: tuple[str, str]) -> float:
        first, second = pair
        if not (features[first].notna() & features[second].notna()).any():
            return -np.inf
        cells = bins[first] * (bins[second].max() + 1) + bins[second]
        return (explained(cells, target, 2) + 0.05) * weight[first] * weight[second]

    shortlist = sorted(names, key=lambda name: -alone[name])[:SHORTLIST]
    return max(combinations(shortlist, 2), key=together)
