"""The model that a visitor looks at, and how its threshold is set. Both hold in every view."""

import math
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from gbt.data.dataset import Dataset
from gbt.experiments.comparison.decision import USUAL_THRESHOLD, Capacity, Costs, Goal, Threshold
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.ui.options import Choice, Number, Option, Switch
from gbt.ui.runtime.visitor import choose, chosen
from gbt.ui.widgets import control, pick

LEAST, MOST = 1e-6, 1e12


@dataclass(frozen=True)
class Amount(Option[float]):
    """A number above zero, which is typed."""

    def parse(self, text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            return self.default
        return self.default if math.isnan(number) else min(max(number, LEAST), MOST)


GOAL = Choice(
    "compare_goal",
    "Set the threshold",
    "From costs or a capacity, the threshold is chosen on folds of the training rows.",
    "hand",
    {"hand": "By hand", "costs": "From costs", "capacity": "From capacity"},
)
THRESHOLD = Number(
    "compare_threshold",
    "Threshold",
    "A row is called positive when its probability is above this.",
    USUAL_THRESHOLD,
    [step / 100 for step in range(1, 100)],
)
MISS = Amount("compare_miss", "A miss costs", "For each positive row that is not acted on.", 5.0)
FALSE_ALARM = Amount(
    "compare_false_alarm", "A false alarm costs", "For each negative row that is acted on.", 1.0
)
CASES = Amount("compare_cases", "Can act on", "How many cases there is time or money for.", 100.0)
AMONG = Amount("compare_among", "Out of every", "How many rows those are picked from.", 1000.0)
OUTER_FOLDS = Switch(
    "compare_folds",
    "Repeat over 5 folds",
    "A steadier verdict, from scoring every row. It takes about five times as long.",
    False,
)
#: Always used through `for_table`.
TABLE_OPTIONS: tuple[Option[Any], ...] = (
    *(GOAL, THRESHOLD, MISS, FALSE_ALARM, CASES, AMONG),
    OUTER_FOLDS,
)


def for_table[T: Option[Any]](option: T, dataset: Dataset) -> T:
    """Each of the visitor's own tables has its own, since their labels and shares differ."""
    if not dataset.private:
        return option
    return replace(option, name=f"{option.name}_{dataset.digest}", is_private=True)


def current_goal(dataset: Dataset) -> Goal:
    way = chosen(for_table(GOAL, dataset))
    if len(dataset.classes) != 2:
        return Threshold()
    if way == "hand":
        return Threshold(chosen(for_table(THRESHOLD, dataset)))
    first, second = (chosen(for_table(option, dataset)) for option in _amounts(way))
    return Costs(first, second) if way == "costs" else Capacity(min(first / second, 1))


def _amounts(way: str) -> tuple[Amount, Amount]:
    return (MISS, FALSE_ALARM) if way == "costs" else (CASES, AMONG)


def pick_model(found: Comparison, dataset: Dataset) -> tuple[Outcome, Goal]:
    """Show the controls for both."""
    outcomes = {outcome.title: outcome for outcome in found.ranked_contenders}
    words = "The model whose mistakes are shown, and which predicts a second file."
    title = pick("Model", words, [*outcomes], next(iter(outcomes)), dataset.digest, width=220)
    if len(found.classes) == 2:
        way = control(for_table(GOAL, dataset), buttons=True)
        if way == "hand":
            control(for_table(THRESHOLD, dataset), width=320)
        else:
            for option in _amounts(way):
                _amount_control(for_table(option, dataset))
    return outcomes[title], current_goal(dataset)


def _amount_control(option: Amount) -> None:
    key = f"option_{option.name}"
    st.session_state[key] = chosen(option)
    st.number_input(
        option.label,
        LEAST,
        MOST,
        step=1.0,
        format="%g",
        key=key,
        help=option.help,
        on_change=lambda: choose(option, st.session_state[key]),
        width=160,
    )
