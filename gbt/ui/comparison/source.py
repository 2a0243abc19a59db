"""Where the compared rows came from: a file, a generator or a drawing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.guesses.identifiers import is_whole
from gbt.experiments.comparison import script
from gbt.experiments.comparison.decision import Goal
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.predictions import as_table
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.settings import Settings
from gbt.models.registry import OWN
from gbt.ui.controls import current_table
from gbt.ui.data.upload import Upload


@dataclass(frozen=True)
class Source:
    dataset: Dataset
    settings: Settings
    #: For any table, whether uploaded or ready-made.
    upload: Upload | None
    #: Whether the models' explanation is on its way.
    is_explaining: bool = False

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        return cls(dataset, settings, current_table())

    # Like a data set's, these two decide where results made from its rows are cached.
    @property
    def digest(self) -> tuple[object, ...]:
        return self.dataset.digest, self.upload and self.upload.digest

    @property
    def private(self) -> bool:
        return self.dataset.private

    @property
    def notes(self) -> tuple[str, ...]:
        return self.upload.prepared.notes if self.upload else ()

    def rows(self, positions: np.ndarray) -> pd.DataFrame:
        """With every column that the user brought, and indexed by their place in that table."""
        if self.upload is None:
            return as_table(self.dataset.with_rows(positions)).set_axis(positions)
        places = self.upload.prepared.rows[positions]
        rows = self.upload.table.frame.iloc[places].set_axis(places)
        # A gap makes floats of whole numbers, and an id would end in ".0".
        floats = rows.select_dtypes("float").items()
        return rows.astype({n: "Int64" for n, x in floats if is_whole(x) and x.abs().max() < 2**53})

    def held_out(self, found: Comparison) -> pd.DataFrame:
        """Without the target."""
        return self.rows(found.test_rows).drop(columns=self.dataset.target_name)

    def boosters(self, found: Comparison) -> dict[str, Settings]:
        """By title, the settings that fit each of our boosters again."""
        plain = self.settings.with_default_booster()
        boosters = (outcome for outcome in found.outcomes if outcome.name in ("boosting", OWN))
        return {outcome.title: plain.with_parameters(outcome.parameters) for outcome in boosters}

    def script(self, found: Comparison, goal: Goal) -> str:
        return self._comparing_script(found.request) + script.follow_up(goal, bool(found.outer))

    def _comparing_script(self, request: Request) -> str:
        if self.upload:
            draft, found = self.upload.draft, self.upload.prepared.schema
            return script.script_for_file(
                draft.file_name, draft.is_bundled, draft.said, found, request
            )
        if self.dataset.private:
            return script.script_for_points(self.dataset, request)
        return script.script_for_generator(self.settings, request)
