"""`gbt.compare`: the Compare page's work, on a DataFrame."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from gbt.booster import BoostingRegressor
from gbt.data.dataset import Dataset
from gbt.data.preparing import Columns, prepare
from gbt.data.schema import Task, Types
from gbt.experiments.comparison.analysis import Analysis
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.comparison.steps import score_split
from gbt.experiments.progress import last_result
from gbt.experiments.settings import PARAMETERS, Settings


def compare(
    table: pd.DataFrame | Dataset,
    target: Hashable | None = None,
    *,
    task: Task | None = None,
    positive_class: object = None,
    columns: Columns = None,
    split_by: Hashable | None = None,
    types: Types | None = None,
    extra_models: Iterable[str] = (),
    own_booster: Mapping[str, Any] | None = None,
    plain_trees: bool = False,
    full_grid: bool = False,
    test_size: float = 0.3,
    random_state: int = 0,
) -> Analysis:
    """Tune several kinds of model on the same folds, and score them on held-out rows.

    `target`, `task`, `positive_class`, `columns`, `split_by` and `types` are as for `prepare`; a
    Dataset has them already. `extra_models` names more models, such as "tree", and `own_booster`
    holds the parameters of a booster that joins untuned. The result has `scores`, `intervals`,
    `parameters`, `verdict` and `notes`, and can `decide`, list `weak_spots` and repeat itself
    `over_outer_folds`. A table that cannot be used raises DataError.
    """
    extras = (extra_models,) if isinstance(extra_models, str) else tuple(extra_models)
    own = None if own_booster is None else _settings_of(own_booster)
    request = Request(extras, full_grid, test_size, random_state, own, plain_trees)
    notes: tuple[str, ...] = ()
    choices: dict[str, Any] = {"target": target, "task": task, "positive_class": positive_class}
    choices |= {"columns": columns, "split_by": split_by, "types": types}
    if not isinstance(table, Dataset):
        prepared = prepare(table, **choices)
        table, notes = prepared.dataset, prepared.notes
    elif any(choice is not None for choice in choices.values()):
        raise ValueError("A Dataset has its own target and columns; pass a DataFrame instead.")
    found = last_result(score_split(capped_split(table, request), request))
    return Analysis.of(replace(found, plan_notes=(*notes, *found.plan_notes)), table)


def _settings_of(parameters: Mapping[str, Any]) -> Settings:
    """What is not given has the estimator's default, which need not be the sidebar's."""
    names, usual = list(PARAMETERS.values()), BoostingRegressor().get_params()
    if unknown := sorted(set(parameters) - set(names)):
        raise ValueError(f"own_booster has no {unknown[0]!r}; choose from {', '.join(names)}.")
    return Settings().with_parameters({name: usual[name] for name in names} | dict(parameters))
