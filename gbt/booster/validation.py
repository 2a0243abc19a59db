"""The rows that a fit holds out for early stopping, when it is given no validation set."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from gbt.data.dataset import Dataset
from gbt.data.split import Fold, hold_out


def validation_rows(
    X: np.ndarray,
    is_categorical: np.ndarray,
    target: np.ndarray,
    has_classes: bool,
    share: float,
    random_state: Any,
) -> Fold:
    """The rows to fit, and about this share of each class. A row's copies stay on one side."""
    features = pd.DataFrame(X, copy=False)
    for column in np.flatnonzero(is_categorical):
        features[column] = pd.Categorical(X[:, column])
    classes = tuple(map(str, range(int(target.max()) + 1))) if has_classes else ()
    dataset = Dataset("X", features, target, classes)
    seed = check_random_state(random_state).randint(2**31 - 1)
    fitted, held = hold_out(dataset, dataset.copies, np.arange(len(X)), share, seed)
    if not len(held):
        raise ValueError(
            f"validation_fraction={share} of {len(X)} samples leaves none to stop early on."
        )
    return fitted, held
