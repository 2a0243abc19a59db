"""The model for the visitor's choices, fitted once however often it is asked about."""

from dataclasses import replace
from typing import NamedTuple

from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.model.constraints import Constraints
from gbt.experiments.model.exhibit import Exhibit
from gbt.experiments.model.matrix import Matrix
from gbt.experiments.model.rows import RowNames
from gbt.experiments.model.run import TableRun, fit_table
from gbt.experiments.playground.run import playable
from gbt.experiments.settings import Settings
from gbt.models.recipes import trees_per_stage
from gbt.ui.controls import current_settings
from gbt.ui.model.choices import constraints_on, data_name, shown_data, shown_table
from gbt.ui.model.files import imported_exhibit, shown_file
from gbt.ui.player.fits import watched_fit
from gbt.ui.runtime.cache import remember, remember_at_least


class Recipe(NamedTuple):
    settings: Settings
    constraints: Constraints


def current_exhibit() -> Exhibit:
    dataset, table, settings = shown_data(), shown_table(), current_settings()
    if table and (file := shown_file()):
        return imported_exhibit(file, table)
    # Compare's rows, so that the same settings give the same model.
    split = remember(capped_split, dataset, Request(test_size=settings.test, seed=settings.seed))
    matrix, constraints = remember(Matrix.of, split), constraints_on(dataset)
    settings = playable(matrix, replace(settings, data=data_name()))
    run, origin = fitted(matrix, settings, constraints), Recipe(settings, constraints)
    if table is None:
        return Exhibit(matrix, run, RowNames(len(dataset), None), origin=origin)
    return Exhibit.of_table(matrix, run, table.table.frame, table.prepared, origin=origin)


def fitted(matrix: Matrix, settings: Settings, constraints: Constraints) -> TableRun:
    """Fewer trees than before need no fit."""
    others, trees = replace(settings, trees=0), settings.trees
    return remember_at_least(_fit, matrix, others, constraints, count=trees).cut_to(trees)


def _fit(matrix: Matrix, settings: Settings, constraints: Constraints, trees: int) -> TableRun:
    settings = replace(settings, trees=trees)
    with watched_fit(matrix.train.n_cells * trees_per_stage(matrix), settings) as monitor:
        return fit_table(matrix, settings, constraints, monitor)
