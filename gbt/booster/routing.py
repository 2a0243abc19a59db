"""Which way a split sends a value. Training and prediction both ask here."""

import numpy as np

from gbt.booster.compiling import kernel


@kernel
def category_goes_left(node: np.void, category: int) -> bool:
    return (node["left_categories"][category >> 3] >> (category & 7)) & 1 == 1


@kernel
def goes_left(node: np.void, value: float) -> bool:
    if np.isnan(value):
        return node["missing_left"]
    if node["is_categorical"]:
        return category_goes_left(node, int(value))
    return value <= node["threshold"]
