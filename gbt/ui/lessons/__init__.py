"""The lessons: each has its text in a Markdown file of its name, and one live example."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

from gbt.experiments.playground.run import Run
from gbt.experiments.settings import Settings
from gbt.figures import lessons as examples
from gbt.ui.controls import RATE, SUBSAMPLE
from gbt.ui.options import Number


@dataclass(frozen=True)
class Lesson:
    title: str
    settings: Settings
    option: Number[Any]
    #: (the run of `settings`, the option's value) -> what to show.
    example: Callable[[Run, Any], examples.Example]
    #: The option's name in the Playground, if it has one there.
    in_playground: str | None


def lesson_text(name: str, suffix: str = "md") -> str:
    return files(__name__).joinpath(f"{name}.{suffix}").read_text("utf-8")


MOONS = Settings(data="moons", points=500, rate=0.3, trees=30)
DIAGONAL = Settings(data="diagonal", points=1000, test=0.5, depth=4, trees=500)
CIRCLE = Settings(points=1000, depth=1, trees=1)

STAGE = Number("lesson_stage", "Stage", "Which stage the example works out.", 3, range(1, 31))
BINS = Number(
    "lesson_bins",
    "Bins",
    "How many bins each column's values are sorted into.",
    8,
    (2, 4, 8, 16, 32, 64, 128, 255),
)
SHRUNK = replace(RATE, name="lesson_rate", stops=(0.01, 0.03, 0.1, 0.3, 0.5))
SHARE = replace(SUBSAMPLE, name="lesson_subsample", default=0.3, stops=SUBSAMPLE.stops[:-1])

LESSONS = {
    "additive": Lesson(
        "A sum of trees", MOONS, replace(STAGE, default=15), examples.additive, "stage"
    ),
    "descent": Lesson("Descent", MOONS, STAGE, examples.descent, "stage"),
    "residual": Lesson("Residuals", MOONS, STAGE, examples.residual, "stage"),
    "leaf": Lesson("Leaf steps", MOONS, STAGE, examples.leaf_step, "stage"),
    "shrinkage": Lesson(
        "Shrinkage", replace(DIAGONAL, rate=1.0), SHRUNK, examples.shrinkage, "rate"
    ),
    "subsampling": Lesson("Subsampling", DIAGONAL, SHARE, examples.subsampling, "subsample"),
    "histogram": Lesson("Histograms", CIRCLE, BINS, examples.histogram, None),
}
