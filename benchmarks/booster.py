"""The booster beside the other libraries, through their public `fit` and `predict_proba`.

python -m benchmarks.booster [plane] [wide] [broad] [tables] [exact] [predict] [busy] [million]
                             [memory] [compile]

To time the kernels as compiled without AVX-512, set NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES="".
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss, mean_squared_error
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_time, print_table
from benchmarks.workloads import (
    RIVALS,
    Sample,
    Workload,
    broad,
    catboost,
    lightgbm,
    ours,
    plane,
    real,
    wide,
    xgboost,
)
from gbt import BoostingClassifier
from gbt.booster import warm_up

THREAD_COUNTS = sorted({1, os.cpu_count() or 1})
Row = list[object]
Library = Callable[..., Any]


def _ready(library: Library, work: Workload, sample: Sample, threads: int) -> tuple[Any, Any]:
    """A call that fits the library's model, and the test X in the form that it takes."""
    X, y, X_test, _ = sample
    extra = {}
    if library is catboost and isinstance(X, pd.DataFrame):
        names = list(X.select_dtypes("category"))
        X, X_test = (t.assign(**{name: t[name].cat.codes for name in names}) for t in (X, X_test))
        extra = {"cat_features": names}
    return partial(library(work, threads).fit, X, y, **extra), X_test


def _fit_milliseconds(work: Workload, sample: Sample) -> dict[Library, float]:
    """Each library's best time. They take turns, as a shared machine's speed drifts."""
    entrants = [(ours, THREAD_COUNTS[-1]), *product(RIVALS.values(), THREAD_COUNTS)]
    best: dict[Library, float] = {}
    rounds, seconds = (4, 0.4) if len(sample[1]) < 100_000 else (1, 2.0)
    for _ in range(rounds):
        for library, threads in entrants:
            with threadpool_limits(threads):
                time = 1000 * best_time(_ready(library, work, sample, threads)[0], seconds)
            best[library] = min(time, best.get(library, time))
    return best


def _test_loss(library: Library, work: Workload, sample: Sample) -> float:
    fit, X_test = _ready(library, work, sample, THREAD_COUNTS[-1])
    model, y_test = fit(), sample[3]
    if work.regression:
        return mean_squared_error(y_test, model.predict(X_test))
    is_known = np.isin(y_test, model.classes_)  # A rare class may be missing from training.
    return log_loss(y_test[is_known], model.predict_proba(X_test)[is_known], labels=model.classes_)


def fit_table(workloads: list[Workload]) -> None:
    def row(work: Workload) -> Row:
        samples = [work.load(number) for number in range(work.n_samples)]
        times = _fit_milliseconds(work, samples[0])
        time = times.pop(ours)
        fastest = min(times, key=times.__getitem__)
        losses = {
            library: np.mean([_test_loss(library, work, sample) for sample in samples])
            for library in {ours, lightgbm, fastest}
        }
        gaps = (f"{losses[ours] / losses[other] - 1:+.1%}" for other in (lightgbm, fastest))
        return [work.title, time, *times.values(), f"**{times[fastest] / time:.1f}x**", *gaps]

    header = ["fit (ms)", "gbt", *RIVALS, "ratio", "loss against LightGBM", "against the fastest"]
    print_table(header, map(row, workloads))


def exact_rows() -> Iterator[Row]:
    for work in [
        plane("circle", 7000, 1000, 2),
        plane("circle", 7000, 100, 8),
        plane("blobs", 500, 100, 8),
        wide(10_000, 8),
    ]:
        X, y, *_ = work.load(0)
        settings: dict[str, Any] = {"n_estimators": work.trees, "max_depth": work.depth}
        models = (
            BoostingClassifier(algorithm="exact", **settings),
            GradientBoostingClassifier(**settings),
        )
        time, other = (1000 * best_time(partial(model.fit, X, y)) for model in models)
        yield [work.title, time, other, f"**{other / time:.1f}x**"]


def predict_rows() -> Iterator[Row]:
    for work in [
        plane("circle", 7000, 1000, 2),
        wide(80_000, 3),
        wide(80_000, 6),
        real("adult.data", 14),
    ]:
        X, y, *_ = work.load(0)
        model, rival = ours(work, None).fit(X, y), xgboost(work, THREAD_COUNTS[-1]).fit(X, y)
        for rows in (X, X[:1]):
            time = 1000 * best_time(partial(model.predict_proba, rows))
            other = 1000 * min(
                best_time(partial(rival.set_params(n_jobs=n).predict_proba, rows))
                for n in THREAD_COUNTS
            )
            yield [
                f"`predict_proba` of {len(rows):,}: {work.title}",
                time,
                "XGBoost",
                other,
                f"**{other / time:.1f}x**",
            ]
        time = 1000 * best_time(partial(model.staged_loss, X, y))
        other = 1000 * best_time(
            partial(_staged_loss, RIVALS["scikit-learn"](work, 1).fit(X, y), X, y)
        )
        yield [
            f"staged loss: {work.title}",
            time,
            "scikit-learn",
            other,
            f"**{other / time:.1f}x**",
        ]


