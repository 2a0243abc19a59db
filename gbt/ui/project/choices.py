"""The choices that a project keeps, spelled as in a link."""

from collections.abc import Mapping

from gbt.data.dataset import Dataset
from gbt.experiments.settings import Settings
from gbt.ui.comparison.goal import TABLE_OPTIONS, for_table
from gbt.ui.controls import DATA
from gbt.ui.links import as_link
from gbt.ui.runtime.visitor import choose, chosen, replace_choices, visitor


def link_to_save(settings: Settings, dataset: Dataset) -> dict[str, str]:
    """With what was asked of Compare, including what a private table's links leave out."""
    link = {name: text for name, text in visitor().choices.items() if name.startswith("compare_")}
    link |= {option.name: str(chosen(for_table(option, dataset))) for option in TABLE_OPTIONS}
    link |= as_link(settings)
    return {name: text for name, text in link.items() if name not in (DATA.name, "compare_view")}


def follow_saved_link(link: Mapping[str, str], dataset: Dataset) -> None:
    own = {option.name for option in TABLE_OPTIONS}
    replace_choices({name: link[name] for name in link if name not in own})
    choose(DATA, "uploaded")
    for option in TABLE_OPTIONS:
        choose(for_table(option, dataset), option.parse(link.get(option.name, "")))
