"""The table that a visitor has brought, kept across pages with the choices made about it."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from gbt.data.preparing import Prepared
from gbt.data.reading import read_table
from gbt.data.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Upload:
    table: pd.DataFrame
    prepared: Prepared
    recipe: Recipe

    def features_of(self, content: bytes) -> tuple[pd.DataFrame, pd.DataFrame, tuple[str, ...]]:
        """A second file as it was read, its features for the models, and notes on both."""
        table = read_table(content)
        return table, *self.prepared.features_of(table)


def current_upload() -> Upload | None:
    """What lies behind `visitor().own_data["uploaded"]`."""
    return st.session_state.get("upload")
