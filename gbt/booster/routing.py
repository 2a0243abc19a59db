"""Which way a split sends a value. Training and prediction both ask here."""

import numpy as np

from gbt.booster.compiling import kernel


@kernel
def category_goes_left(node: np.void, category: int) -> bool:
    return (node["left_categories"][category >> 3] >> (category & 7)) & 1 == 1


@kernel
def number_goes_left(value: float, threshold: float, missing_left: bool) -> bool:
    stand_in = -np.inf if missing_left else np.nan  # NaN fails every comparison.
    return (stand_in if np.isnan(value) else value) <= threshold


@kernel
def goes_left(node: np.void, value: float) -> bool:
    if node["is_categorical"] and not np.isnan(value):
        return category_goes_left(node, int(value))
    return number_goes_left(value, node["threshold"], node["missing_left"])
