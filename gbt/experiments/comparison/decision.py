"""Which rows to act on: a threshold chosen on the folds, and what it does on held-out rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gbt.experiments.comparison.bootstrap import Estimate, resample_counts

USUAL_THRESHOLD = 0.5


def guesses(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Of more than two classes, the likeliest is predicted and `threshold` plays no part."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] > threshold).astype(int)
    return probabilities.argmax(axis=1)


def cuts(is_positive: np.ndarray, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every threshold that divides the rows anew, highest first, with its hits and false alarms."""
    levels, level = np.unique(-chance, return_inverse=True)
    thresholds = np.r_[1, -(levels[:-1] + levels[1:]) / 2, 0]
    hits, alarms = (np.r_[0, np.bincount(level, k).cumsum()] for k in (is_positive, ~is_positive))
    return thresholds, hits, alarms


@dataclass(frozen=True)
class Threshold:
    """Act on the rows whose probability is above this."""

    value: float = USUAL_THRESHOLD

    def __post_init__(self) -> None:
        if not 0 <= self.value <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {self.value}.")

    def threshold(self, is_positive: np.ndarray, chance: np.ndarray) -> float:
        return self.value


@dataclass(frozen=True)
class Costs:
    """Act so that the mistakes cost least. A right call costs nothing."""

    miss: float
    false_alarm: float

    def __post_init__(self) -> None:
        if not all(0 < cost < math.inf for cost in (self.miss, self.false_alarm)):
            raise ValueError("A miss and a false alarm must each cost more than 0.")

    def of(self, misses: np.ndarray, alarms: np.ndarray) -> np.ndarray:
        return self.miss * misses + self.false_alarm * alarms

    def threshold(self, is_positive: np.ndarray, chance: np.ndarray) -> float:
        thresholds, hits, alarms = cuts(is_positive, chance)
        costs = self.of(hits[-1] - hits, alarms)
        cheapest = thresholds[np.isclose(costs, costs.min(), rtol=1e-12, atol=0)]
        # Among equals, the nearest to what is best if probabilities mean what they say.
        ideal = self.false_alarm / (self.miss + self.false_alarm)
        return float(cheapest[np.abs(cheapest - ideal).argmin()])


@dataclass(frozen=True)
class Capacity:
    """Act on the likeliest rows, up to this share of all."""

    share: float

    def __post_init__(self) -> None:
        if not 0 < self.share <= 1:
            raise ValueError(f"capacity must be a share above 0 and up to 1, not {self.share}.")

    def threshold(self, is_positive: np.ndarray, chance: np.ndarray) -> float:
        thresholds, hits, alarms = cuts(is_positive, chance)
        return float(thresholds[hits + alarms <= self.share * len(chance) + 1e-9][-1])


type Goal = Threshold | Costs | Capacity


def goal_of(
    miss: float | None, false_alarm: float | None, capacity: float | None, threshold: float | None
) -> Goal:
    """From the keywords of the Python API. A cost that is not given is 1."""
    goals: list[Goal] = []
    if miss is not None or false_alarm is not None:
        goals.append(Costs(*(1 if cost is None else cost for cost in (miss, false_alarm))))
    if capacity is not None:
        goals.append(Capacity(capacity))
    if threshold is not None:
        goals.append(Threshold(threshold))
    if len(goals) > 1:
        raise ValueError("Give costs, a capacity or a threshold, but only one of them.")
    return goals[0] if goals else Threshold()


def keywords_of(goal: Goal) -> dict[str, float]:
    """The reverse of `goal_of`."""
    if isinstance(goal, Costs):
        return {"miss": goal.miss, "false_alarm": goal.false_alarm}
    return {"capacity": goal.share} if isinstance(goal, Capacity) else {"threshold": goal.value}


@dataclass(frozen=True)
class Decision:
    """What a threshold does on the held-out rows."""

    threshold: float
    #: The share of all rows that is acted on.
    acted_on: Estimate
    recall: Estimate
    precision: Estimate
    #: How many times as often a row that is acted on is positive, against any row.
    lift: Estimate
    #: Where costs were given: the cost for each row, and by how much that is less than at 0.5.
    cost: Estimate | None = None
    saving: Estimate | None = None

    @classmethod
    def of(
        cls,
        threshold: float,
        goal: Goal,
        is_positive: np.ndarray,
        chance: np.ndarray,
        groups: np.ndarray,
    ) -> Self:
        def measure(
            first: np.ndarray, second: np.ndarray, formula: Callable[..., np.ndarray]
        ) -> Estimate:
            """`formula` takes the shares of rows with neither, `second`, `first`, and both."""
            kinds = 2 * first + second
            counts = np.vstack([np.bincount(kinds, minlength=4), resample_counts(kinds, 4, groups)])
            with np.errstate(invalid="ignore"):
                values = formula(*(counts.T / counts.sum(axis=1)))
            return Estimate.of(values[0], values[1:])

        def of_calls(formula: Callable[..., np.ndarray]) -> Estimate:
            return measure(is_positive, is_called, lambda _, *shares: formula(*shares))

        is_called, cost, saving = chance > threshold, None, None
        if isinstance(goal, Costs):
            cost = of_calls(lambda alarms, misses, hits: goal.of(misses, alarms))
            # Only the rows between the two thresholds are called differently.
            is_changed = is_called != (chance > USUAL_THRESHOLD)
            sign = 1 if threshold < USUAL_THRESHOLD else -1
            saving = measure(
                is_positive,
                is_changed,
                lambda _, negatives, __, positives: sign * goal.of(positives, -negatives),
            )
        return cls(
            threshold,
            of_calls(lambda alarms, misses, hits: alarms + hits),
            of_calls(lambda alarms, misses, hits: hits / (hits + misses)),
            of_calls(lambda alarms, misses, hits: hits / (hits + alarms)),
            of_calls(lambda alarms, misses, hits: hits / (hits + alarms) / (hits + misses)),
            cost,
            saving,
        )

    def columns(self) -> dict[str, float]:
        columns = {"threshold": self.threshold}
        for name, value in vars(self).items():
            if isinstance(value, Estimate):
                columns |= value.columns(name)
        return columns
