"""What is asked of a comparison, and how many rows it can afford. The plan says what it cut."""

from dataclasses import dataclass, replace

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.phrases import counted, listed
from gbt.data.split import N_FOLDS, Fold, Split, left_out_note
from gbt.models.registry import MODELS, trees_per_stage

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
    split: Split
    folds: list[Fold]
    #: The training rows that the folds are made of.
    n_tuning: int
    notes: tuple[str, ...]

    def tuning_rows(self, most_rows: int | None) -> int:
        return min(self.n_tuning, most_rows or self.n_tuning)

    def tuning_folds(self, most_rows: int | None) -> list[Fold]:
        """The shared folds, thinned for a model that cannot take all their rows."""
        if most_rows is None or self.n_tuning <= most_rows:
            return self.folds
        return self._thinned(self.folds, most_rows - most_rows // N_FOLDS, most_rows // N_FOLDS)

    def calibration_folds(self, most_rows: int | None, enough: int = 2000) -> list[Fold]:
        """Folds about as large as the final fit, until `enough` rows have been unseen."""
        folds = self.split.tuning_folds()
        return self._thinned(folds[: 1 + enough // len(folds[0][1])], most_rows, 2 * enough)

    def _thinned(self, folds: list[Fold], n_fitted: int | None, n_unseen: int) -> list[Fold]:
        sample = self.split.sample
        return [(sample(fitted, n_fitted), sample(unseen, n_unseen)) for fitted, unseen in folds]


def make_plan(dataset: Dataset, request: Request) -> Plan:
    whole = Split.of(dataset, request.test_size, request.seed)
    train = whole.sample(whole.train_rows, _row_cap(dataset, TRAINING_BUDGET))
    test = whole.sample(whole.test_rows, _row_cap(dataset, TEST_BUDGET))
    split = replace(whole, train_rows=train, test_rows=test)
    n_tuning = min(len(train), _row_cap(dataset, TUNING_BUDGET))
    folds = split.tuning_folds(n_tuning)

    notes = [
        f"Each model was tuned on the same {len(folds)} folds of {n_tuning:,} training rows, "
        f"fitted to {len(train):,} rows and scored once on {len(test):,} held-out rows.",
        *left_out_note(split),
    ]
    if unused := len(dataset) - split.n_left_out - len(train) - len(test):
        notes.append(f"To bound the time, {unused:,} rows, chosen at random, were not used.")
    if not dataset.groups and (copies := len(dataset) - int(split.copies.max()) - 1):
        notes.append(
            f"{counted(copies, 'row')} may repeat another. A copy stays with its original in "
            "every split, and they count as one record in the intervals."
        )
    absent = np.setdiff1d(np.arange(len(dataset.classes)), dataset.target[test])
    if unscored := [dataset.classes[k] for k in absent]:
        notes.append(f"Not among the held-out rows, and so not scored: {listed(unscored)}.")
    return Plan(split, folds, n_tuning, tuple(notes))


def _row_cap(dataset: Dataset, budget: tuple[int, int, int]) -> int:
    cells, fewest, most = budget
    return min(max(cells // (dataset.features.shape[1] * trees_per_stage(dataset)), fewest), most)
