"""The tables that boosters are timed on, and each library at equal settings."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.serving import ROOT
from gbt import BoostingClassifier, BoostingRegressor, read_table
from gbt.data.generators import generate
from gbt.data.reading import TableNote

REAL = ROOT.parent / "shared" / "data" / "real"
TEST_ROWS = 20_000
MIN_LEAF = 20
#: The training X and y, then the test X and y.
Sample = tuple[Any, np.ndarray, Any, np.ndarray]

warnings.simplefilter("ignore", TableNote)


@dataclass(frozen=True)
class Workload:
    name: str
    #: Gives one sample, by its number.
    load: Callable[[int], Sample]
    trees: int
    depth: int
    regression: bool = False
    #: Test loss is averaged over this many, since on one small sample it is mostly chance.
    n_samples: int = 12

    @property
    def title(self) -> str:
        return f"{self.name}, {self.trees:,} trees, depth {self.depth}"


def plane(name: str, rows: int, trees: int, depth: int) -> Workload:
    def load(sample: int) -> Sample:
        data = generate(name, rows + TEST_ROWS, seed=7 + sample)
        X = np.array(data.features, order="C")
        return X[:rows], data.target[:rows], X[rows:], data.target[rows:]

    return Workload(f"{name} {rows:,} × 2", load, trees, depth)


def wide(rows: int, depth: int, classes: int = 2) -> Workload:
    """18 normal features, all of which matter, singly and in pairs. No classes: regression."""

    def load(sample: int) -> Sample:
        rng = np.random.default_rng(7 + sample)
        X = rng.normal(size=(rows + TEST_ROWS, 18))
        y = X @ rng.normal(0, 0.4, 18) + X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) - abs(X[:, 3])
        y += rng.logistic(size=len(y))
        if classes:
            y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)).astype(float)
        return X[:rows], y[:rows], X[rows:], y[rows:]

    kind = {0: " regression", 2: ""}.get(classes, f" in {classes} classes")
    n_samples = 1 if rows > 100_000 else 4
    return Workload(f"{rows:,} × 18{kind}", load, 100, depth, not classes, n_samples)


def broad(rows: int, columns: int, filled: float = 1.0, are_flags: bool = False) -> Workload:
    """Many columns, of which 20 matter. All but the share that is `filled` are zero."""

    def load(sample: int) -> Sample:
        rng = np.random.default_rng(7 + sample)
        shape = rows + TEST_ROWS, columns
        X = (rng.random(shape) < filled) * (1.0 if are_flags else rng.normal(size=shape))
        y = X[:, :20] @ rng.normal(0, 0.4 / filled**0.5, 20) + rng.logistic(size=len(X))
        labels = (y > np.median(y)).astype(float)
        return X[:rows], labels[:rows], X[rows:], labels[rows:]

    kind = f", {filled:.0%} {'ones' if are_flags else 'filled'}" if filled < 1 else ""
    return Workload(f"{rows:,} × {columns:,}{kind}", load, 100, 4, n_samples=4)


def real(file: str, target: str | int, regression: bool = False) -> Workload:
    def load(sample: int) -> Sample:
        table = read_table(REAL / file).sample(frac=1, random_state=sample)
        labels = table.pop(table.columns[target] if isinstance(target, int) else target)
        y = labels.to_numpy(float) if regression else pd.factorize(labels)[0]
        text = table.select_dtypes(exclude="number").columns
        table = table.astype(dict.fromkeys(text, "category"))
        table = table.drop(columns=[name for name in text if table[name].nunique() > 60])
        table.columns = [f"x{number}" for number in range(table.shape[1])]
        cut = len(y) * 3 // 4
        return table[:cut], y[:cut], table[cut:], y[cut:]

    return Workload(file, load, 200, 4, regression)


def ours(work: Workload, threads: int | None) -> Any:
    kind = BoostingRegressor if work.regression else BoostingClassifier
    return kind(work.trees, 0.1, work.depth, min_samples_leaf=MIN_LEAF, n_jobs=threads)


# Each library is imported when asked for, so that the memory benchmark loads only one.
def lightgbm(work: Workload, threads: int) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMRegressor if work.regression else LGBMClassifier)(
        n_estimators=work.trees,
        max_depth=work.depth,
        num_leaves=2**work.depth,
        min_child_samples=MIN_LEAF,
        min_data_in_bin=1,  # Or a small table gets fewer bins than in the other libraries.
        n_jobs=threads,
        verbose=-1,
    )


def xgboost(work: Workload, threads: int) -> Any:
    from xgboost import XGBClassifier, XGBRegressor

    return (XGBRegressor if work.regression else XGBClassifier)(
        n_estimators=work.trees,
        learning_rate=0.1,
        max_depth=work.depth,
        # It limits a leaf's hessian, not its rows. The two are the same only in regression.
        min_child_weight=MIN_LEAF if work.regression else 1e-3,
        reg_lambda=0,
        enable_categorical=True,
        n_jobs=threads,
    )


def catboost(work: Workload, threads: int) -> Any:
    from catboost import CatBoostClassifier, CatBoostRegressor

    return (CatBoostRegressor if work.regression else CatBoostClassifier)(
        iterations=work.trees,
        learning_rate=0.1,
        depth=work.depth,
        border_count=254,
        bootstrap_type="No",
        one_hot_max_size=255,
        thread_count=threads,
        verbose=False,
        allow_writing_files=False,
    )


def scikit_learn(work: Workload, threads: int) -> Any:
    """Its threads are set with threadpoolctl."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    return (HistGradientBoostingRegressor if work.regression else HistGradientBoostingClassifier)(
        max_iter=work.trees,
        max_depth=work.depth,
        max_leaf_nodes=None,
        min_samples_leaf=MIN_LEAF,
        early_stopping=False,
    )


RIVALS = {
    "LightGBM": lightgbm,
    "XGBoost": xgboost,
    "CatBoost": catboost,
    "scikit-learn": scikit_learn,
}
