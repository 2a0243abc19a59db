"""scikit-learn's models on the booster's own points, each small enough to take only a moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from gbt import limits
from gbt.booster import Ensemble
from gbt.booster.inputs import Sample
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.split import Split
from gbt.ensembles.scikit_learn import from_adaboost, from_forest
from gbt.experiments.plane import Plane
from gbt.experiments.playground.scatter import Scatter
from gbt.models import encoders
from gbt.models.fitted import Encoded, Fitted, parallel_map
from gbt.models.metrics import row_losses
from gbt.models.recipes import trees_per_stage
from gbt.models.registry import MODELS, Model, Parameters
from gbt.models.search import cross_validate

GRID_SIZE = 128
MOST_TREES = 200
MOST_ROW_TREES = 700_000
MOST_LEAVES = limits.MAX_PLAYER_LEAVES // 5
#: With fewer, deep trees would lose for calling too many classes impossible.
TUNING_TREES = 30
ROWS_FOR_ONE_FOLD = 1000
#: The value in `Trained.pulls` of a row that counts once.
UNIT_PULL = 32


@dataclass(frozen=True)
class Rival:
    model: Model
    #: What the visitor may set. Whatever they leave is chosen among these, on validation rows.
    candidates: Sequence[Parameters]
    fixed: Parameters = field(default_factory=dict)
    is_ensemble: bool = True
    takes_numbers: bool = True
    most_rows: int = 7000


def _bagging(data: Dataset, seed: int, n_estimators: int, **of_tree: Any) -> Any:
    kind = ensemble.BaggingRegressor if data.is_regression else ensemble.BaggingClassifier
    return kind(MODELS["tree"].make(data, seed, **of_tree), n_estimators, random_state=seed)


def _adaboost(data: Dataset, seed: int, n_estimators: int, **of_tree: Any) -> Any:
    tree = DecisionTreeClassifier(**of_tree)
    return ensemble.AdaBoostClassifier(tree, n_estimators=n_estimators, random_state=seed)


def _unencoded(name: str) -> Model:
    return replace(MODELS[name], encoder=encoders.unchanged)


_DEPTHS = [{"max_depth": depth} for depth in (4, 6, 9, 14)]
#: By their names in links, in the order in which they stand.
RIVALS = {
    "tree": Rival(_unencoded("tree"), _DEPTHS, is_ensemble=False),
    "bagging": Rival(Model("Bagging", _bagging, encoders.unchanged), _DEPTHS),
    "forest": Rival(_unencoded("forest"), _DEPTHS, {"max_features": 1}),
    "adaboost": Rival(
        Model("AdaBoost", _adaboost, encoders.unchanged), [{"max_depth": 2}], takes_numbers=False
    ),
    "svm": Rival(
        MODELS["svm"],
        [{"C": C, "gamma": gamma} for C, gamma in ((3, 3), (1, 30), (10, 100))],
        {"max_iter": 200_000},
        is_ensemble=False,
        most_rows=2000,
    ),
}


@dataclass(frozen=True, eq=False)
class Surface:
    """A model without trees: (place, score) probabilities as an Ensemble gives them, or values."""

    #: On `plane.grid(GRID_SIZE)`.
    on_grid: np.ndarray
    at_dots: np.ndarray


@dataclass(frozen=True, eq=False)
class Trained:
    model: Ensemble | Surface
    parameters: Parameters
    #: How many of the training rows it learned from.
    n_rows: int
    #: At every stage from 0. A surface has only the one.
    train_loss: np.ndarray
    test_loss: np.ndarray
    #: (stage − 1, dot): how much a dot counted for that stage's tree, as UNIT_PULL × the root of
    #: the times that it was drawn, or of its weight against the mean.
    pulls: np.ndarray | None = None
    is_converged: bool = True


def fit_rival(
    scatter: Scatter, name: str, seed: int, given: tuple[tuple[str, float], ...] = ()
) -> Iterator[Trained]:
    """A job of one step. `given` are the parameters that the visitor has set."""
    rival, train = RIVALS[name], _on_square(scatter, scatter.train)
    everything = np.arange(len(train))
    split = Split(train, scatter.train.copies, everything, everything[:0], 0.0, seed)
    rows = split.sample(everything, rival.most_rows)
    with parallel_map():
        fitted, parameters = _tuned(rival, dict(given), split, rows)
        describe = _as_surface if name == "svm" else _as_ensemble
        trained = describe(fitted, parameters, scatter, rows)
    yield trained


def _on_square(scatter: Scatter, data: Dataset) -> Dataset:
    """As it is drawn: scikit-learn's single precision would blur a column in tiny or huge units."""
    features = _positions(scatter.plane, data.features.to_numpy())
    classes = tuple(data.classes[k] for k in scatter.classes)
    return replace(data, features=features, target=_target(scatter, data), classes=classes)


def _positions(plane: Plane, X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"x": plane.x.positions(X[:, 0]), "y": plane.y.positions(X[:, 1])})


def _target(scatter: Scatter, data: Dataset) -> np.ndarray:
    return data.target if data.is_regression else np.searchsorted(scatter.classes, data.target)


