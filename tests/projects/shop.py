"""A small project of our own making, with every type of column."""

from functools import cache

import numpy as np
import pandas as pd

from gbt import BoostingClassifier
from gbt.data.preparing import prepare_table
from gbt.data.reading import read_cells, table_of
from gbt.data.schema import ReadOptions, Schema
from gbt.projects.project import Project, TableFile


def customers(n_rows=300, seed=0):
    rng = np.random.default_rng(seed)
    spend, share = rng.uniform(100, 3000, n_rows), rng.integers(1, 99, n_rows)
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=n_rows), "D")
    plan = rng.choice(["basic", "plüs", "pro"], n_rows)
    score = spend / 1000 - share / 30 + (plan == "pro") + joined.month / 6 + rng.normal(size=n_rows)
    return pd.DataFrame(
        {
            "id": [f"c{number}" for number in range(n_rows)],
            "spend": spend.round(2),
            "discount": [f"{percent}%" for percent in share],
            "joined": joined.strftime("%d/%m/%Y"),
            "plan": plan,
            "left": np.where(score > 1, "yes", "no"),
        }
    )


@cache
def fitted():
    """The table's file, what was said of it, the prepared table and a booster."""
    content, said = (
        customers().to_csv(index=False).encode(),
        Schema().changed("left", role="target"),
    )
    prepared = prepare_table(table_of(read_cells(content, ReadOptions()), said), "shop.csv")
    booster = BoostingClassifier(20).fit(prepared.dataset.features, prepared.dataset.target)
    return TableFile("shop.csv", content), said, prepared, booster


def project(**others):
    _, said, prepared, booster = fitted()
    return Project.of(prepared, said, booster, **others)
