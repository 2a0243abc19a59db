"""Whether a second table's numbers are on the scale that the models learned."""

import numpy as np
import pandas as pd

from gbt.data.cells.units import PERCENT
from gbt.data.errors import DataError
from gbt.data.phrases import amount, quoted

#: How a note begins that casts doubt on the predictions.
DOUBT = "Check"
FEW_VALUES = 10
SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "BRL": "R$"}


def on_scale_of(
    first: pd.Series, second: pd.Series, first_unit: str, second_unit: str, notes: list[str]
) -> pd.Series:
    """`second` as the first table would have written it."""
    name = quoted(first.name)
    if first_unit and second_unit and _plain(first_unit) != _plain(second_unit):
        raise DataError(
            f"{name} is in {second_unit} here and in {first_unit} in the first table: convert it, "
            "and write it as the first table does."
        )
    if {first_unit, second_unit} == {PERCENT, ""}:
        second = _matching_percentages(first, second, 0.01 if first_unit else 100, notes)
    low, high = first.min(), first.max()
    # Beyond the range by its whole length, or beyond it and ten times too small or large.
    slack = 0 if abs(_size(second) - _size(first)) > 1 else high - low
    if ((second < low - slack) | (second > high + slack)).sum() > second.count() / 2:
        notes.append(
            f"{DOUBT} the unit of {name}: most of its values are far from the first table's, "
            f"which run from {amount(low, 4)} to {amount(high, 4)}."
        )
    return second


def _plain(unit: str) -> str:
    return SIGNS.get(unit, unit).casefold()


def _matching_percentages(
    first: pd.Series, second: pd.Series, factor: float, notes: list[str]
) -> pd.Series:
    """Without its sign, 15% may have been written as 15 or as 0.15."""
    name, scaled = quoted(first.name), (second * factor).round(14)
    is_scaled = abs(_size(scaled) - _size(first)) < abs(_size(second) - _size(first))
    if second.count() < FEW_VALUES and second.any():
        fits, fits_scaled = (x.between(first.min(), first.max()).sum() for x in (second, scaled))
        is_scaled = is_scaled if fits == fits_scaled else fits_scaled > fits
        notes.append(
            f"{DOUBT} {name}: only one of the tables writes it with a %, and so few values may "
            "not show their scale. Write it as the first table does."
        )
    if is_scaled:
        done = "Divided" if factor < 1 else "Multiplied"
        notes.append(f"{done} {name} by 100, as only one of the tables writes it with a %.")
    return scaled if is_scaled else second


def _size(numbers: pd.Series) -> float:
    """The usual order of magnitude; NaN if there is nothing but zeros."""
    return np.log10(numbers[numbers != 0].abs()).median()
