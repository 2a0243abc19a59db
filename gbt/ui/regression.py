"""The regression page's own settings, its presets, and its choice of a curve or a table."""

from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st

from gbt import limits
from gbt.data.curves import CURVES
from gbt.data.dataset import Dataset
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.regression import LOSSES, PARABOLA_PRESETS, curve_scatter
from gbt.experiments.settings import Settings
from gbt.figures.sketches import curve_sketch
from gbt.ui import controls, player
from gbt.ui.options import Choice, Number, Switch
from gbt.ui.player.selection import chosen_pair
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import choose, chosen, replace_choices, visitor
from gbt.ui.thumbnails import thumbnails
from gbt.ui.widgets import control, own_name

CURVE = Choice(
    "curve",
    "Data",
    "A known function with noise added, or the numeric target of your own table.",
    "parabola",
    {name: curve.title for name, curve in CURVES.items()},
)
POINTS = Number(
    "curve_points",
    "Training points",
    "How many points to learn from; a thousand fresh ones test the model.",
    100,
    [stop for stop in (20, 50, 100, 200, 500, 1000, 2000, 5000) if stop <= limits.MAX_POINTS],
)
NOISE = replace(
    controls.NOISE,
    name="curve_noise",
    help="How far the points scatter about the function, where 1 is its usual amount.",
)
OUTLIERS = Number(
    "outliers",
    "Outliers",
    "The share of training points that is thrown far above the function.",
    0.0,
    (0.0, 0.01, 0.02, 0.05, 0.08, 0.1, 0.2, 0.3),
)
CURVE_OPTIONS: tuple[Number[Any], ...] = (POINTS, NOISE, OUTLIERS)
LOSS = Choice(
    "loss",
    "Loss",
    "Squared error aims at the mean, absolute error at the median, and Huber lies between.",
    "squared_error",
    LOSSES,
)
ALL_LOSSES = Switch(
    "all_losses", "Show every loss", "Also fit the other losses, to compare.", False
)
CHECK = Switch(
    "check",
    "Check against scikit-learn",
    "Fit scikit-learn's booster separately, lay it over ours and measure the difference.",
    False,
)
COLUMNS = Choice(
    "curve_columns",
    "Learn from",
    "One column gives a curve, and two give a surface.",
    "one",
    {"one": "One column", "two": "Two columns"},
)


def _current_table() -> Dataset | None:
    name = chosen(controls.DATA)
    is_absent = name == "uploaded" and name not in visitor().work.own_data
    return controls.current_data() if controls.is_table(name) and not is_absent else None


def _own_table() -> Dataset | None:
    table = _current_table() or visitor().work.own_data.get("uploaded")
    return table if table is not None and table.is_regression else None


def _curve_option() -> Choice:
    """The visitor's table is on offer if its target is a number, and comes first if current."""
    if (table := _own_table()) is None:
        return CURVE
    title = controls.OWN_DATA["uploaded"] if table.private else table.name
    titles, is_current = {**CURVE.titles, "uploaded": title}, _current_table() is not None
    return replace(CURVE, titles=titles, default="uploaded" if is_current else CURVE.default)


def _apply(settings: Settings, stage: int, outliers: float = 0.0) -> None:
    # A preset replaces every choice but the data that the other pages work on.
    kept = [option.name for option in (controls.DATA, *controls.GENERATOR_OPTIONS)]
    link = {name: text for name, text in visitor().choices.items() if name in kept}
    replace_choices(link | {"stage": str(stage)})
    for option in (*controls.MAIN_OPTIONS, *controls.FINER_OPTIONS):
        choose(option, getattr(settings, option.name))
    choose(_curve_option(), "parabola")
    choose(OUTLIERS, outliers)
    choose(ALL_LOSSES if outliers else CHECK, True)


def preset_buttons() -> None:
    for title, settings in PARABOLA_PRESETS.items():
        purpose = (
            f"The noisy parabola with {settings.trees} trees of depth {settings.depth} at rate "
            f"{settings.rate:g}, checked against scikit-learn."
        )
        st.button(title, help=purpose, on_click=_apply, args=(settings, settings.trees))
    purpose = "Throw some points far off, and see squared, absolute and Huber loss part ways."
    st.button("Outliers", help=purpose, on_click=_apply, args=(Settings(trees=100), 40, 0.08))


def _table_in_use() -> Dataset | None:
    return None if chosen(_curve_option()) in CURVES else _own_table()


@cache
def _curve_sketches() -> dict[str, str]:
    return {name: curve_sketch(name) for name in CURVES}


def data_controls(settings: Settings) -> None:
    curve = _curve_option()
    thumbnails(curve, _curve_sketches())
    if "uploaded" in curve.titles:
        controls.table_menu(curve, {"uploaded": curve.titles["uploaded"]})
    if (table := _table_in_use()) is None:
        with st.expander("Data settings"):
            control(POINTS)
            control(NOISE)
            control(controls.SEED)
        control(OUTLIERS)
        return
    with st.expander("Data settings"):
        for option in controls.SPLIT_OPTIONS:
            control(option)
    if table.features.shape[1] > 1 and control(COLUMNS, buttons=True) == "one":
        control(_column_option(table, settings))
    player.column_controls(table, settings, _columns(table, settings))


def current_scatter(settings: Settings) -> tuple[Scatter, list[str]]:
    """The chosen data, with what must be said about it."""
    if (table := _table_in_use()) is not None:
        return player.selected(table, settings, _columns(table, settings))[1:]
    name, shape = chosen(_curve_option()), [chosen(option) for option in CURVE_OPTIONS]
    return remember(curve_scatter, name, *shape, settings.seed), _why_not_the_table()


def _columns(table: Dataset, settings: Settings) -> tuple[str, ...]:
    is_curve = table.features.shape[1] > 1 and chosen(COLUMNS) == "one"
    return (chosen(_column_option(table, settings)),) if is_curve else ()


def _column_option(table: Dataset, settings: Settings) -> Choice:
    purpose = "The one column from which the target is predicted."
    names, default = list(table.features), chosen_pair(table, settings)[0]
    return own_name("Column", purpose, names, default, f"curve_{table.digest}")


def _why_not_the_table() -> list[str]:
    is_current = _current_table() is not None
    words = "Your table's target is a class, not a number, so this shows generated data."
    return [words] if is_current and _own_table() is None else []
