"""Rows that are not separate cases: one customer's orders, or one day and the next.

If such rows were split at random, a model could score well by remembering their neighbours.
"""

import numpy as np
import pandas as pd

from gbt.data.dataset import Groups
from gbt.data.errors import DataError
from gbt.data.guesses.identifiers import is_whole, names_a_person, names_an_id
from gbt.data.phrases import counted, quoted
from gbt.data.schema import Role

N_PERIODS = 50
FEWEST_GROUPS, FEWEST_SUGGESTED = 10, 20
#: With up to so many values, and more rows than this for each, a column is a mere category.
MANY_GROUPS, LARGE_GROUP = 100, 50
#: Correlations between rows: of targets that are alike, and of measurements that are near-equal.
ALIKE, NEAR_EQUAL = 0.05, 0.9
MOST_MEASUREMENTS = 30


def groups_by(column: pd.Series, is_time: bool) -> Groups:
    """Periods of about equally many rows, or else the column's values, with each blank alone."""
    if is_time and column.dtype.kind not in "iufM":
        raise DataError(f"{quoted(column.name)} is not a time: make it a date or a number first.")
    numbers = _periods(column) if is_time else pd.factorize(column)[0]
    if (count := np.count_nonzero(np.bincount(numbers[column.notna()]))) < FEWEST_GROUPS:
        raise DataError(
            f"{quoted(column.name)} makes only {counted(int(count), 'group')}, too few to train, "
            f"tune and test on: split by a column that makes at least {FEWEST_GROUPS}."
        )
    numbers[numbers < 0] = numbers.max() + 1 + np.arange(np.count_nonzero(numbers < 0))
    return Groups(str(column.name), numbers, is_time)


def _periods(times: pd.Series, count: int = N_PERIODS) -> np.ndarray:
    ranks = times.rank(method="min", na_option="top").to_numpy(float) - 1
    return (ranks * count // len(times)).astype(np.int64)


def suggest_split(
    table: pd.DataFrame, sample: pd.DataFrame, answers: np.ndarray
) -> tuple[str, Role] | None:
    """The column, if any, that ties rows together. `answers` are the sample's target columns."""
    groups = [name for name in sample if _is_repeated_id(table[name], sample[name])]
    groups += _unnamed_groups(table, sample, answers)
    if groups:
        # Of a customer and their orders, the customer holds both together.
        ranks = {n: (_likeness(sample[n], answers) == 0, table[n].nunique()) for n in groups}
        return min(ranks, key=ranks.__getitem__), "group"
    times = [name for name in sample if _can_order(sample[name], answers)]
    in_order = (name for name in times if _is_sorted(table[name].dropna()))
    dates = (name for name in times if table[name].dtype.kind == "M")
    alike = (name for name in dates if _likeness_in_time(sample[name], answers) > ALIKE)
    name = next(in_order, None) or next(alike, None)
    return (name, "time") if name else None


def _is_repeated_id(column: pd.Series, sample: pd.Series) -> bool:
    is_measured = column.dtype.kind in "fM" and not is_whole(sample)
    if not names_an_id(column.name) or is_measured or sample.dropna().is_unique:
        return False
    count = column.nunique()
    if names_a_person(column.name):
        # A dozen subjects numbered from S01 are people; a dozen without are taught in school.
        are_numbered = sample.dropna().astype("str").str.contains(r"\d").all()
        return bool(count >= (FEWEST_GROUPS if are_numbered else FEWEST_SUGGESTED))
    return count > MANY_GROUPS or FEWEST_SUGGESTED <= count >= column.count() / LARGE_GROUP


def _unnamed_groups(table: pd.DataFrame, sample: pd.DataFrame, answers: np.ndarray) -> list[str]:
    """Whatever a column is called: its small groups have alike targets and near-equal rows."""

    def has_small_groups(column: pd.Series) -> bool:
        count = column.nunique()
        return count >= FEWEST_SUGGESTED and 2 * count <= column.count() <= LARGE_GROUP * count

    def is_numbered(column: pd.Series) -> bool:
        return is_whole(column) and column.max() - column.min() < 2 * table[column.name].nunique()

    coded = [name for name, x in sample.items() if x.dtype.kind == "O" or is_whole(x)]
    alike = [name for name in coded if _likeness(sample[name], answers) > ALIKE]
    alike = [name for name in alike if has_small_groups(table[name])]
    alike = [name for name in alike if sample[name].dtype.kind == "O" or is_numbered(sample[name])]
    if not alike:
        return []
    sample = sample.drop_duplicates()  # Copies are near-equal too, but the split sees to those.
    ranks = sample.select_dtypes("number").iloc[:, :MOST_MEASUREMENTS].rank(pct=True)
    ranks = ranks.loc[:, ranks.nunique() >= FEWEST_SUGGESTED].astype(float).fillna(0.5)

    def fixes(codes: pd.Series, measurement: np.ndarray) -> bool:
        # Age fixes the year of birth, but then two neighbouring ages nearly do so as well.
        is_smooth = is_whole(codes) and _likeness(codes // 2, measurement) > NEAR_EQUAL
        return _likeness(codes, measurement) > NEAR_EQUAL and not is_smooth

    return [n for n in alike if any(fixes(sample[n], ranks[[m]].to_numpy()) for m in ranks)]


def _likeness(column: pd.Series | np.ndarray, values: np.ndarray) -> float:
    """The correlation between rows that share a value of `column`; 0 if it could be chance."""
    codes = pd.factorize(column)[0] + 1
    sizes = np.bincount(codes)
    rows = (codes > 0) & (sizes[codes] > 1)
    centred, codes = (values - values.mean(axis=0))[rows], codes[rows]
    if not centred.any():
        return 0.0
    sums = np.column_stack([np.bincount(codes, part) for part in centred.T])
    others = sizes[codes] - 1
    correlation = ((sums[codes] - centred) / others[:, None] * centred).sum() / (centred**2).sum()
    by_chance = np.sqrt((2 / others).sum()) / len(codes)
    return float(correlation) if correlation > 3 * by_chance else 0.0


def _can_order(column: pd.Series, answers: np.ndarray) -> bool:
    """Dates, years or the likes of 20240625, with something to learn early and to score late."""
    spans = ((1800, 2100), (18000101, 21001231))
    is_calendar = is_whole(column) and any(column.dropna().between(*s).all() for s in spans)
    if not (column.dtype.kind == "M" or is_calendar) or column.count() < 0.9 * len(column):
        return False
    periods = _periods(column)
    parts = answers[periods < 0.5 * N_PERIODS], answers[periods >= 0.7 * N_PERIODS]
    has_periods = len(np.unique(periods[column.notna()])) >= FEWEST_GROUPS
    return has_periods and all(len(part) and np.ptp(part, axis=0).any() for part in parts)


def _is_sorted(times: pd.Series) -> bool:
    return times.is_monotonic_increasing or times.is_monotonic_decreasing


def _likeness_in_time(dates: pd.Series, answers: np.ndarray) -> float:
    """Between neighbours, beyond a slow trend such as a date of birth has, which is no leak."""
    trend = pd.DataFrame(answers).groupby(_periods(dates, 10)).transform("mean").to_numpy()
    return _likeness(_periods(dates, len(dates) // 5), answers - trend)
