"""What the classifier and the regressor have in common."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from gbt.booster.batches import Training
from gbt.booster.early_stop import EarlyStopping
from gbt.booster.ensemble import Ensemble, Stages
from gbt.booster.inputs import (
    Categories,
    Sample,
    as_numbers,
    as_table,
    as_weights,
    find_categories,
    relative_weights,
)
from gbt.booster.losses import Loss, baseline
from gbt.booster.parameters import check_parameters, rules_for
from gbt.booster.trees import Trees, joined
from gbt.booster.validation import validation_rows


# A dataclass keeps the defaults on the class, where a pickle older than a parameter finds them.
@dataclass(repr=False, eq=False)
class Boosting(BaseEstimator):
    """The parameters and fitted attributes are listed in docs/booster.md."""

    n_estimators: int = 100
    learning_rate: float = 0.1
    max_depth: int | None = 3
    algorithm: str = "histogram"
    _: KW_ONLY
    max_leaf_nodes: int | None = None
    min_samples_leaf: int = 1
    subsample: float = 1.0
    max_features: float = 1.0
    splitter: str = "best"
    l2_regularization: float = 0.0
    min_gain: float = 0.0
    monotonic_cst: Any = None
    leaf_values: str = "newton"
    max_bins: int = 255
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1
    tol: float = 1e-4
    random_state: Any = None
    n_jobs: int | None = None

    def _loss(self) -> Loss:
        raise NotImplementedError

    def _as_target(self, y: np.ndarray, fitting: bool) -> np.ndarray:
        raise NotImplementedError

    def _class_weights(self, sample: Sample) -> np.ndarray | None:
        return None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        monitor: Callable[[int], Any] | None = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        record_loss: bool = False,
    ) -> Self:
        """`monitor(stages_done)` is called now and then. If it returns True, the fit ends there.

        `record_loss` fills `train_loss_`, for much less than `staged_loss` would cost.
        """
        check_parameters(self)
        self.__dict__.pop("trees_", None)  # A failed fit must not leave half of each model.
        loss, patience = self._loss(), self.n_iter_no_change
        sample, weight_unit = self._read(X, y, sample_weight, fitting=True), 1.0
        validation = self._read_validation(X_val, y_val, sample_weight_val)
        if (by_class := self._class_weights(sample)) is not None:
            sample = sample.weighted_by_class(by_class)
            validation = validation and validation.weighted_by_class(by_class)
        if sample_weight is not None or by_class is not None:
            weights, weight_unit = relative_weights(sample.weights)
            sample = sample._replace(weights=weights)
            sample = sample if weights.all() else sample.with_rows(np.flatnonzero(weights))
        if patience and not validation:
            rows = sample.X, self._is_categorical(), sample.target, loss.has_classes
            parts = validation_rows(*rows, self.validation_fraction, self.random_state)
            sample, validation = map(sample.with_rows, parts)

        n_classes = len(getattr(self, "classes_", ()))
        self.baseline_ = baseline(loss, sample.target, sample.weights, n_classes)
        self.n_trees_per_iteration_, self._rate = len(self.baseline_), float(self.learning_rate)
        rules = rules_for(self, loss, sample.target, sample.weights, weight_unit)
        self._draws = rules.seed, rules.n_rows, rules.n_sampled, rules.n_tried
        stop = validation and EarlyStopping(
            validation, loss, self.baseline_, patience, self.tol, rules.alpha
        )
        stages_between_looks = patience or self.n_estimators // (10 if monitor else 1) or 1
        batches, n_stages = [], 0
        # Training knows only the bin of a row that was not drawn, and a threshold may cut that bin.
        knows_loss = rules.n_sampled == rules.n_rows
        training = Training(self, loss, rules, sample, record_loss and knows_loss)
        for found in training.batches(stages_between_looks):
            batch = self._ensemble(Trees.of(found.nodes, self.n_features_in_))
            batches.append(found)
            n_stages += batch.n_stages
            if (stop and stop.is_due_after(batch)) or (monitor and monitor(n_stages)):
                break

        self.validation_loss_ = np.array(stop.losses if stop else [])
        self.n_estimators_ = int(self.validation_loss_.argmin()) if patience else n_stages
        self.train_loss_ = np.concatenate([b.losses for b in batches])[: self.n_estimators_ + 1]
        trees = Trees.of(joined([b.nodes for b in batches]), self.n_features_in_)
        self.trees_ = trees[: self.n_estimators_ * self.n_trees_per_iteration_]
        if record_loss and not knows_loss:
            self.train_loss_ = self.ensemble_.staged_loss(sample, self.n_jobs)
        return self

    def _read_validation(self, X: Any, y: Any, sample_weight: Any) -> Sample | None:
        if X is None and y is None and sample_weight is None:
            return None
        if X is None or y is None:
            raise ValueError("A validation set needs both X_val and y_val.")
        try:
            return self._read(X, y, sample_weight)
        except ValueError as error:
            raise ValueError(f"In the validation set (X_val, y_val): {error}") from error

    def _read(self, X: Any, y: Any, sample_weight: Any, fitting: bool = False) -> Sample:
        if y is None:
            raise ValueError("The booster requires y to be passed, but the target y is None.")
        X = self._read_features(X, fitting)
        y = y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(y, warn=True)
        if len(y) != len(X):
            raise ValueError(f"X has {len(X)} rows, but y has {len(y)}.")
        return Sample(X, self._as_target(y, fitting), as_weights(sample_weight, len(y)))

    def _read_features(self, X: Any, fitting: bool = False) -> np.ndarray:
        X = as_table(X)
        if hasattr(X, "columns"):  # A wrong name explains more than the wrong type that follows.
            validate_data(self, X, reset=fitting, skip_check_array=True)
        categories = find_categories(X) if fitting else self.categories_
        numbers = as_numbers(X, categories)
        if fitting and type(X) is np.ndarray:  # All that scikit-learn's slow check would do.
            self.n_features_in_ = numbers.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        elif not hasattr(X, "columns") and (fitting or not self._is_as_fitted(numbers)):
            validate_data(self, numbers, reset=fitting, skip_check_array=True)
        if fitting:
            self.categories_: Categories = categories or [None] * numbers.shape[1]
        return numbers

    def _is_as_fitted(self, X: np.ndarray) -> bool:
        """If so, scikit-learn's slow check would find nothing to say of this array."""
        return X.shape[1] == self.n_features_in_ and not hasattr(self, "feature_names_in_")

    def _is_categorical(self) -> np.ndarray:
        return np.array([known is not None for known in self.categories_])

    def _ensemble(self, trees: Trees) -> Ensemble:
        has_classes = hasattr(self, "classes_")
        return Ensemble(trees, self.baseline_, self._rate, "log_odds" if has_classes else "value")

    @property
    def ensemble_(self) -> Ensemble:
        if not self.__sklearn_is_fitted__():  # Asked first, as scikit-learn's check is slow.
            check_is_fitted(self)
        return self._ensemble(self.trees_)

    def _scores(self, X: Any) -> np.ndarray:
        return self.ensemble_.scores(self._read_features(X), self.n_jobs)

    def _staged_scores(self, X: Any, stages: Stages) -> Iterator[np.ndarray]:
        return self.ensemble_.staged_scores(self._read_features(X), stages)

    def staged_loss(self, X: Any, y: Any, sample_weight: Any = None) -> np.ndarray:
        """Mean log-loss, or mean squared error, at stage 0 (the baseline) and after each stage."""
        return self.ensemble_.staged_loss(self._read(X, y, sample_weight), self.n_jobs)

    def apply(self, X: Any) -> np.ndarray:
        """(row, tree): the number, within its tree, of the leaf that each row falls in."""
        return self.ensemble_.apply(self._read_features(X), self.n_jobs)

    def contributions(self, X: Any) -> np.ndarray:
        """Each column's SHAP value and then the base value, which add up to the row's score.

        (row, column + 1), or with three or more classes (row, class, column + 1).
        """
        return self.ensemble_.contributions(self._read_features(X), self.n_jobs)

    def at_stage(self, stage: int) -> Self:
        """This model as it was after `stage` stages."""
        earlier = copy.copy(self)
        earlier.trees_, earlier.n_estimators_ = self.ensemble_.at_stage(stage).trees, int(stage)
        earlier.train_loss_ = getattr(self, "train_loss_", np.empty(0))[: stage + 1]
        return earlier

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the gain of all splits."""
        trees = self.ensemble_.trees
        splits = trees.nodes[~trees.is_leaf]
        gains = np.bincount(splits["feature"], splits["gain"], trees.n_features)
        return gains / (gains.sum() or 1.0)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "trees_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
