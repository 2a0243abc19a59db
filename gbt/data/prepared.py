"""A table that is ready to learn from, and how to bring a second table into the same form."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from gbt.data.cells.columns import side_by_side
from gbt.data.cells.habits import AmbiguityError
from gbt.data.cells.labels import RESPELLED, respelling_note
from gbt.data.cells.units import units_in
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.features import Feature
from gbt.data.files.layout import Cells, numbered_names
from gbt.data.frames import tidy, unique_names
from gbt.data.phrases import counted, listed, quoted
from gbt.data.reading import Source, read_cells
from gbt.data.recipe import PrepareOptions, ReadOptions
from gbt.data.scales import DOUBT, on_scale_of

Table: TypeAlias = pd.DataFrame | Cells | Source


def encode(features: tuple[Feature, ...], table: pd.DataFrame) -> pd.DataFrame:
    named = {feature.name: feature for feature in features}
    encoded = side_by_side(lambda name: named[name].encode(table[name]), named)
    pairs = [pair for parts in encoded.values() for pair in parts]
    names = unique_names([name for name, _ in pairs])
    return pd.DataFrame(dict(zip(names, (column for _, column in pairs), strict=True)), copy=False)


@dataclass(frozen=True, eq=False)
class Prepared:
    dataset: Dataset
    #: Sentences on whatever was dropped, coerced or suspicious, from reading onwards.
    notes: tuple[str, ...]
    options: PrepareOptions
    #: The position in the table of each row of the data set.
    rows: np.ndarray
    #: Each unused column, with its key in `preparing.REASONS`.
    left_out: dict[str, str]
    #: Columns in use that predict the target almost perfectly alone.
    giveaways: tuple[str, ...]
    features: tuple[Feature, ...]
    table_columns: tuple[str, ...]
    read_as: ReadOptions

    def features_of(self, other: Table) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The same features for every row of another table, and notes on what did not fit.

        Give the file rather than a DataFrame where there is one: its cells are then typed as
        the first table's were, not by their own look.
        """
        cells = self.cells_of(other)
        names = self._matching_names(unique_names(cells.frame.columns))
        kinds = {feature.name: feature.kind for feature in self.features}
        if absent := [name for name in kinds if name not in names]:
            raise DataError(
                f"The table lacks {listed(absent)}, which the models use: give it the same "
                "columns as the first table."
            )
        given = cells.frame.set_axis(names, axis=1)[list(kinds)]
        try:
            table, notes, _ = tidy(given, cells.found, kinds)
        except AmbiguityError:  # A few rows may not settle what the first file did.
            habits = replace(self.read_as, separator=cells.found.separator)
            table, notes, _ = tidy(given, habits, kinds)
        encoded = encode(self.features, table)
        # Labels end up spelled as in the first table, whichever spelling is commonest in this one.
        notes = [note for note in notes if not note.startswith(RESPELLED)]
        first_units, second_units = units_in(self.notes), units_in([*cells.notes, *notes])
        for feature in self.features:
            name, first = feature.name, self.dataset.features[feature.name]
            if table[name].isna().all() and first.count() > len(first) / 2:
                notes.append(f"{DOUBT} {quoted(name)}: the models use it, but here it is empty.")
            if feature.kind == "number":
                units = first_units.get(quoted(name), ""), second_units.get(quoted(name), "")
                encoded[name] = on_scale_of(first, encoded[name], *units, notes)
            if feature.categories and len(changed := feature.respellings(given[name])):
                notes.append(respelling_note(name, len(changed), *changed.iloc[0]))
            if len(unseen := table[name][table[name].notna() & encoded[name].isna()]):
                notes.append(
                    f"Treated as missing {counted(len(unseen), 'value')} of {quoted(name)} that "
                    f"the first table does not have: {listed(unseen.unique(), 3)}."
                )
        return encoded, (*cells.notes, *notes)

    def cells_of(self, other: Table, sheet: str | None = None) -> Cells:
        """Another table as it was written, with a header if the first one had one."""
        if isinstance(other, Cells):
            return other
        if isinstance(other, pd.DataFrame):
            return Cells(other, list(other.attrs.get("notes", ())), ReadOptions())
        return read_cells(other, ReadOptions(header=self.read_as.header, sheet=sheet))

    def _matching_names(self, names: list[str]) -> list[str]:
        ours = list(self.table_columns)
        if names == numbered_names(len(names)):  # With no header, only positions can match.
            if len(names) == len(ours) - 1:
                ours.remove(self.dataset.target_name)
            if len(names) != len(ours):
                raise DataError(
                    f"The table has no header and {counted(len(names), 'column')}, where the "
                    f"first has {len(ours)}: give it the same columns, with or without the target."
                )
            return ours
        spelling = {name.casefold(): name for name in ours if name not in names}
        return [name if name in ours else spelling.pop(name.casefold(), name) for name in names]
