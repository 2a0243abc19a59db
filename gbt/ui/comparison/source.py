"""Where the compared rows came from: a file, a generator or a drawing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.guesses.identifiers import is_whole
from gbt.experiments.comparison import script
from gbt.experiments.comparison.plan import Request
from gbt.experiments.comparison.predictions import as_table
from gbt.experiments.settings import Settings
from gbt.ui.controls import current_table
from gbt.ui.data.upload import Upload


@dataclass(frozen=True)
class Source:
    dataset: Dataset
    settings: Settings
    upload: Upload | None

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        upload = current_table()
        is_uploaded = upload is not None and upload.prepared.dataset == dataset
        return cls(dataset, settings, upload if is_uploaded else None)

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

    def script(self, request: Request) -> str:
        if self.upload:
            draft, found = self.upload.draft, self.upload.prepared.schema
            return script.script_for_file(
                draft.file_name, draft.is_bundled, draft.said, found, request
            )
        if self.dataset.private:
            return script.script_for_points(self.dataset, request)
        return script.script_for_generator(self.settings, request)
