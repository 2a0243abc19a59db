"""Why the models predict what they do: what they rely on, how, and where they differ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset
from gbt.data.split import Split
from gbt.experiments.plane import Plane
from gbt.models.fitted import Fitted, Map
from gbt.models.metrics import metrics_for, row_losses

MOST_SHUFFLED_COLUMNS = 40
SHUFFLED_ROWS = 1000
DEPENDENCE_COLUMNS, DEPENDENCE_VALUES, DEPENDENCE_ROWS = 6, 16, 100
GRID_SIZE = 80


@dataclass(frozen=True)
class Dependence:
    values: np.ndarray | pd.Categorical
    #: By model: the mean prediction with the column set to each value.
    means: dict[str, np.ndarray]


@dataclass(frozen=True)
class Explanation:
    """Models are named by their titles."""

    #: What shuffling a column (row) costs a model (column) in the leading metric, largest first.
    importance: pd.DataFrame
    shuffled_rows: int
    dependence: dict[str, Dependence]
    #: The two columns that matter most, if there are two, and predictions on their grid.
    plane: Plane | None
    surfaces: dict[str, np.ndarray]
    #: For ensembles: (numbers of trees, the held-out loss with that many).
    losses: dict[str, tuple[np.ndarray, np.ndarray]]

    def of(self, titles: Sequence[str]) -> Explanation:
        """For these models alone, in this order."""

        def kept(by_model: dict[str, Any]) -> dict[str, Any]:
            return {title: by_model[title] for title in titles if title in by_model}

        return replace(
            self,
            importance=self.importance[list(titles)],
            dependence={n: replace(d, means=kept(d.means)) for n, d in self.dependence.items()},
            surfaces=kept(self.surfaces),
            losses=kept(self.losses),
        )


def explain(
    models: Mapping[str, Fitted], split: Split, map_: Map, earlier: Explanation | None = None
) -> Explanation:
    """Models that join an `earlier` explanation are explained along its columns."""

    def for_each_model(function: Callable[[Fitted], Any]) -> dict[str, Any]:
        return dict(zip(models, map_(function, models.values()), strict=True))

    train, test = split.train, split.test
    sample = split.test_sample(_affordable(SHUFFLED_ROWS, test))
    names = list(earlier.importance.index) if earlier else _promising_columns(models, train)
    costs = {title: permutation_importance(m, sample, names, map_) for title, m in models.items()}
    importance = pd.DataFrame(costs, index=names)
    if not earlier:
        order = np.argsort(-importance.mean(axis=1).to_numpy(), kind="stable")
        importance = importance.iloc[order]

    dependence, rows = {}, split.test_sample(_affordable(DEPENDENCE_ROWS, test)).features
    for name in importance.index[:DEPENDENCE_COLUMNS]:
        values = _typical_values(train.features[name])
        means = for_each_model(partial(partial_dependence, rows=rows, name=name, values=values))
        dependence[name] = Dependence(values, means)

    plane, surfaces = None, {}
    if len(names) > 1:
        x, y = (name for name in train.features if name in importance.index[:2])
        plane = Plane.of(train, (x, y))
        cells = _slice(train.features, plane)
        surfaces = for_each_model(lambda fitted: fitted.predict(cells).astype(np.float32))
    losses = {title: _loss_by_trees(m, test) for title, m in models.items() if m.model.prefixes}
    found = Explanation(importance, len(sample), dependence, plane, surfaces, losses)
    return _joined(earlier, found) if earlier else found


def _joined(first: Explanation, second: Explanation) -> Explanation:
    return replace(
        first,
        importance=first.importance.assign(**second.importance),
        dependence={
            name: replace(each, means=each.means | second.dependence[name].means)
            for name, each in first.dependence.items()
        },
        surfaces=first.surfaces | second.surfaces,
        losses=first.losses | second.losses,
    )


def _affordable(rows: int, dataset: Dataset) -> int:
    """Fewer rows of a wide table, for which the SVM is slow to predict."""
    return int(rows * np.clip(100 / dataset.features.shape[1], 0.25, 1))


def _promising_columns(models: Mapping[str, Fitted], train: Dataset) -> list[str]:
    """All the columns or, of very many, those that the trees gained most from."""
    names = train.features.columns
    if len(names) <= MOST_SHUFFLED_COLUMNS:
        return list(names)
    gain = np.sum(
        [m.estimator.feature_importances_ for m in models.values() if m.model.prefixes], 0
    )
    return list(names[np.argsort(-gain)[:MOST_SHUFFLED_COLUMNS]])


def permutation_importance(
    fitted: Fitted, data: Dataset, names: Sequence[str], map_: Map = map
) -> list[float]:
    """A small table is stacked on itself, so that one prediction serves several shuffles."""
    metric = metrics_for(fitted.n_classes)[0]
    rows = np.tile(np.arange(len(data)), max(_affordable(SHUFFLED_ROWS, data) // len(data), 1))
    stacked, donors = data.with_rows(rows), np.random.default_rng(0).permutation(rows)
    intact = metric(data.target, fitted.predict(data.features))

    def cost(name: str) -> float:
        shuffled = _with_column(stacked.features, name, data.features[name].array[donors])
        return metric.sign * (intact - metric(stacked.target, fitted.predict(shuffled)))

    return list(map_(cost, names))


def partial_dependence(fitted: Fitted, rows: pd.DataFrame, name: str, values: Any) -> np.ndarray:
    stacked = rows.iloc[np.tile(np.arange(len(rows)), len(values))]
    predicted = fitted.predict(_with_column(stacked, name, values.repeat(len(rows))))
    return predicted.reshape(len(values), len(rows), *predicted.shape[1:]).mean(axis=1)


def _with_column(features: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    changed = features.copy(deep=False)  # `assign` would fail on a column called "self".
    changed[name] = values
    return changed


def _typical_values(column: pd.Series) -> np.ndarray | pd.Categorical:
    if column.dtype == "category":
        return column.value_counts().index[:DEPENDENCE_VALUES].sort_values().array
    values = column.dropna().to_numpy() if column.notna().any() else np.zeros(1)
    if len(distinct := np.unique(values)) <= DEPENDENCE_VALUES:
        return distinct
    shares = np.linspace(0.02, 0.98, DEPENDENCE_VALUES)
    quantiles = np.unique(np.quantile(values, shares, method="nearest"))
    # Where most rows share one value, such as zero, the others are the ones to see.
    return (
        quantiles if len(quantiles) > 4 else np.quantile(distinct, [0, *shares], method="nearest")
    )


def _slice(features: pd.DataFrame, plane: Plane) -> pd.DataFrame:
    """The plane's grid, with every other column at its median or its most common category."""
    cells = plane.grid(GRID_SIZE)
    columns = {
        name: pd.Series(cells[name] if name in cells else _centre(column), cells.index)
        for name, column in features.items()
    }
    return pd.DataFrame(columns).astype(features.dtypes.to_dict())


def _centre(column: pd.Series) -> Any:
    if column.isna().all():
        return np.nan
    return column.mode().iloc[0] if column.dtype == "category" else column.median()


def _loss_by_trees(fitted: Fitted, test: Dataset) -> tuple[np.ndarray, np.ndarray]:
    counts = np.unique(np.geomspace(1, fitted.estimator.n_estimators, 60).round().astype(int))
    predictions = fitted.predict_prefixes(fitted.encoder.transform(test.features), counts.tolist())
    return counts, np.array([row_losses(test.target, each).mean() for each in predictions])


def disagreement(surfaces: Sequence[np.ndarray]) -> np.ndarray:
    """In each cell, the widest gap between two models: in any class's probability, or in value."""
    gaps = np.ptp(surfaces, axis=0)
    return gaps if gaps.ndim == 1 else gaps.max(axis=1)
