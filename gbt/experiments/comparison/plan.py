"""Which rows tune, train and test the models. Large tables are sampled, and the plan says how."""

from dataclasses import dataclass

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.folds import Fold, hold_out, make_folds, record_groups, subsample, too_few
from gbt.data.phrases import counted, listed
from gbt.models.registry import MODELS, trees_per_stage

N_FOLDS = 5
TOO_FEW = "There are too few different rows to tune and test on."
#: (cells, fewest rows, most rows). A row costs its columns times the trees in one stage.
TRAINING_BUDGET = (20_000_000, 2000, 200_000)
TEST_BUDGET = (6_000_000, 2000, 30_000)
TUNING_BUDGET = (400_000, 1000, 10_000)


@dataclass(frozen=True)
class Request:
    #: Names in MODELS, beyond the usual ones.
    extra_models: tuple[str, ...] = ()
    full_grid: bool = False
    test_size: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.extra_models) - set(MODELS)):
            raise ValueError(f"There is no model {unknown[0]!r}; choose from {', '.join(MODELS)}.")
        if not 0 < self.test_size < 1:
            raise ValueError(f"test_size must be a share between 0 and 1, not {self.test_size}.")

    @property
    def models(self) -> list[str]:
        return [name for name in MODELS if name in self.extra_models or not MODELS[name].on_request]


@dataclass(frozen=True)
class Plan:
    dataset: Dataset
    seed: int
    #: For each row, a number that it shares only with its copies and its group.
    groups: np.ndarray
    train: np.ndarray
    test: np.ndarray
    folds: list[Fold]
    notes: tuple[str, ...]

    def sample(self, rows: np.ndarray, most: int | None) -> np.ndarray:
        return subsample(self.dataset, rows, most or len(rows), self.seed)

    def tuning_rows(self, most_rows: int | None = None) -> int:
        shared = sum(map(len, self.folds[0]))
        return min(shared, most_rows or shared)

    def tuning_folds(self, most_rows: int | None) -> list[Fold]:
        """The shared folds, thinned for a model that cannot take all their rows."""
        if most_rows is None or self.tuning_rows() <= most_rows:
            return self.folds
        share = most_rows // N_FOLDS
        return [
            (self.sample(fitting, most_rows - share), self.sample(unseen, share))
            for fitting, unseen in self.folds
        ]

    def calibration_folds(self, most_rows: int | None, enough: int = 2000) -> list[Fold]:
        """Folds about as large as the final fit, until `enough` rows have been unseen."""
        folds = _usable_folds(self.dataset, self.groups, self.train, self.seed)
        needed = 1 + enough // len(folds[0][1])
        return [
            (self.sample(fitting, most_rows), self.sample(unseen, 2 * enough))
            for fitting, unseen in folds[:needed]
        ]


def make_plan(dataset: Dataset, request: Request) -> Plan:
    if len(dataset) < N_FOLDS:
        raise too_few(dataset, TOO_FEW)
    seed, groups = request.seed, record_groups(dataset)
    all_train, all_test = hold_out(dataset, groups, request.test_size, seed)
    train = subsample(dataset, all_train, _row_cap(dataset, TRAINING_BUDGET), seed)
    test = subsample(dataset, all_test, _row_cap(dataset, TEST_BUDGET), seed)
    tuning = subsample(dataset, train, _row_cap(dataset, TUNING_BUDGET), seed)
    if len(np.unique(dataset.target[test])) < 2:
        raise too_few(
            dataset,
            "The target is the same in every held-out row, so no model can be scored.",
            "Add rows with other values: two classes need at least two different rows each.",
        )
    folds = _usable_folds(dataset, groups, tuning, seed)

    notes = [
        f"Each model was tuned on the same {len(folds)} folds of {len(tuning):,} training rows, "
        f"fitted to {len(train):,} rows and scored once on {len(test):,} held-out rows."
    ]
    if unused := len(dataset) - len(train) - len(test):
        notes.append(f"To bound the time, {unused:,} rows, chosen at random, were not used.")
    if not dataset.groups and (copies := len(dataset) - int(groups.max()) - 1):
        notes.append(
            f"{counted(copies, 'row')} may repeat another. A copy stays with its original in "
            "every split, and they count as one record in the intervals."
        )
    if unscored := [dataset.classes[k] for k in _absent_classes(dataset, test)]:
        notes.append(f"Too rare to hold out, and so not scored: {listed(unscored)}.")
    return Plan(dataset, seed, groups, train, test, folds, tuple(notes))


def _row_cap(dataset: Dataset, budget: tuple[int, int, int]) -> int:
    cells, fewest, most = budget
    return min(max(cells // (dataset.features.shape[1] * trees_per_stage(dataset)), fewest), most)


def _absent_classes(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    return np.setdiff1d(np.arange(len(dataset.classes)), dataset.target[rows])


def _usable_folds(dataset: Dataset, groups: np.ndarray, rows: np.ndarray, seed: int) -> list[Fold]:
    folds = make_folds(dataset, groups, rows, N_FOLDS, seed)
    if len(folds) < 2:
        raise too_few(dataset, TOO_FEW)
    return folds
