"""Which table the Model page shows, and the constraints on its columns."""

import streamlit as st

from gbt.data.catalogue import EXAMPLE, ready_made
from gbt.data.dataset import Dataset
from gbt.experiments.model.constraints import Constraints
from gbt.ui import controls
from gbt.ui.data.upload import Upload, ready_table
from gbt.ui.links import FLAT
from gbt.ui.options import Option
from gbt.ui.player.component import news
from gbt.ui.runtime.visitor import choose, chosen, visitor
from gbt.ui.widgets import control, menu


class Text(Option[str]):
    def parse(self, text: str) -> str:
        return text


CONSTRAINTS = Text("columns", "Columns", "Those left out, and those that only rise or fall.", "")


def data_name() -> str:
    """Points on a square belong to the Playground, unless a link has brought their model here."""
    name = chosen(controls.DATA)
    return name if controls.is_table(name) or chosen(FLAT) else EXAMPLE


def shown_table() -> Upload | None:
    return ready_table(EXAMPLE) if data_name() == EXAMPLE else controls.current_table()


def shown_data() -> Dataset:
    table = shown_table()
    return table.prepared.dataset if table else controls.current_data()


def _choose_table(name: str) -> None:
    choose(controls.DATA, name)
    choose(FLAT, False)
    choose(CONSTRAINTS, "")


def data_controls(has_split: bool) -> None:
    name, titles = data_name(), controls.DATA.titles
    own = [each for each in ("uploaded", name) if each == name or each in visitor().work.own_data]
    tables = {each: titles[each] for each in own if each in titles} | ready_made()
    purpose = "A ready-made table, or your own from the Your data page."
    menu("model_data", "Data", purpose, tables, name, _choose_table)
    with st.expander("Data settings"):
        for option in controls.SPLIT_OPTIONS if has_split else ():
            control(option)
        controls.forget_button()


def constraints_on(dataset: Dataset) -> Constraints:
    return Constraints.from_link(chosen(CONSTRAINTS), dataset)


def take_constraints() -> None:
    """From the player: the new rule, or none, of each column that has changed."""
    if not isinstance(changes := news("constraints"), dict):
        return
    dataset = shown_data()
    rules = dict(constraints_on(dataset).rules)
    rules |= {int(column): rule for column, rule in changes.items() if column.isdecimal()}
    choose(CONSTRAINTS, Constraints.of(rules, dataset).link(dataset))
