"""The rows that a fit holds out for early stopping, when it is given no validation set."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def validation_rows(
    X: np.ndarray, target: np.ndarray, has_classes: bool, share: float, random_state: Any
) -> np.ndarray:
    """A mask of about this share of each class, which leaves every class a row to train on."""
    strata = target if has_classes else np.zeros(len(X))
    rng, held = check_random_state(random_state), np.zeros(len(X), bool)
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        held[rows[1 : 1 + round(share * len(rows))]] = True
    if not held.any():
        raise ValueError(
            f"validation_fraction={share} of {len(X)} samples leaves none to stop early on."
        )
    return held
