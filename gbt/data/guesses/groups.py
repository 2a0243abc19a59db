"""Rows that are not separate cases: one customer's orders, or one day and the next.

If such rows were split at random, a model could score well by remembering their neighbours.
"""

import re

import numpy as np
import pandas as pd

from gbt.data.dataset import Groups
from gbt.data.errors import DataError
from gbt.data.features import IDENTIFIER_WORDS, words_in
from gbt.data.guesses.pairs import explained, target_columns
from gbt.data.phrases import counted, quoted

N_PERIODS = 50
FEWEST_GROUPS, FEWEST_SUGGESTED = 10, 20
JUDGED_ROWS = 20_000
#: The share of the target that a row's fellows must explain, or its neighbours in time.
ALIKE_IN_GROUP, ALIKE_IN_TIME = 0.02, 0.3
#: With few values and more rows than this for each, an id such as a shop's is a mere category.
LARGE_GROUP, MANY_GROUPS = 50, 100
PERSON = re.compile(
    r"(cust|customer|client|user|member|account|household|employee|person|patient|u?subj|subject"
    r"|participant|respondent|student)(id|no|nr|nbr|num|number|code|key|name)?"
)


def groups_by(column: pd.Series) -> Groups:
    """Periods of about equally many rows for a date, and otherwise the column's values."""
    is_date = column.dtype.kind == "M"
    if is_date:
        ranks = column.rank(method="min", na_option="top").to_numpy() - 1
        numbers = (ranks * N_PERIODS // len(column)).astype(np.int64)
    else:
        numbers = pd.factorize(column)[0]
        numbers[numbers < 0] = numbers.max() + 1 + np.arange(np.count_nonzero(numbers < 0))
    if (count := np.count_nonzero(np.bincount(numbers))) < FEWEST_GROUPS:
        raise DataError(
            f"{quoted(column.name)} makes only {counted(int(count), 'group')}, too few to train, "
            f"tune and test on: split by a column that makes at least {FEWEST_GROUPS}."
        )
    return Groups(str(column.name), numbers, is_date)


def suggest_split(table: pd.DataFrame, target: np.ndarray, n_classes: int) -> str | None:
    """The column, if any, whose groups or whose times make rows alike in their target."""
    repeated = [name for name in table if _names_a_group(table[name])]
    dates = [name for name in table if table[name].dtype.kind == "M"]
    for names, likeness, enough in (
        (repeated, _likeness_in_groups, ALIKE_IN_GROUP),
        (dates, _likeness_in_time, ALIKE_IN_TIME),
    ):
        alike = {name: likeness(table[name], target, n_classes) for name in names}
        if max(alike.values(), default=0) > enough:
            return max(alike, key=alike.__getitem__)
    return None


def _names_a_group(column: pd.Series) -> bool:
    words = words_in(column.name)
    is_person = PERSON.fullmatch("".join(words))
    is_id = IDENTIFIER_WORDS.intersection(words[:1] + words[-1:])
    if column.dtype.kind == "M" or not (is_person or is_id):
        return False
    rows = np.random.default_rng(0).choice(len(column), min(len(column), JUDGED_ROWS), False)
    sizes = column.iloc[rows].value_counts().loc[lambda sizes: sizes > 0]
    # A dozen subjects numbered from S01 are people; a dozen without numbers are taught in school.
    are_numbered = is_person and sizes.index[:10].astype("str").str.contains(r"\d").all()
    if len(sizes) < (FEWEST_GROUPS if are_numbered else FEWEST_SUGGESTED) or sizes.max() == 1:
        return False
    return bool(is_person) or len(sizes) > MANY_GROUPS or column.count() <= LARGE_GROUP * len(sizes)


def _likeness_in_groups(column: pd.Series, target: np.ndarray, n_classes: int) -> float:
    numbers = groups_by(column).numbers
    # Whole groups, from all over the table: its first rows may all be of one class.
    rows = np.flatnonzero(numbers % (len(column) // JUDGED_ROWS + 1) == 0)
    return explained(numbers[rows], target_columns(target[rows], n_classes), 1)


def _likeness_in_time(dates: pd.Series, target: np.ndarray, n_classes: int) -> float:
    """What a row's nearest neighbours explain of what a slow trend, which is no leak, does not."""
    if dates.count() < 0.9 * len(dates) or dates.nunique() < FEWEST_SUGGESTED:
        return 0.0
    is_known = dates.notna().to_numpy()
    times, target = dates.to_numpy()[is_known].view(np.int64), target[is_known]
    shares = [0.1, 0.9, max(1 - JUDGED_ROWS / len(times), 0)]
    early, late, judged = np.quantile(times, shares, method="nearest")
    if not (np.ptp(target[times <= early]) and np.ptp(target[times >= late])):
        return 0.0  # There would be nothing to learn from the past, or to score in the future.
    # Shuffled, because the file may order the rows of one day by their target.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(times >= judged))
    answers = target_columns(target[rows[np.argsort(times[rows], kind="stable")]], n_classes)
    places = np.arange(len(answers))
    by_trend = explained(places * 10 // len(places), answers, 0.01)
    return (explained(places // 5, answers, 0.01) - by_trend) / (1.001 - by_trend)