def _staged_loss(model: Any, X: Any, y: np.ndarray) -> list[float]:
    # In numpy, since calling `log_loss` at every stage would be slower still.
    sign = 1 - 2 * y
    return [np.log1p(np.exp(sign * scores)).mean() for scores in model.staged_decision_function(X)]


@contextmanager
def _busy_cores(count: int) -> Iterator[None]:
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def _seconds_in_turns(work: Workload) -> list[float]:
    """The mean, since the best would hide the stalls: on one thread, and then by default."""
    X, y, *_ = work.load(0)
    fits = [partial(ours(work, n_jobs).fit, X, y) for n_jobs in (1, None)]
    turns: list[list[float]] = []
    while np.sum(turns) < 4:
        turns.append([timeit.timeit(fit, number=1) for fit in fits])
    return list(np.mean(turns, axis=0))


def busy_rows() -> Iterator[Row]:
    for work in [
        plane("circle", 7000, 1000, 2),
        plane("moons", 10_000, 200, 6),
        broad(500, 50),
        wide(5000, 4),
        wide(80_000, 6),
    ]:
        cells: Row = [work.title]
        for count in (0, THREAD_COUNTS[-1]):
            with _busy_cores(count):
                alone, by_default = _seconds_in_turns(work)
            cells += [1000 * alone, 1000 * by_default, f"**{by_default / alone:.2f}x**"]
        yield cells


def million_rows() -> Iterator[Row]:
    """One fit each on all cores, with few enough trees to be quick."""
    work = replace(wide(10**6, 6), trees=50)
    X, y, *_ = work.load(0)
    own, *others = (
        timeit.timeit(partial(library(work, THREAD_COUNTS[-1]).fit, X, y), number=1)
        for library in (ours, *RIVALS.values())
    )
    yield [work.title, own, *others, f"**{min(others) / own:.1f}x**"]


def _peak_megabytes(library: Library, rows: int) -> float:
    """How far a fit raises a new process's memory above what the data and imports need."""
    work = wide(rows, 6)
    X, y, *_ = work.load(0)
    model = library(work, THREAD_COUNTS[-1]).fit(X[:1000], y[:1000])
    Path("/proc/self/clear_refs").write_text("5")  # Linux: forget the peak so far.
    before = _peak_so_far()
    model.fit(X, y)
    return _peak_so_far() - before


def _peak_so_far() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def memory_rows() -> Iterator[Row]:
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for rows in (80_000, 1_000_000):
            yield [wide(rows, 6).title, *pool.map(_peak_megabytes, (ours, lightgbm), (rows, rows))]


def compile_rows() -> Iterator[Row]:
    script = """
from timeit import timeit
from gbt.booster import warm_up, warm_up_fitting
print(timeit(warm_up_fitting, number=1), timeit(warm_up, number=1))
"""
    with tempfile.TemporaryDirectory() as cache:
        for title in ("compiling, once", "loading from the cache"):
            env = {**os.environ, "NUMBA_CACHE_DIR": cache}
            seconds = subprocess.check_output([sys.executable, "-c", script], env=env).split()
            yield [title, *map(float, seconds)]


PARTS: dict[str, Callable[[], None]] = {
    "plane": lambda: fit_table(
        [
            plane("circle", 500, 200, 2),
            plane("rings", 500, 200, 6),
            plane("face", 2000, 300, 4),
            plane("spiral", 4000, 200, 6),
            plane("circle", 7000, 1000, 2),
            plane("xor", 10_000, 100, 3),
            plane("moons", 10_000, 200, 6),
        ]
    ),
    "wide": lambda: fit_table([wide(rows, depth) for rows in (80_000, 10**6) for depth in (3, 6)]),
    "broad": lambda: fit_table(
        [
            broad(500, 50),
            broad(10_000, 200),
            broad(1000, 1000),
            broad(50_000, 100, 0.15, are_flags=True),
            broad(50_000, 100, 0.05),
        ]
    ),
    "tables": lambda: fit_table(
        [
            wide(80_000, 4, classes=5),
            wide(80_000, 4, classes=0),
            real("adult.data", 14),
            real("telco_churn.csv", "Churn"),
            real("titanic_train.csv", "Survived"),
            real("winequality-white.csv", "quality"),
            real("california_housing.csv", "median_house_value", regression=True),
        ]
    ),
    "exact": lambda: print_table(["exact fit (ms)", "gbt", "scikit-learn", "ratio"], exact_rows()),
    "predict": lambda: print_table(["ms", "gbt", "beside", "its time", "ratio"], predict_rows()),
    "busy": lambda: print_table(
        [
            "mean fit (ms)",
            "idle: n_jobs=1",
            "default",
            "ratio",
            "busy: n_jobs=1",
            "default",
            "ratio",
        ],
        busy_rows(),
    ),
    "million": lambda: print_table(["fit (s)", "gbt", *RIVALS, "ratio"], million_rows()),
    "memory": lambda: print_table(["added peak memory (MB)", "gbt", "LightGBM"], memory_rows()),
    "compile": lambda: print_table(["kernels (s)", "for a fit", "the rest"], compile_rows()),
}

if __name__ == "__main__":
    warm_up()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
