"""The lessons whose example is the player, opened on one scene, with one slider to drag."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from gbt.experiments.settings import Settings
from gbt.ui import player
from gbt.ui.controls import LEAVES, MIN_GAIN, NOISE, generated_data
from gbt.ui.links import as_link, playground_link
from gbt.ui.options import Number
from gbt.ui.player.fits import recorded
from gbt.ui.player.layouts import Scene
from gbt.ui.player.payload import Part
from gbt.ui.runtime.visitor import chosen
from gbt.ui.widgets import control


@dataclass(frozen=True)
class Played:
    settings: Settings
    scene: Scene
    #: The Playground's slider for the one setting that the lesson lets vary.
    setting: Number[Any]
    #: What to do with the picture.
    task: str

    @property
    def option(self) -> Number[Any]:
        """Under a name of its own, so that a lesson leaves the visitor's settings alone."""
        name = self.setting.name
        return replace(self.setting, name=f"lesson_{name}", default=getattr(self.settings, name))

    def _chosen_settings(self) -> Settings:
        return replace(self.settings, **{self.setting.name: chosen(self.option)})

    def _picture(self) -> Part:
        settings = self._chosen_settings()
        scatter = player.selected(generated_data(settings), settings).scatter
        return player.message(scatter, settings, recorded(scatter, settings), scene=self.scene)

    def run(self) -> None:
        with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="task"):
            st.markdown(f"**Try it.** {self.task}", width="stretch")
            control(self.option, width=190)
            link = as_link(self._chosen_settings()) | dict(self.scene)
            playground_link("Open in the Playground", link)
        player.play(self._picture, self.option)


PLAYED = {
    "tree": Played(
        Settings(data="moons", points=300, rate=0.3, depth=3, trees=30),
        {"layout": "inside", "stage": 1, "split": 0},
        MIN_GAIN,
        "Press **Next →** to make each cut. Then raise the least gain.",
    ),
    "forests": Played(
        Settings(data="moons", points=500, noise=1.5, rate=0.3, depth=3, trees=100),
        {"layout": "rivals", "rivals": "bagging_forest", "forest_depth": 14, "stage": 1},
        NOISE,
        "Drag **Stage**: the averages calm down, while boosting sharpens.",
    ),
    "adaboost": Played(
        Settings(data="moons", points=200, rate=0.3, depth=1, trees=50),
        {
            "layout": "rivals",
            "rivals": "adaboost",
            "opened": "adaboost",
            "ada_depth": 1,
            "stage": 3,
        },
        NOISE,
        "Step through the stages, and see which points grow. Then add noise.",
    ),
    "libraries": Played(
        Settings(data="spiral", points=1000, rate=0.3, depth=8, trees=30, leaves=10, l2=1.0),
        {"layout": "inside", "stage": 1, "split": 3, "growth": "best"},
        replace(LEAVES, stops=range(2, 17)),
        "Compare the two trees that the same number of leaves buys.",
    ),
}
