"""What a challenge asks of a model, and the verdict on the model's last stage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from gbt.data.generators import GENERATORS
from gbt.experiments.model.constraints import Constraints
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.run import held_out_predictions
from gbt.experiments.playground.run import Run
from gbt.experiments.settings import Settings
from gbt.models import metrics
from gbt.models.fitted import over_all_classes

#: The name in links of the Model page's constraints, which a challenge may fix like a setting.
COLUMNS = "columns"


@dataclass(frozen=True, eq=False)
class Outcome:
    """A fitted model as goals see it, whichever page fitted it."""

    settings: Settings
    n_columns: int
    train_loss: np.ndarray
    test_loss: np.ndarray
    #: Not a number, unless the truth is known.
    floor: float
    target: np.ndarray
    predict: Callable[[], np.ndarray]

    @classmethod
    def of_run(cls, run: Run) -> Self:
        def predict() -> np.ndarray:
            features = run.test.features.to_numpy()
            if run.test.is_regression:
                return run.model.predict(features)
            seen, n_classes = np.array(run.scatter.classes), len(run.test.classes)
            return over_all_classes(run.model.predict_proba(features), seen, n_classes)

        n_columns, floor = run.train.features.shape[1], np.nan if run.floor is None else run.floor
        losses = run.train_loss, run.test_loss
        return cls(run.settings, n_columns, *losses, floor, run.test.target, predict)

    @classmethod
    def of_exhibit(cls, exhibit: Exhibit, settings: Settings, constraints: Constraints) -> Self:
        matrix, run = exhibit.matrix, exhibit.run
        return cls(
            settings,
            len(matrix.names) - len(constraints.left_out),
            run.train_loss,
            run.test_loss,
            np.nan,
            matrix.dataset.target[matrix.split.test_rows],
            lambda: held_out_predictions(matrix, run.ensemble),
        )


class Measure(NamedTuple):
    of: Callable[[Outcome], float]
    suits: Literal["any data", "generated data", "classes", "amounts"] = "any data"
    is_share: bool = False

    def text(self, value: float, digits: int = 4) -> str:
        if self.is_share:
            return f"{100 * value:.{digits}g}%"
        return f"{value:,.0f}" if abs(value) >= 10**digits else f"{value:,.{digits}g}"


def _score(metric: metrics.Metric) -> Callable[[Outcome], float]:
    return lambda outcome: metric(outcome.target, outcome.predict())


MEASURES = {
    "training loss": Measure(lambda fit: fit.train_loss[-1]),
    "test loss": Measure(lambda fit: fit.test_loss[-1]),
    "test loss at stage 0": Measure(lambda fit: fit.test_loss[0]),
    "test loss above its lowest": Measure(lambda fit: fit.test_loss[-1] - fit.test_loss.min()),
    "test loss above the training loss": Measure(
        lambda fit: fit.test_loss[-1] - fit.train_loss[-1]
    ),
    "test loss above the floor": Measure(
        lambda fit: fit.test_loss[-1] - fit.floor, "generated data"
    ),
    "test accuracy": Measure(_score(metrics.ACCURACY), "classes", is_share=True),
    "test balanced accuracy": Measure(_score(metrics.BALANCED_ACCURACY), "classes", is_share=True),
    "test AUC": Measure(_score(metrics.ROC_AUC), "classes"),
    "test RMSE": Measure(_score(metrics.RMSE), "amounts"),
    "test MAE": Measure(_score(metrics.MAE), "amounts"),
    "test R2": Measure(_score(metrics.R2), "amounts"),
    "trees": Measure(lambda fit: fit.settings.trees),
    "depth": Measure(lambda fit: fit.settings.depth),
    "columns": Measure(lambda fit: fit.n_columns),
}


@dataclass(frozen=True)
class Goal:
    measure: str
    comparison: Literal["at most", "at least"]
    #: A number, or the name of another measure.
    bound: float | str

    def read(self, outcome: Outcome) -> Reading:
        bound = MEASURES[self.bound].of(outcome) if isinstance(self.bound, str) else self.bound
        return Reading(self, float(MEASURES[self.measure].of(outcome)), float(bound))


class Reading(NamedTuple):
    goal: Goal
    value: float
    bound: float

    @property
    def is_met(self) -> bool:
        is_upper = self.goal.comparison == "at most"
        return self.value <= self.bound if is_upper else self.value >= self.bound

    def __str__(self) -> str:
        name, text = self.goal.measure, MEASURES[self.goal.measure].text
        if self.is_met:
            return f"{name}: {text(self.value)}"
        # A near miss must not read like a hit.
        n = next((n for n in range(4, 12) if text(self.value, n) != text(self.bound, n)), 4)
        return f"{name}: {text(self.value, n)}, needs {self.goal.comparison} {text(self.bound, n)}"


@dataclass(frozen=True)
class Verdict:
    readings: tuple[Reading, ...] = ()
    #: The settings that were changed but may not be. With any, no goal is read.
    broken: tuple[str, ...] = ()

    @property
    def is_solved(self) -> bool:
        return not self.broken and all(reading.is_met for reading in self.readings)


@dataclass(frozen=True)
class Challenge:
    #: As links spell it.
    name: str
    title: str
    task: str
    #: What it shows, told once it is solved.
    moral: str
    start: Settings
    goals: tuple[Goal, ...]
    #: What must stay as it starts besides the data: the booster's settings, or COLUMNS.
    fixed: tuple[str, ...] = ()
    #: The two columns of a table that is played on the Playground.
    axes: tuple[str, ...] = ()

    @property
    def is_generated(self) -> bool:
        return self.start.data in GENERATORS

    @property
    def page(self) -> Literal["playground", "model"]:
        return "playground" if self.is_generated or self.axes else "model"

    def broken_rules(self, settings: Settings) -> tuple[str, ...]:
        shape = ("points", "noise", "rotation") if self.is_generated else ()
        kept = ("data", *shape, "test", "seed", *(name for name in self.fixed if name != COLUMNS))
        return tuple(name for name in kept if getattr(settings, name) != getattr(self.start, name))

    def judge(self, outcome: Outcome) -> Verdict:
        """Of a model that keeps the rules."""
        return Verdict(tuple(goal.read(outcome) for goal in self.goals))
