"""Every model that a page fits. To add one, write its `make` function and list it in MODELS."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import ParameterGrid
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from gbt.booster import BoostingClassifier, BoostingRegressor
from gbt.data.dataset import Dataset
from gbt.models import encoders, forests, recipes
from gbt.models.libraries import INSTALLED, Library, LibraryRegressor
from gbt.models.recipes import Parameters


@dataclass(frozen=True)
class Grid:
    candidates: Sequence[Parameters]
    #: (the chosen candidate, the rows in its fits) -> what to fit to all the training rows.
    finish: Callable[[Parameters, int], Parameters] = lambda chosen, _: chosen
    #: The leader of the first round -> candidates that are worth a try only beside it.
    beyond: Callable[[Parameters], list[Parameters]] = lambda _: []
    #: Whether loss alone decides. AUC could not tell a booster when to stop.
    by_loss: bool = False
    #: The share of a candidate's probability that is spread over all classes. A few trees often
    #: give the true class no vote, which would count against small leaves in a full-size forest.
    doubt: float = 0.0


def grid(**values: Sequence) -> Grid:
    return Grid(list(ParameterGrid(values)))


@dataclass(frozen=True)
class Model:
    title: str
    #: (training data, seed, **parameters) -> an unfitted scikit-learn estimator.
    make: Callable[..., Any]
    encoder: Callable[[pd.DataFrame], Any]
    #: The training data -> what to try. Without a `full` grid, the quick one serves for both.
    quick: Callable[[Dataset], Grid] = lambda _: grid()
    full: Callable[[Dataset], Grid] | None = None
    #: (fitted ensemble, X, tree counts) -> what its first trees predict, for each count.
    prefixes: Callable[[Any, Any, Sequence[int]], Iterator[np.ndarray]] | None = None
    #: Caps for a model whose cost grows faster than the number of rows.
    max_rows: int | None = None
    max_tuning_rows: int | None = None
    #: A fitted estimator -> any limit that it met, in words.
    caveat: Callable[[Any], str] = lambda _: ""
    on_request: bool = False
    regression_title: str | None = None

    def grid(self, data: Dataset, is_full: bool) -> Grid:
        return (self.full if is_full and self.full else self.quick)(data)

    def with_parameters(self, **parameters: Any) -> Self:
        """The same model with other defaults."""
        return replace(self, make=partial(self.make, **parameters))

    def title_for(self, is_regression: bool) -> str:
        return (is_regression and self.regression_title) or self.title


def output(estimator: Any, X: Any) -> np.ndarray:
    """Class probabilities, or else margins, or else predicted values."""
    methods = ("predict_proba", "decision_function", "predict")
    return next(getattr(estimator, name) for name in methods if hasattr(estimator, name))(X)


#: With more columns, libsvm is slow to work out its own kernel.
FEW_COLUMNS = 4
FULL_TREE_COUNTS = (20, 50, 100, 500, 1000)


def _by_task(classifier: type, regressor: type, **usual: Any) -> Callable[..., Any]:
    """A `make` function for estimators that need only a seed."""

    def make(data: Dataset, seed: int, **parameters: Any) -> Any:
        kind = regressor if data.is_regression else classifier
        return kind(**{"random_state": seed} | usual | parameters)

    return make


def _booster_prefixes(booster: Any, X: Any, counts: Sequence[int]) -> Iterator[np.ndarray]:
    is_classifier = isinstance(booster, BoostingClassifier)
    return (booster.staged_predict_proba if is_classifier else booster.staged_predict)(X, counts)


def _quick_booster_grid(shapes: Callable[[Dataset], list[Parameters]], data: Dataset) -> Grid:
    finish = partial(recipes.in_shorter_steps, data)
    return Grid(recipes.at_every_length(shapes(data)), finish=finish, by_loss=True)


def plain_booster_grid(data: Dataset) -> Grid:
    return grid(n_estimators=FULL_TREE_COUNTS, learning_rate=[0.1], max_depth=[3])


def _library_model(library: Library) -> Model:
    return Model(
        library.title,
        library.make,
        encoders.numbered,
        quick=partial(_quick_booster_grid, library.recipes),
        prefixes=LibraryRegressor.prefixes,
        on_request=True,
    )


def _forest(data: Dataset, seed: int, **parameters: Any) -> Any:
    kind = forests.RandomForestRegressor if data.is_regression else forests.RandomForestClassifier
    # A forest's memory grows with its trees, their rows and the classes counted in each node.
    most = min(20_000, 20_000_000 // (parameters["n_estimators"] * max(len(data.classes), 5)))
    drawn = most if len(data) > most else None
    return kind(random_state=seed, n_jobs=1, max_samples=drawn, **parameters)


def _forest_caveat(forest: Any) -> str:
    return f"each tree drew {forest.max_samples:,} training rows" if forest.max_samples else ""


def _forest_prefixes(forest: Any, X: Any, counts: Sequence[int]) -> Iterator[np.ndarray]:
    part, total = copy.copy(forest), np.zeros(1)
    for done, count in zip([0, *counts], counts, strict=False):
        part.estimators_, part.n_estimators = forest.estimators_[done:count], count - done
        total = total + (count - done) * output(part, X)
        yield total / count


def _features_per_split(data: Dataset) -> list[int]:
    few = math.isqrt(data.features.shape[1])
    return sorted({few, min(3 * few, data.features.shape[1])})


def _quick_forest_grid(data: Dataset) -> Grid:
    few, many = min(_features_per_split(data)), max(_features_per_split(data))
    shapes = [(few, 1), (many, 3), (few, 5)]
    # A few trees' votes are noisy among many classes, so large leaves would win only in tuning.
    if len(data) > 300 and len(data.classes) <= 2:
        shapes.append((few, 20))
    # More trees only improve a forest, so it is tuned with few. On many rows they gain little.
    final = {"n_estimators": 150 if len(data) < 10_000 else 100}
    return Grid(
        [{"max_features": n, "min_samples_leaf": leaf, "n_estimators": 30} for n, leaf in shapes],
        finish=lambda chosen, _: chosen | final,
        doubt=0.08,
    )


def plain_forest_grid(data: Dataset) -> Grid:
    """Like the full grid, it never limits the leaves."""
    candidates = [{"max_features": n, "n_estimators": 30} for n in _features_per_split(data)]
    return replace(_quick_forest_grid(data), candidates=candidates)


def _rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma |a - b|²), with the squared lengths as two more columns of the one product."""
    left = np.column_stack([2 * A, (A * A).sum(axis=1), np.ones(len(A))])
    right = np.column_stack([B, -np.ones(len(B)), -(B * B).sum(axis=1)])
    exponents = (gamma * left) @ right.T
    return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)


