"""What the one search tries for a booster, and how its winner is made ready for all the rows.

Recipes are tried with long steps, which is quick. The winner then goes as far in short ones.
"""

from collections.abc import Sized
from typing import Any, NamedTuple, Protocol

from gbt import limits
from gbt.data.dataset import Dataset

Parameters = dict[str, Any]


class Recipe(NamedTuple):
    splitter: str
    max_depth: int
    min_samples_leaf: int
    l2_regularization: float
    subsample: float
    max_features: float


#: Four kinds of table, each with the booster that suits it.
RECIPES = (
    Recipe("random", 3, 2, 2.0, 0.5, 1.0),  # Few or noisy rows, and gradual effects.
    Recipe("best", 2, 3, 0.0, 1.0, 1.0),  # Effects that add up, and sharp thresholds.
    Recipe("random", 6, 2, 3.0, 0.7, 0.7),  # Gradual effects that depend on each other.
    Recipe("best", 6, 5, 5.0, 0.8, 0.4),  # Rows enough to learn fine detail.
)
TUNING_RATE = 0.15
TREE_COUNTS = (6, 10, 15, 21, 28, 38, 50, 70, 95, 130, 175, 240, 320, 430)
FINAL_RATES = (0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3)
MOST_FINAL_TREES = 2000
#: Cells × trees in the final fit: a few seconds' worth.
FINAL_BUDGET = 3_000_000_000
#: The best number of trees grows about as this power of the number of rows.
GROWTH_POWER = 0.6


class HasClasses(Protocol):
    @property
    def classes(self) -> Sized: ...


def trees_per_stage(data: HasClasses) -> int:
    return len(data.classes) if len(data.classes) > 2 else 1


def own_recipes(data: Dataset) -> list[Parameters]:
    # In a wide table, searching every column's bins costs far more than filling them.
    bins = 31 if data.features.shape[1] > 200 else 255
    return [
        recipe._asdict() | {"max_depth": min(recipe.max_depth, limits.MAX_DEPTH), "max_bins": bins}
        for recipe in RECIPES
    ]


def at_every_length(recipes: list[Parameters]) -> list[Parameters]:
    steps = [{"learning_rate": TUNING_RATE, "n_estimators": count} for count in TREE_COUNTS]
    return [recipe | each for recipe in recipes for each in steps]


def in_shorter_steps(data: Dataset, chosen: Parameters, tuning_rows: int) -> Parameters:
    """For all of `data`'s rows: the lowest rate at which the trees that it needs are affordable."""
    distance = TUNING_RATE * chosen["n_estimators"] * (len(data) / tuning_rows) ** GROWTH_POWER
    most = _most_stages(data, chosen["max_depth"])
    rate = next((rate for rate in FINAL_RATES if distance / rate <= most), FINAL_RATES[-1])
    if chosen["n_estimators"] == TREE_COUNTS[-1]:  # Its loss was still falling.
        distance *= 2
    trees = int(float(f"{distance / rate:.2g}"))
    return chosen | {"learning_rate": rate, "n_estimators": min(trees, most)}


def _most_stages(data: Dataset, depth: int) -> int:
    """As many as fit in the time, and as the Model page can play."""
    most_trees = min(
        FINAL_BUDGET // data.features.size,
        limits.MAX_PLAYER_LEAVES // min(2**depth, len(data)),
        limits.MAX_PLAYER_ROW_TREES // len(data),
    )
    return max(min(most_trees // trees_per_stage(data), MOST_FINAL_TREES, limits.MAX_TREES), 1)