def _tuned(
    rival: Rival, given: Parameters, split: Split, rows: np.ndarray
) -> tuple[Fitted, Parameters]:
    data, model = split.dataset, rival.model.with_parameters(**rival.fixed)
    different = dict.fromkeys(tuple((each | given).items()) for each in rival.candidates)
    candidates, calibration = [dict(each) for each in different], None
    best = candidates[0]
    # A model of margins needs unseen rows in any case, to turn them into probabilities.
    if len(candidates) > 1 or "C" in best:
        folds = split.folds(rows, 3) or [(rows, rows)]  # A drawing may have only two points.
        few = model.with_parameters(n_estimators=TUNING_TREES) if rival.is_ensemble else model
        enough = folds[:1] if len(rows) >= ROWS_FOR_ONE_FOLD else folds
        *_, trials = cross_validate(few, candidates, data, enough, split.seed)
        trial = min(trials, key=lambda trial: trial.loss)
        best, calibration = trial.parameters, trial.calibration
    if rival.is_ensemble:
        model = model.with_parameters(n_estimators=min(MOST_TREES, MOST_ROW_TREES // len(rows)))
    try:
        fitted = Encoded.of(model, data.with_rows(rows)).fit(best, split.seed)
    except ValueError as error:
        if "worse than random" in str(error):
            raise DataError("Its first tree is no better than chance: try deeper trees.") from None
        raise
    return replace(fitted, calibration=calibration), best


def _as_surface(
    fitted: Fitted, parameters: Parameters, scatter: Scatter, rows: np.ndarray
) -> Trained:
    def predict(X: np.ndarray) -> np.ndarray:
        return fitted.predict(_positions(scatter.plane, X))

    def scores(predicted: np.ndarray) -> np.ndarray:
        return predicted.reshape(len(predicted), -1)[:, int(len(scatter.classes) == 2) :]

    def loss(data: Dataset) -> np.ndarray:
        losses = row_losses(_target(scatter, data), predict(data.features.to_numpy()))
        return losses.mean(keepdims=True)

    cells = pd.DataFrame(scatter.plane.positions(scatter.plane.grid(GRID_SIZE)), columns=["x", "y"])
    surface = Surface(scores(fitted.predict(cells)), scores(predict(scatter.dots.values)))
    losses = loss(scatter.train.with_rows(rows)), loss(scatter.test)
    is_converged = not fitted.model.caveat(fitted.estimator)
    return Trained(surface, parameters, len(rows), *losses, is_converged=is_converged)


def _as_ensemble(
    fitted: Fitted, parameters: Parameters, scatter: Scatter, rows: np.ndarray
) -> Trained:
    estimator = fitted.estimator
    if trees := getattr(estimator, "estimators_", None):
        leaves = np.cumsum([tree.get_n_leaves() for tree in trees])
        fitting = np.count_nonzero(leaves * trees_per_stage(scatter.train) <= MOST_LEAVES)
        del trees[max(fitting, 1) :]
    is_boosted = isinstance(estimator, ensemble.AdaBoostClassifier)
    # Divided by their total, as scikit-learn has them, the votes would stay near 50% everywhere.
    model = replace(from_adaboost(estimator), rate=1.0) if is_boosted else from_forest(estimator)
    nodes = model.trees.nodes
    for feature, axis in enumerate((scatter.plane.x, scatter.plane.y)):
        on_axis = nodes["feature"] == feature
        nodes["threshold"][on_axis] = axis.values(nodes["threshold"][on_axis])

    train, test = (
        Sample(data.features.to_numpy(), _target(scatter, data), np.ones(len(data)))
        for data in (scatter.train.with_rows(rows), scatter.test)
    )
    pulls = None
    if is_boosted:
        pulls = _at_dots(adaboost_weights(model, train), rows, scatter)
    elif trees:
        draws = estimator.estimators_samples_[: model.n_stages]
        pulls = _at_dots([np.bincount(each, minlength=len(rows)) for each in draws], rows, scatter)
    losses = model.staged_loss(train, 1), model.staged_loss(test, 1)
    return Trained(model, parameters, len(rows), *losses, pulls)


def adaboost_weights(votes: Ensemble, train: Sample) -> list[np.ndarray]:
    """What each tree was fitted with, at a mean of 1: exp(−the votes so far for a row's class)."""
    weights = []
    for scores in votes.staged_scores(train.X, range(votes.n_stages)):
        by_class = np.hstack([-scores, scores]) / 2 if votes.n_scores == 1 else scores
        own = by_class[np.arange(len(scores)), train.target]
        unscaled = np.exp(own.min() - own)
        weights.append(unscaled / unscaled.mean())
    return weights


def _at_dots(weights: list[np.ndarray], rows: np.ndarray, scatter: Scatter) -> np.ndarray:
    pulls = np.zeros((len(weights), len(scatter.train) + len(scatter.test)), np.uint8)
    pulls[:, rows] = np.ceil(UNIT_PULL * np.sqrt(weights) - 1e-9).clip(0, 255)
    return np.ascontiguousarray(pulls[:, scatter.dots.rows])
