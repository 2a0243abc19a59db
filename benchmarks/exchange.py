"""Load XGBoost's and LightGBM's files, and predict with them, beside those libraries.

python -m benchmarks.exchange
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lightgbm as lgb
import numpy as np
import xgboost as xgb
from sklearn.datasets import make_classification

from benchmarks.timing import best_time, print_table
from gbt.ensembles.exchange import load_model

#: Trees, their depth, and the rows to predict.
SIZES = [(100, 3, 1_000), (1_000, 8, 50_000)]
TRAINING_ROWS, COLUMNS, EXPLAINED_ROWS = 10_000, 20, 200


def xgboost_file(kind: str, X: np.ndarray, y: np.ndarray, trees: int, depth: int) -> bytes:
    parameters = {"objective": "binary:logistic", "max_depth": depth, "eta": 0.02}
    return bytes(xgb.train(parameters, xgb.DMatrix(X, y), trees).save_raw(kind))


def lightgbm_file(X: np.ndarray, y: np.ndarray, trees: int, depth: int) -> bytes:
    parameters = {"objective": "binary", "max_depth": depth, "num_leaves": 2**depth, "eta": 0.02}
    return (
        lgb.train(parameters | {"verbose": -1}, lgb.Dataset(X, y), trees).model_to_string().encode()
    )


def their_jobs(library: str, data: bytes, rows: np.ndarray) -> list[Callable[[], Any]]:
    """Loading, predicting and explaining, each in the library's quickest way."""
    few = rows[:EXPLAINED_ROWS]
    if library == "LightGBM":
        light = lgb.Booster(model_str=data.decode())
        return [
            lambda: lgb.Booster(model_str=data.decode()),
            lambda: light.predict(rows),
            lambda: light.predict(few, pred_contrib=True),
        ]
    booster = xgb.Booster(model_file=bytearray(data))
    return [
        lambda: xgb.Booster(model_file=bytearray(data)),
        lambda: booster.inplace_predict(rows),
        lambda: booster.predict(xgb.DMatrix(few), pred_contribs=True),
    ]


def our_jobs(data: bytes, rows: np.ndarray) -> list[Callable[[], Any]]:
    model = load_model(data)
    return [
        lambda: load_model(data),
        lambda: model.predict_proba(rows)[:, 1],
        lambda: model.contributions(rows[:EXPLAINED_ROWS]),
    ]


def measured() -> Iterator[list[object]]:
    files: dict[str, Callable[..., bytes]] = {
        "XGBoost JSON": partial(xgboost_file, "json"),
        "XGBoost UBJSON": partial(xgboost_file, "ubj"),
        "LightGBM": lightgbm_file,
    }
    for trees, depth, n_rows in SIZES:
        shape = {"n_features": COLUMNS, "n_informative": 12, "flip_y": 0.2, "random_state": 0}
        X, y = make_classification(TRAINING_ROWS + n_rows, **shape)
        rows = X[TRAINING_ROWS:]
        for library, make in files.items():
            data = make(X[:TRAINING_ROWS], y[:TRAINING_ROWS], trees, depth)
            title = f"{library}, {trees:,} trees of depth {depth}, {len(data) / 1e6:.2g} MB"
            tasks = "load", f"predict {n_rows:,} rows", f"contributions of {EXPLAINED_ROWS} rows"
            jobs = zip(tasks, our_jobs(data, rows), their_jobs(library, data, rows), strict=True)
            for task, ours, theirs in jobs:
                gap = "" if task == "load" else f"{np.abs(ours() - theirs()).max():.0e}"
                our_time, their_time = best_time(ours, 0.5), best_time(theirs, 0.5)
                yield [title, task, 1e3 * our_time, 1e3 * their_time, their_time / our_time, gap]


if __name__ == "__main__":
    header = ["model", "task", "gbt (ms)", "theirs (ms)", "times as fast", "largest difference"]
    print_table(header, measured())
