"""The regression page's experiments: its presets, its data, and the check against scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from gbt.booster import BoostingRegressor, Ensemble
from gbt.booster.losses import REGRESSION_LOSSES
from gbt.data.curves import generate_curve
from gbt.data.dataset import Dataset
from gbt.ensembles.scikit_learn import from_boosting
from gbt.experiments.plane import axes_of
from gbt.experiments.playground.scatter import Scatter, scatter_of
from gbt.experiments.settings import Settings

LOSSES = {name: name.removesuffix("_error").capitalize() for name in REGRESSION_LOSSES}
#: Least-squares boosting on the noisy parabola.
PARABOLA_PRESETS = {
    "Three trees": Settings(algorithm="exact", trees=3, depth=2, rate=1.0),
    "100 trees": Settings(algorithm="exact", trees=100, depth=3, rate=0.5),
}
#: Where a tree is not fitted to the residuals as they are drawn.
LOSS_NOTES = {
    "absolute_error": "Absolute loss splits on the signs of the residuals, not on their sizes.",
    "huber": "Huber loss clips the largest tenth of the residuals before a tree sees them.",
}
MOST_BINS = BoostingRegressor.max_bins
TEST_POINTS = 1000
#: Far from every seed that a visitor can choose.
TEST_SEED = 1_000_000


def curve_scatter(name: str, size: int, noise: float, outliers: float, seed: int) -> Scatter:
    """All `size` points train. The test points are fresh, and free of outliers."""
    train = generate_curve(name, size, noise, outliers, seed)
    test = generate_curve(name, TEST_POINTS, noise, seed=TEST_SEED + seed)
    return scatter_of(train, test, axes_of(train))


@dataclass(frozen=True)
class Check:
    """scikit-learn's model, and its largest difference from ours on any training row and stage."""

    ensemble: Ensemble
    difference: float


def check(train: Dataset, settings: Settings, loss: str) -> Iterator[Check]:
    features = train.features.to_numpy()
    theirs = GradientBoostingRegressor(
        loss=loss,
        n_estimators=settings.trees,
        learning_rate=settings.rate,
        max_depth=settings.depth,
        max_leaf_nodes=settings.leaves if settings.leaves < 2**settings.depth else None,
        min_samples_leaf=settings.min_leaf,
        subsample=settings.subsample,
        random_state=settings.seed,
    ).fit(features, train.target)
    ours = settings.booster(train, loss=loss).fit(features, train.target)
    stages = zip(ours.staged_predict(features), theirs.staged_predict(features), strict=True)
    difference = max(float(np.abs(mine - other).max()) for mine, other in stages)
    yield Check(from_boosting(theirs), difference)


def verdict(result: Check, train: Dataset, settings: Settings, loss: str) -> str:
    """The largest difference, and where it is more than rounding, what can account for it."""
    finding = (
        "Largest difference from scikit-learn, at any stage and any training point: "
        f"{result.difference:.2g}"
    )
    if result.difference <= 1e-6 * np.abs(train.target).max():
        return f"{finding}, which is only rounding." if result.difference else f"{finding}."
    is_binned = settings.algorithm != "exact" and train.features.nunique().max() > MOST_BINS
    causes = {
        "scikit-learn tries every threshold, as Exact does": is_binned,
        "the two draw different subsamples": settings.subsample < 1,
        "scikit-learn has no L2 penalty": settings.l2 > 0,
        "scikit-learn has no gradient leaf values": (
            settings.leaf_values == "gradient" and loss != "squared_error"
        ),
    }
    known = [cause for cause, applies in causes.items() if applies]
    ties = "two splits that gain the same can be chosen differently"
    return f"{finding}. Note that {', and '.join(known or [ties])}."
