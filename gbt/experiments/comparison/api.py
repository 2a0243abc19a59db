"""`gbt.compare`: the Compare page's work, on a DataFrame."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.preparing import Columns, prepare
from gbt.data.schema import Task, Types
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.comparison.results import Comparison
from gbt.experiments.comparison.steps import score_split
from gbt.experiments.progress import last_result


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
    full_grid: bool = False,
    test_size: float = 0.3,
    random_state: int = 0,
) -> Comparison:
    """Tune boosting, a forest and an SVM on the same folds, and score them on held-out rows.

    `target`, `task`, `positive_class`, `columns`, `split_by` and `types` are as for `prepare`; a
    Dataset has them already. `extra_models` may name "linear" and "tree". The result has `scores`,
    `intervals`, `parameters`, `verdict` and `notes`. A table that cannot be used raises DataError.
    """
    extras = (extra_models,) if isinstance(extra_models, str) else tuple(extra_models)
    request = Request(extras, full_grid, test_size, random_state)
    notes: tuple[str, ...] = ()
    choices: dict[str, Any] = {"target": target, "task": task, "positive_class": positive_class}
    choices |= {"columns": columns, "split_by": split_by, "types": types}
    if not isinstance(table, Dataset):
        prepared = prepare(table, **choices)
        table, notes = prepared.dataset, prepared.notes
    elif any(choice is not None for choice in choices.values()):
        raise ValueError("A Dataset has its own target and columns; pass a DataFrame instead.")
    found = last_result(score_split(capped_split(table, request), request))
    return replace(found, plan_notes=(*notes, *found.plan_notes))
