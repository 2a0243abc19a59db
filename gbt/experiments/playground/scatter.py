"""What the stage player shows that depends on the data alone, and so outlasts every refit."""

from dataclasses import dataclass, replace

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.drawing import is_drawing
from gbt.data.errors import DataError
from gbt.data.generators import Truth
from gbt.data.guesses.pairs import most_informative_pair
from gbt.data.phrases import listed
from gbt.data.split import Split
from gbt.experiments.plane import MARGIN, Axis, Plane, axes_of

MOST_DOTS = 10_000
JUDGED_ROWS = 5000
TRUTH_GRID = 128
TRUTH_SAMPLES = 512


@dataclass(frozen=True)
class Dots:
    """The rows that are drawn, in the data's own order."""

    values: np.ndarray
    positions: np.ndarray
    #: The number to predict, or the place of the row's class in `Scatter.classes`.
    target: np.ndarray
    is_test: np.ndarray
    #: Positions among the training rows followed by the test rows.
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Scatter:
    train: Dataset
    test: Dataset
    #: With one column, the second axis is the target, or for classes a meaningless spread.
    plane: Plane
    dots: Dots
    #: The positions in `Dataset.classes` of the classes that have rows.
    classes: tuple[int, ...]
    #: What the truth itself scores on the test rows, where the truth is known.
    floor: float | None

    @property
    def is_curve(self) -> bool:
        return self.train.is_regression and self.train.features.shape[1] == 1

    # Like a data set's, these two decide where results made from a scatter are cached.
    @property
    def digest(self) -> tuple[str, str, Plane]:
        return self.train.digest, self.test.digest, self.plane

    @property
    def private(self) -> bool:
        return self.train.private


def suggested_pair(dataset: Dataset, test_share: float, seed: int) -> tuple[str, str]:
    """Judged on training rows alone: among many columns, some suit the test rows by luck."""
    split = Split.of(dataset, test_share, seed)
    return most_informative_pair(dataset.with_rows(split.sample(split.train_rows, JUDGED_ROWS)))


def flat_split(dataset: Dataset, test_share: float, seed: int, columns: tuple[str, ...]) -> Split:
    """The whole table's split in these columns: as floats, without the rows that lack a value."""
    split = Split.of(dataset, test_share, seed)
    if dataset.extent:  # Points on a square are like that already.
        return split
    features = dataset.features[list(columns)]
    numbers = features.apply(lambda x: x.cat.codes if x.dtype == "category" else x).astype(float)
    flat = replace(split, dataset=replace(dataset, features=numbers))
    complete = np.flatnonzero(features.notna().all(axis=1))
    if len(complete) == len(dataset):
        return flat
    try:
        return flat.with_rows(complete)
    except DataError:
        problem = f"Too few rows have {listed(columns)} to train and test on"
        raise DataError(f"{problem}: pick other columns.") from None


def split_scatter(split: Split, axes: tuple[Axis, ...] = ()) -> Scatter:
    numbered = replace(split.dataset, features=split.dataset.features.reset_index(drop=True))
    train, test = numbered.with_rows(split.train_rows), numbered.with_rows(split.test_rows)
    return scatter_of(train, test, axes or axes_of(split.dataset))


def scatter_of(train: Dataset, test: Dataset, axes: tuple[Axis, ...]) -> Scatter:
    rng = np.random.default_rng(0)
    rows = np.argsort(np.concatenate([train.features.index, test.features.index]), kind="stable")
    if len(rows) > MOST_DOTS and not is_drawing(train):
        rows = rng.choice(rows, MOST_DOTS, replace=False)
    values = np.vstack([train.features.to_numpy(float), test.features.to_numpy(float)])[rows]
    target = np.concatenate([train.target, test.target])[rows]
    positions = [
        # A category's points are spread over its band, or they would hide each other.
        axis.positions(column + rng.uniform(-0.35, 0.35, len(rows)) if axis.categories else column)
        for axis, column in zip(axes, values.T, strict=True)
    ]
    if len(axes) == 1 and train.is_regression:
        axes = (*axes, _target_axis(train.target_name, target))
        positions.append(axes[1].positions(target))
    elif len(axes) == 1:
        axes = (*axes, Axis("", 0.0, 1.0))
        positions.append(rng.uniform(MARGIN, 1 - MARGIN, len(rows)))
    classes = () if train.is_regression else tuple(np.unique(train.target).tolist())
    if classes:
        target = np.searchsorted(classes, target)
    dots = Dots(values, np.column_stack(positions), target, rows >= len(train), rows)
    return Scatter(
        train, test, Plane(*axes), dots, classes, loss_floor(test) if len(test) else None
    )


def _target_axis(name: str, target: np.ndarray) -> Axis:
    # Never compressed, so that a residual is as long as it looks.
    low, high = float(target.min()), float(target.max())
    margin = MARGIN * ((high - low) or max(abs(low), 1))
    return Axis(name, low - margin, high + margin)


def loss_floor(dataset: Dataset) -> float | None:
    """The log-loss of the true probabilities, or the mean squared error of the true function."""
    if dataset.truth is None:
        return None
    truth = dataset.truth(dataset.features.to_numpy())
    if dataset.is_regression:
        return float(np.mean((dataset.target - truth) ** 2))
    return float(-np.log(truth[np.arange(len(dataset)), dataset.target]).mean())


def truth_grid(dataset: Dataset) -> np.ndarray | None:
    """The truth at the centres of even cells: (output, row from the bottom, column)."""
    if dataset.truth is None:
        return None
    if isinstance(dataset.truth, Truth):
        return dataset.truth.on_grid(TRUTH_GRID)
    axes = axes_of(dataset)
    if len(axes) == 1:
        along = axes[0].values((np.arange(TRUTH_SAMPLES) + 0.5) / TRUTH_SAMPLES)
        return dataset.truth(along[:, None]).reshape(1, 1, -1)
    grid = Plane(*axes).grid(TRUTH_GRID)
    return dataset.truth(grid.to_numpy(np.float32)).T.reshape(-1, TRUTH_GRID, TRUTH_GRID)
