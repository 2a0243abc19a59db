"""What the classifier and the regressor have in common."""

import copy
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from gbt.booster.columns import Categories, as_numbers, find_categories
from gbt.booster.losses import LOG_LOSS, baseline
from gbt.booster.parameters import check_parameters, rules_for
from gbt.booster.predicting import add_trees, find_leaves
from gbt.booster.scoring import Answers, loss_by_stage
from gbt.booster.stopping import EarlyStopping
from gbt.booster.training import train
from gbt.booster.trees import Trees
from gbt.booster.validation import validation_rows

#: The stages to report, in rising order; None for every one.
Stages = Iterable[int] | None


class Boosting(BaseEstimator):
    """The parameters and fitted attributes are listed in docs/booster.md."""

    categories_: Categories

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        algorithm: str = "histogram",
        *,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int = 1,
        subsample: float = 1.0,
        l2_regularization: float = 0.0,
        leaf_values: str = "newton",
        max_bins: int = 255,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float = 1e-4,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.algorithm = algorithm
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.subsample = subsample
        self.l2_regularization = l2_regularization
        self.leaf_values = leaf_values
        self.max_bins = max_bins
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _loss(self) -> int:
        raise NotImplementedError

    def _as_target(self, y: np.ndarray, fitting: bool) -> np.ndarray:
        raise NotImplementedError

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
    ) -> Self:
        """`monitor(stages_done)` is called now and then. If it returns True, the fit ends there.

        `X_val` and `y_val` take the place of the rows that `validation_fraction` would hold out.
        """
        check_parameters(self)
        self.__dict__.pop("trees_", None)  # A failed fit must not leave half of each model.
        X, target, weights = self._read(X, y, sample_weight, fitting=True)
        if not weights.all():
            X, target, weights = X[weights > 0], target[weights > 0], weights[weights > 0]
        is_categorical = np.array([known is not None for known in self.categories_])
        has_classes, patience, validation = self._loss() == LOG_LOSS, self.n_iter_no_change, None
        if any(part is not None for part in (X_val, y_val, sample_weight_val)):
            validation = self._read_validation(X_val, y_val, sample_weight_val)
        elif patience:
            share = self.validation_fraction
            held = validation_rows(X, is_categorical, target, has_classes, share, self.random_state)
            validation = X[held], Answers(target[held], weights[held], has_classes)
            X, target, weights = X[~held], target[~held], weights[~held]

        self.baseline_ = baseline(self._loss(), target, weights, len(getattr(self, "classes_", ())))
        self.n_trees_per_iteration_ = len(self.baseline_)
        self._rate = float(self.learning_rate)
        stopping = None
        if validation:
            stopping = EarlyStopping(*validation, self.baseline_, self._rate, patience, self.tol)

        rules = rules_for(self, self._loss(), target, weights)
        stages_between_looks = patience or self.n_estimators // (10 if monitor else 1) or 1
        batches, n_stages = [], 0
        for batch in train(
            X,
            target,
            weights,
            is_categorical,
            self.baseline_,
            rules,
            n_stages=self.n_estimators,
            longest_batch=stages_between_looks,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
        ):
            batches.append(batch)
            n_stages += len(batch) // self.n_trees_per_iteration_
            if (stopping and stopping.is_due_after(batch)) or (monitor and monitor(n_stages)):
                break

        self.validation_loss_ = np.array(stopping.losses if stopping else [])
        self.n_estimators_ = stopping.best_stage if stopping and patience else n_stages
        self.trees_ = Trees.joined(batches)[: self.n_estimators_ * self.n_trees_per_iteration_]
        return self

    def _read_validation(self, X: Any, y: Any, sample_weight: Any) -> tuple[np.ndarray, Answers]:
        if X is None or y is None:
            raise ValueError("A validation set needs both X_val and y_val.")
        try:
            X, target, weights = self._read(X, y, sample_weight, fitting=False)
        except ValueError as error:
            raise ValueError(f"In the validation set (X_val, y_val): {error}") from error
        return X, Answers(target, weights, self._loss() == LOG_LOSS)

    def _read(
        self, X: Any, y: Any, sample_weight: Any, fitting: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        X = self._read_features(X, fitting)
        y = y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(y, warn=True)
        if len(y) != len(X):
            raise ValueError(f"X has {len(X)} rows, but y has {len(y)}.")
        weights = np.broadcast_to(1.0, len(y))
        if sample_weight is not None:
            weights = np.asarray(sample_weight, float)
            if weights.shape != y.shape:
                raise ValueError(f"sample_weight has shape {weights.shape}, but y has {y.shape}.")
            if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
                raise ValueError(
                    "Each sample weight must be finite and not negative, and not all zero."
                )
        return X, self._as_target(y, fitting), weights

    def _read_features(self, X: Any, fitting: bool = False) -> np.ndarray:
        if hasattr(X, "columns"):  # A wrong name explains more than the wrong type that follows.
            validate_data(self, X, reset=fitting, skip_check_array=True)
        categories = find_categories(X) if fitting else self.categories_
        numbers = as_numbers(X, categories)
        if not hasattr(X, "columns"):
            validate_data(self, numbers, reset=fitting, skip_check_array=True)
        if fitting:
            self.categories_ = categories or [None] * numbers.shape[1]
        return numbers

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._read_features(X)
        scores = np.tile(self.baseline_, (len(X), 1))
        add_trees(X, self.trees_, self._rate, scores, self.n_jobs)
        return scores

    def _staged_scores(self, X: Any, stages: Stages) -> Iterator[np.ndarray]:
        check_is_fitted(self)
        X, per_stage = self._read_features(X), self.n_trees_per_iteration_
        scores = np.tile(self.baseline_, (len(X), 1))
        wanted = range(1, self.n_estimators_ + 1) if stages is None else stages
        for done, stage in pairwise([0, *wanted]):
            if not done <= stage <= self.n_estimators_:
                raise ValueError(f"stages must rise from 0 to at most {self.n_estimators_}.")
            add_trees(X, self.trees_[done * per_stage : stage * per_stage], self._rate, scores, 1)
            yield scores.copy()

    def staged_loss(self, X: Any, y: Any, sample_weight: Any = None) -> np.ndarray:
        """Mean log-loss, or mean squared error, at stage 0 (the baseline) and after each stage."""
        check_is_fitted(self)
        X, target, weights = self._read(X, y, sample_weight, fitting=False)
        scores = np.broadcast_to(self.baseline_, (len(X), len(self.baseline_)))
        answers = Answers(target, weights, self._loss() == LOG_LOSS)
        return loss_by_stage(X, answers, self.trees_, self._rate, scores, self.n_jobs)

    def apply(self, X: Any) -> np.ndarray:
        """(row, tree): the number, within its tree, of the leaf that each row falls in."""
        check_is_fitted(self)
        return find_leaves(self._read_features(X), self.trees_, self.n_jobs)

    def at_stage(self, stage: int) -> Self:
        """This model as it was after `stage` stages."""
        check_is_fitted(self)
        if not 0 <= stage <= self.n_estimators_:
            raise ValueError(f"stage must be from 0 to {self.n_estimators_}, not {stage}.")
        earlier = copy.copy(self)
        earlier.n_estimators_ = int(stage)
        earlier.trees_ = self.trees_[: stage * self.n_trees_per_iteration_]
        return earlier

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the gain of all splits."""
        check_is_fitted(self)
        splits = self.trees_.nodes[~self.trees_.is_leaf]
        gains = np.bincount(splits["feature"], splits["gain"], self.n_features_in_)
        return gains / (gains.sum() or 1.0)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "trees_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
