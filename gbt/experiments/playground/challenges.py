"""Tasks for a learner, each judged from a run's last stage, on the data that it starts with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gbt.experiments.playground.run import Run
from gbt.experiments.settings import PARAMETERS, Settings

#: No challenge can be made easier by changing these.
DATA_SETTINGS = ("data", "points", "noise", "rotation", "test", "seed")


def _above_floor(run: Run) -> float:
    assert run.floor is not None
    return run.test_loss[-1] - run.floor


MEASURES: dict[str, Callable[[Run], float]] = {
    "training loss": lambda run: run.train_loss[-1],
    "test loss": lambda run: run.test_loss[-1],
    "test loss above the floor": _above_floor,
    "test accuracy": lambda run: run.model.score(run.test.features.to_numpy(), run.test.target),
    "trees": lambda run: run.model.n_estimators_,
    "depth": lambda run: run.settings.depth,
}


@dataclass(frozen=True)
class Goal:
    measure: str
    bound: Literal["at most", "at least"]
    target: float

    def value(self, run: Run) -> float:
        return float(MEASURES[self.measure](run))

    def text(self, value: float) -> str:
        return f"{100 * value:.4g}%" if self.measure == "test accuracy" else f"{value:,.4g}"

    def is_met(self, value: float) -> bool:
        return value <= self.target if self.bound == "at most" else value >= self.target


@dataclass(frozen=True)
class Challenge:
    title: str
    task: str
    #: What it shows, told once it is solved.
    moral: str
    start: Settings
    goals: tuple[Goal, ...]
    #: The booster settings that must stay as they start.
    fixed: tuple[str, ...] = ()

    def broken_rules(self, settings: Settings) -> list[str]:
        """The names of the settings that were changed but may not be."""
        kept = (*DATA_SETTINGS, *self.fixed)
        return [name for name in kept if getattr(settings, name) != getattr(self.start, name)]

    def is_solved(self, run: Run) -> bool:
        return not self.broken_rules(run.settings) and all(
            goal.is_met(goal.value(run)) for goal in self.goals
        )


CHALLENGES = {
    "overfit": Challenge(
        "Overfit the circle",
        "Bring the training loss close to 0, and make the test loss end higher than it starts.",
        "Boosting can learn any labels, noise included, so a low training loss proves nothing.",
        Settings(points=500, trees=100),
        # The second target is the test loss at stage 0, which only the data decides.
        (Goal("training loss", "at most", 0.05), Goal("test loss", "at least", 0.551)),
    ),
    "xor": Challenge(
        "Why do stumps fail on XOR?",
        "Try more stumps first. Then reach 90% accuracy with the shallowest trees that can, adding "
        "trees if you fall just short.",
        "A stump sees one column, so a sum of stumps is f(x1) + g(x2). In XOR neither column says "
        "anything alone: a tree must ask about both.",
        Settings(data="xor", points=2000, depth=1, trees=200),
        (Goal("test accuracy", "at least", 0.9), Goal("depth", "at most", 2)),
    ),
    "stumps": Challenge(
        "A circle made of stumps",
        "With trees of depth 1, come within 0.005 of the floor.",
        "The squared distance from the centre is a term in x1 plus a term in x2, which is just "
        "what stumps can add up. With nothing to spare, they hardly overfit.",
        Settings(depth=1, trees=30),
        (Goal("test loss above the floor", "at most", 0.005),),
        fixed=("depth",),
    ),
    "fewest": Challenge(
        "The fewest trees",
        "Come within 0.01 of the floor with 10 trees or fewer.",
        "With few trees each must do more, by a higher rate or more depth, but too much of either "
        "learns the noise before the shape.",
        Settings(trees=10),
        (Goal("test loss above the floor", "at most", 0.01), Goal("trees", "at most", 10)),
    ),
    "patience": Challenge(
        "Arrive on time",
        "Change only the learning rate, so that tree 1,000 ends within 0.01 of the floor.",
        "Rate × trees is the distance travelled: divide one by ten and multiply the other by ten, "
        "and you arrive at about the same place.",
        Settings(depth=3),
        (Goal("test loss above the floor", "at most", 0.01),),
        fixed=tuple(name for name in PARAMETERS if name not in ("rate", "algorithm")),
    ),
    "tame": Challenge(
        "Tame the deep trees",
        "Keep the rate, depth and trees, and use More booster settings to end within 0.05 of "
        "the floor.",
        "A leaf of a few sure rows has a tiny hessian and so takes a bold step. An L2 penalty "
        "holds back just those leaves, and subsampling keeps trees from repeating one mistake.",
        Settings(data="moons", points=1000, rate=0.5, depth=8, trees=300),
        (Goal("test loss above the floor", "at most", 0.05),),
        fixed=("rate", "depth", "trees"),
    ),
    "staircase": Challenge(
        "One tree, one staircase",
        "With a single tree, bring the test loss on the diagonal down to 0.26.",
        "A tree cuts only along the axes, so a slope costs it a leaf for every stair, and the "
        "smallest stairs fit noise.",
        Settings(data="diagonal", points=2000, rate=1.0, trees=1),
        (Goal("test loss", "at most", 0.26),),
        fixed=("trees",),
    ),
    "spirals": Challenge(
        "Three spirals in five stages",
        "Bring the test loss down to 0.15 in five stages.",
        "Each stage added three trees, one for each class, and softmax turned their three scores "
        "into probabilities.",
        Settings(data="three-spirals", points=2000, trees=5),
        (Goal("test loss", "at most", 0.15),),
        fixed=("trees",),
    ),
}