def _svm(data: Dataset, seed: int, **parameters: Any) -> Any:
    if data.features.shape[1] > FEW_COLUMNS:
        # The same kernel as one product of matrices: libsvm would take the rows a pair at a time.
        parameters["kernel"] = partial(_rbf_kernel, gamma=parameters["gamma"])
    if data.is_regression:
        return TransformedTargetRegressor(
            SVR(**parameters), transformer=StandardScaler(), check_inverse=False
        )
    return SVC(**parameters)


def _quick_svm_grid(data: Dataset) -> Grid:
    # Unweighted margins barely rank a rare class. Calibration restores the classes' real shares.
    weights: Parameters = {"class_weight": ["balanced"]} if len(data.classes) == 2 else {}
    values: Parameters = {"C": (1, 10), "gamma": (1, 6, 40), "max_iter": [50_000], "tol": [0.01]}
    # The highest C is much the slowest to fit, and seldom wins unless its neighbour leads.
    further = partial(_past_the_edge, {"C": {1: 0.3, 10: 100}, "gamma": {40: 80}})
    return replace(grid(**values, **weights), beyond=further)


def _past_the_edge(after: dict[str, dict[float, float]], leader: Parameters) -> list[Parameters]:
    """The leader, with those of its values that lie at the grid's edge taken a step further."""
    moved = {name: to[leader[name]] for name, to in after.items() if leader[name] in to}
    return [leader | moved] if moved else []


def _svm_caveat(svm: Any) -> str:
    svm = getattr(svm, "regressor_", svm)
    return f"its solver stopped at {svm.max_iter:,} iterations" if svm.fit_status_ else ""


def _linear(data: Dataset, seed: int, C: float) -> Any:
    return Ridge(1 / C) if data.is_regression else LogisticRegression(alpha=1 / C, max_iter=300)


def _baseline(data: Dataset, seed: int) -> Any:
    return DummyRegressor() if data.is_regression else DummyClassifier()


def _their_histogram(data: Dataset, seed: int, n_estimators: int, **parameters: Any) -> Any:
    kinds = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
    parameters |= {"max_iter": n_estimators, "early_stopping": False}
    return kinds[data.is_regression](random_state=seed, **parameters)


_booster = _by_task(BoostingClassifier, BoostingRegressor, n_jobs=1)
_their_exact = _by_task(ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
#: Timed side by side on the Tuning page, all on the same numbers. The slowest comes last.
BOOSTERS = [
    Model("gbt histogram", _booster, encoders.filled_codes),
    Model("gbt exact", partial(_booster, algorithm="exact"), encoders.filled_codes),
    Model("scikit-learn histogram", _their_histogram, encoders.filled_codes),
    Model("scikit-learn exact", _their_exact, encoders.filled_codes),
]
PLAIN_GRIDS = {"boosting": plain_booster_grid, "forest": plain_forest_grid}
BASELINE = "baseline"
#: A booster that someone has set by hand.
OWN, OWN_TITLE = "own", "Your booster"
#: By their stable names, in the order in which they are run.
MODELS = {
    BASELINE: Model("Baseline", _baseline, encoders.unchanged),
    "boosting": Model(
        "Gradient boosting",
        _booster,
        encoders.unchanged,
        quick=partial(_quick_booster_grid, recipes.own_recipes),
        full=plain_booster_grid,
        prefixes=_booster_prefixes,
    ),
    "forest": Model(
        "Random forest",
        _forest,
        encoders.category_codes,
        quick=_quick_forest_grid,
        full=lambda data: grid(
            n_estimators=FULL_TREE_COUNTS, max_features=_features_per_split(data)
        ),
        prefixes=_forest_prefixes,
        caveat=_forest_caveat,
    ),
    "svm": Model(
        "SVM",
        _svm,
        encoders.unit_square_spread,
        quick=_quick_svm_grid,
        full=lambda _: grid(C=(1e3, 1e4, 1e5), gamma=(100, 10, 1, 0.1), max_iter=[1_000_000]),
        max_rows=5000,
        max_tuning_rows=2000,
        caveat=_svm_caveat,
    ),
    "linear": Model(
        "Logistic regression",
        _linear,
        encoders.standardised,
        quick=lambda _: replace(
            grid(C=(0.1, 1, 10)), beyond=partial(_past_the_edge, {"C": {0.1: 0.01, 10: 100}})
        ),
        max_rows=30_000,
        regression_title="Linear regression",
    ),
    "tree": Model(
        "Single tree",
        _by_task(DecisionTreeClassifier, DecisionTreeRegressor),
        encoders.category_codes,
        quick=lambda _: grid(max_depth=(3, 6, 12), min_samples_leaf=(3, 20)),
        on_request=True,
    ),
    **{library.module: _library_model(library) for library in INSTALLED},
}
