"""What is asked of a comparison, and how many rows it can afford, and the notes that say so."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from gbt.data.dataset import Dataset
from gbt.data.phrases import counted, listed
from gbt.data.split import Split, left_out_note
from gbt.experiments.settings import Settings
from gbt.models.fitted import Fitted
from gbt.models.recipes import trees_per_stage
from gbt.models.registry import MODELS, OWN, OWN_TITLE, PLAIN_GRIDS, Grid, Model

if TYPE_CHECKING:
    from gbt.experiments.comparison.explanation import Explanation
    from gbt.experiments.comparison.results import Outcome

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
    #: A booster that joins the comparison as it is, untuned.
    own: Settings | None = None
    #: Tune the booster and the forest only in the ways that the face experiment does.
    plain_trees: bool = False

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.extra_models) - set(MODELS)):
            raise ValueError(f"There is no model {unknown[0]!r}; choose from {', '.join(MODELS)}.")
        if not 0 < self.test_size < 1:
            raise ValueError(f"test_size must be a share between 0 and 1, not {self.test_size}.")

    @property
    def models(self) -> list[str]:
        asked = (
            name for name in MODELS if name in self.extra_models or not MODELS[name].on_request
        )
        return [*asked, OWN] if self.own else [*asked]

    def model(self, name: str) -> Model:
        if self.plain_trees and name in PLAIN_GRIDS:
            return replace(MODELS[name], quick=PLAIN_GRIDS[name])
        if name != OWN:
            return MODELS[name]
        assert self.own
        parameters = _parameters_of(self.own)
        return replace(
            MODELS["boosting"], title=OWN_TITLE, quick=lambda _: Grid([parameters]), full=None
        )

    @property
    def basis(self) -> Self:
        """Requests with the same basis give any model that they share the same outcome."""
        return replace(self, extra_models=(), own=None)


@dataclass(frozen=True)
class Known:
    """Results of earlier work on the same basis. They save time and change nothing else, so all
    are equal: a job is the same job whatever it is told."""

    outcomes: Sequence[Outcome] = field(default=(), compare=False)
    explanation: Explanation | None = field(default=None, compare=False)

    def outcome(self, name: str, request: Request) -> Outcome | None:
        own = request.own and _parameters_of(request.own)
        usable = (o for o in self.outcomes if name != OWN or o.parameters == own)
        return next((outcome for outcome in usable if outcome.name == name), None)


NOTHING_KNOWN = Known()


def capped_split(dataset: Dataset, request: Request) -> Split:
    return capped(Split.of(dataset, request.test_size, request.seed))


def capped(whole: Split) -> Split:
    train = whole.sample(whole.train_rows, _row_cap(whole.dataset, TRAINING_BUDGET))
    test = whole.sample(whole.test_rows, _row_cap(whole.dataset, TEST_BUDGET))
    return replace(whole, train_rows=train, test_rows=test)


def tuning_rows(split: Split, model: Model | None = None) -> int:
    usual = min(len(split.train_rows), _row_cap(split.dataset, TUNING_BUDGET))
    return min(usual, (model and model.max_tuning_rows) or usual)


def plan_notes(split: Split) -> tuple[str, ...]:
    dataset, train, test = split.dataset, split.train_rows, split.test_rows
    notes = [
        f"Each model was tuned on the same folds of {tuning_rows(split):,} training rows, "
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
    return tuple(notes)


def model_notes(split: Split, fitted: Fitted) -> list[str]:
    model, cuts = fitted.model, []
    if tuning_rows(split, model) < tuning_rows(split):
        cuts.append(f"tuned on folds of only {tuning_rows(split, model):,} rows")
    if model.max_rows and model.max_rows < len(split.train_rows):
        cuts.append(f"fitted to a subsample of {model.max_rows:,} training rows")
    return [note for note in (" and ".join(cuts), model.caveat(fitted.estimator)) if note]


def _row_cap(dataset: Dataset, budget: tuple[int, int, int]) -> int:
    cells, fewest, most = budget
    return min(max(cells // (dataset.features.shape[1] * trees_per_stage(dataset)), fewest), most)


def _parameters_of(settings: Settings) -> dict[str, object]:
    return dict(settings.model.make.keywords)  # type: ignore[attr-defined]
