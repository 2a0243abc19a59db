"""Whether a second table's numbers are on the scale that the models learned."""

import numpy as np
import pandas as pd

from gbt.data.cells.units import PERCENT
from gbt.data.errors import DataError
from gbt.data.wording import amount, quoted

#: How a note begins that casts doubt on the predictions.
DOUBT = "Check"


def on_scale_of(
    first: pd.Series, second: pd.Series, first_unit: str, second_unit: str, notes: list[str]
) -> pd.Series:
    """`second` as the first table would have written it."""
    name = quoted(first.name)
    if first_unit and second_unit and first_unit != second_unit:
        raise DataError(
            f"{name} is in {second_unit} here and in {first_unit} in the first table: convert it, "
            "and write it as the first table does."
        )
    if {first_unit, second_unit} == {PERCENT, ""}:
        # Without its sign, 15% may have been written as 15 or as 0.15.
        factor = 0.01 if first_unit == PERCENT else 100
        gap = _size(second) - _size(first)
        if abs(gap + np.log10(factor)) < abs(gap):
            second = (second * factor).round(14)
            done = "Divided" if factor < 1 else "Multiplied"
            notes.append(f"{done} {name} by 100, as only one of the tables writes it with a %.")
    low, high = first.min(), first.max()
    # Beyond the range by its whole length, or beyond it and ten times too small or large.
    slack = 0 if abs(_size(second) - _size(first)) > 1 else high - low
    if ((second < low - slack) | (second > high + slack)).sum() > second.count() / 2:
        notes.append(
            f"{DOUBT} the unit of {name}: most of its values are far from the first table's, "
            f"which run from {amount(low, 4)} to {amount(high, 4)}."
        )
    return second


def _size(numbers: pd.Series) -> float:
    """The usual order of magnitude; NaN if there is nothing but zeros."""
    return np.log10(numbers[numbers != 0].abs()).median()
