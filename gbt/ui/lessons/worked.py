"""The lessons whose example is a figure with one slider, and its sum worked out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from gbt.experiments.playground.run import Run
from gbt.experiments.settings import Settings
from gbt.figures import lessons as examples
from gbt.ui.controls import RATE, SUBSAMPLE, generated_data
from gbt.ui.links import as_link, playground_link
from gbt.ui.options import Number
from gbt.ui.pictures import panel_chart
from gbt.ui.player import select
from gbt.ui.player.fits import fitted
from gbt.ui.runtime.cache import remember
from gbt.ui.widgets import control


@dataclass(frozen=True)
class Worked:
    settings: Settings
    option: Number[Any]
    #: (the run of `settings`, the option's value) -> what to show.
    example: Callable[[Run, Any], examples.Example]
    #: The option's name in the Playground, if it has one there.
    in_playground: str | None

    def run(self) -> None:
        with st.container(border=True):
            picture = st.container()
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                value = control(self.option)
                link = as_link(self.settings)
                if self.in_playground:
                    link[self.in_playground] = str(value)
                playground_link("Open in the Playground", link)
            worked, status = st.container(), st.empty()
            with picture:
                scatter = select(generated_data(self.settings), self.settings).scatter
                example = remember(self.example, fitted(scatter, self.settings, status), value)
                panel_chart(example.figure, example.caption, "example")
            worked.markdown(example.worked)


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
SHARE = replace(
    SUBSAMPLE, name="lesson_subsample", default=0.3, stops=[n / 10 for n in range(1, 10)]
)

WORKED = {
    "additive": Worked(MOONS, replace(STAGE, default=15), examples.additive, "stage"),
    "descent": Worked(MOONS, STAGE, examples.descent, "stage"),
    "residual": Worked(MOONS, STAGE, examples.residual, "stage"),
    "leaf": Worked(MOONS, STAGE, examples.leaf_step, "stage"),
    "shrinkage": Worked(replace(DIAGONAL, rate=1.0), SHRUNK, examples.shrinkage, "rate"),
    "subsampling": Worked(DIAGONAL, SHARE, examples.subsampling, "subsample"),
    "histogram": Worked(CIRCLE, BINS, examples.histogram, None),
}
