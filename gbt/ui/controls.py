"""The controls for the settings that every page shares, and the data that they select."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st

from gbt import limits
from gbt.data.catalogue import ready_made
from gbt.data.dataset import Dataset
from gbt.data.generators import GENERATORS, generate
from gbt.experiments.settings import Settings
from gbt.figures.sketches import generator_sketch, points_sketch
from gbt.ui.data.upload import Upload, ready_table
from gbt.ui.options import Choice, Number, Option
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import PRESENT, choose, chosen, forget_work, visitor
from gbt.ui.thumbnails import thumbnails
from gbt.ui.widgets import control


def _up_to(limit: int, stops: Iterable[int]) -> list[int]:
    return [*(stop for stop in stops if stop < limit), limit]


def _evenly_by_ratio(least: float, most: float) -> list[float]:
    """Round numbers about a tenth apart, so that a dragged slider moves its picture smoothly."""
    digits = (*range(10, 17), 18, 20, 22, 25, 28, *range(30, 60, 5), *range(60, 100, 10))
    numbers = (float(f"{digit}e{power}") for power in range(-6, 4) for digit in digits)
    return [number for number in numbers if least <= number <= most]


OWN_DATA = {"drawn": "Your drawing", "uploaded": "Your table"}


class DataChoice(Choice):
    """A host may add a table while the server runs, so its tables are looked up when needed."""

    def parse(self, text: str) -> str:
        is_ready_made = text and text not in self.titles and text in ready_made()
        return text if is_ready_made else super().parse(text)


DATA = DataChoice(
    "data",
    "Data",
    "A generated problem whose best answer is known, a ready-made table, or data of your own.",
    Settings.data,
    {name: generator.title for name, generator in GENERATORS.items()} | OWN_DATA,
)
POINTS = Number(
    "points",
    "Points",
    "How many points to generate, for training and testing together.",
    Settings.points,
    _up_to(limits.MAX_POINTS, (50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)),
)
NOISE = Number(
    "noise",
    "Noise",
    "How much the classes overlap, where 1 is this problem's usual amount.",
    Settings.noise,
    [twentieths / 20 for twentieths in range(61)],
)
ROTATION = Number(
    "rotation",
    "Rotation (degrees)",
    "Turns the pattern, which matters because trees only cut along the axes.",
    Settings.rotation,
    range(181),
)
TEST = Number(
    "test",
    "Test share",
    "The share of rows kept out of training, to score the model on.",
    Settings.test,
    (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8),
)
SEED = Number(
    "seed",
    "Seed",
    "Another seed draws other points, another split and other subsamples.",
    Settings.seed,
    range(100),
)
RATE = Number(
    "rate",
    "Learning rate",
    "Each tree's output is multiplied by this before it is added.",
    Settings.rate,
    _evenly_by_ratio(0.001, 1),
)
DEPTH = Number(
    "depth",
    "Tree depth",
    "The most questions that one tree may ask about a point.",
    Settings.depth,
    range(1, limits.MAX_DEPTH + 1),
)
TREES = Number(
    "trees",
    "Trees",
    "How many stages to boost; each adds a tree, or one per class with three or more classes.",
    Settings.trees,
    _up_to(limits.MAX_TREES, (*range(1, 10), *map(int, _evenly_by_ratio(10, limits.MAX_TREES)))),
)
ALGORITHM = Choice(
    "algorithm",
    "Algorithm",
    "Exact tries every threshold; histogram tries only the edges of bins, and is faster.",
    Settings.algorithm,
    {"histogram": "Histogram", "exact": "Exact"},
)
SUBSAMPLE = Number(
    "subsample",
    "Row subsample",
    "The share of training rows, drawn anew at each stage, that a tree learns from.",
    Settings.subsample,
    (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
)
MIN_LEAF = Number(
    "min_leaf",
    "Smallest leaf",
    "A split must leave at least this many rows on each side.",
    Settings.min_leaf,
    (*range(1, 10), *map(int, _evenly_by_ratio(10, 200))),
)
LEAVES = Number(
    "leaves",
    "Most leaves",
    "A tree stops at this many leaves, having made its best splits first.",
    Settings.leaves,
    (2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256),
)
L2 = Number(
    "l2",
    "L2 penalty",
    "Pulls leaf values towards zero, most of all in leaves with few rows.",
    Settings.l2,
    (0.0, *_evenly_by_ratio(0.1, 100)),
)
BINS = Number(
    "bins",
    "Bins",
    "The histogram algorithm sorts each column into this many bins, and cuts between them.",
    Settings.bins,
    (*range(2, 10), *map(int, _evenly_by_ratio(10, 220)), 255),
)
COLUMN_SHARE = Number(
    "column_share",
    "Column share",
    "The share of the columns, drawn anew for each split, that the split may choose among.",
    Settings.column_share,
    SUBSAMPLE.stops,
)
SPLITTER = Choice(
    "splitter",
    "Thresholds",
    "Best tries every threshold. Random draws one for each column, which smooths the model.",
    Settings.splitter,
    {"best": "Best", "random": "Random"},
)
MIN_GAIN = Number(
    "min_gain",
    "Least gain",
    "A split is made only if its gain is above this.",
    Settings.min_gain,
    (0.0, *_evenly_by_ratio(0.01, 1000)),
)
LEAF_VALUES = Choice(
    "leaf_values",
    "Leaf values",
    "Newton sizes a leaf's step by the loss's curvature; gradient takes its mean residual.",
    Settings.leaf_values,
    {"newton": "Newton", "gradient": "Gradient"},
)

GENERATOR_OPTIONS: tuple[Option[Any], ...] = (POINTS, NOISE, ROTATION)
SPLIT_OPTIONS: tuple[Option[Any], ...] = (TEST, SEED)
MAIN_OPTIONS: tuple[Option[Any], ...] = (RATE, DEPTH, TREES)
FINER_OPTIONS: tuple[Option[Any], ...] = (
    *(SUBSAMPLE, COLUMN_SHARE, SPLITTER),
    *(MIN_LEAF, LEAVES, MIN_GAIN, L2, LEAF_VALUES),
    *(ALGORITHM, BINS),
)
BOOSTER_OPTIONS = (*MAIN_OPTIONS, *FINER_OPTIONS)
SETTINGS_OPTIONS = (DATA, *GENERATOR_OPTIONS, *SPLIT_OPTIONS, *BOOSTER_OPTIONS)


def current_settings() -> Settings:
    return Settings(**{option.name: chosen(option) for option in SETTINGS_OPTIONS})


def generated_data(settings: Settings) -> Dataset:
    name = settings.data if settings.data in GENERATORS else Settings.data
    return remember(
        generate, name, settings.points, settings.noise, settings.rotation, settings.seed
    )


def is_table(name: str) -> bool:
    """Of a value of DATA. The others are points on a square."""
    return name not in GENERATORS and name != "drawn"


def current_table() -> Upload | None:
    """What lies behind the current data, if that is a table."""
    if not is_table(name := chosen(DATA)):
        return None
    return visitor().work.upload if name == "uploaded" else ready_table(name)


def current_data() -> Dataset:
    settings = current_settings()
    if settings.data in OWN_DATA:  # No page that asks is run without it.
        return visitor().work.own_data[settings.data]
    table = current_table()
    return table.prepared.dataset if table else generated_data(settings)


def forget_button() -> None:
    if visitor().work.parts:
        with st.popover("Forget my work", type="tertiary", icon=":material/delete:"):
            st.markdown("This removes your table, drawing, pin, solved challenges and results.")
            purpose = "Removes them from the server and from this browser, for good."
            st.button("Forget it now", help=purpose, type="primary", on_click=forget_work)


@cache
def _generator_sketches() -> dict[str, str]:
    return {name: generator_sketch(name) for name in GENERATORS}


def data_controls() -> None:
    own = visitor().work.own_data
    drawing = {"drawn": remember(points_sketch, own["drawn"])} if "drawn" in own else {}
    thumbnails(DATA, _generator_sketches() | drawing)
    tables = ({"uploaded": OWN_DATA["uploaded"]} if "uploaded" in own else {}) | ready_made()
    table_menu(DATA, tables)
    is_generated = chosen(DATA) in GENERATORS
    with st.expander("Data settings"):
        for option in (*GENERATOR_OPTIONS, *SPLIT_OPTIONS) if is_generated else SPLIT_OPTIONS:
            control(option)
        forget_button()


def table_menu(option: Choice, tables: Mapping[str, str]) -> None:
    """For the alternatives that have no thumbnail."""
    named = replace(option, label="Table")
    control(named, among=tables, placeholder="Or choose a table", label_visibility="collapsed")


def _reset_booster() -> None:
    for option in BOOSTER_OPTIONS:
        choose(option, option.default)
    # A stage that was chosen among three trees would hide most of a thousand.
    visitor().next_view["stage"] = ""


def booster_controls(can_reset: bool = True) -> None:
    for option in MAIN_OPTIONS:
        control(option)
    with st.expander("More booster settings"):
        for option in FINER_OPTIONS:
            control(option, buttons=True)
    # Always there, so that the controls after it keep their places.
    slot = st.empty()
    if can_reset:
        purpose = "Puts the booster's settings back to their defaults, and keeps the data."
        slot.button(
            "Reset", "reset", purpose, _reset_booster, type="tertiary", icon=":material/undo:"
        )


def phone_controls() -> None:
    """On a phone the sidebar covers the picture, so the main sliders stand under it instead."""
    if PRESENT in visitor().choices:
        return
    with st.container(key="dock", gap=None):
        for option in MAIN_OPTIONS:
            control(option, place="dock", help=None)
