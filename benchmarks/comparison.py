"""The comparison's speed and quality: `python -m benchmarks.comparison [part ...]`.

Without arguments it runs every part but `grid`, whose GridSearchCV takes minutes for each seed.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from benchmarks.serving import headless_browser, serve
from benchmarks.timing import print_table
from benchmarks.workloads import REAL
from gbt import compare, read_table
from gbt.booster import warm_up
from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.preparing import prepare
from gbt.experiments.comparison.plan import capped_split
from gbt.models.registry import BASELINE, MODELS

TITLES = ("Gradient boosting", "Random forest", "SVM")
TREES = [20, 50, 100, 500, 1000]
Rows = Iterator[Sequence[object]]


def grid(seeds: int) -> Rows:
    yield "Noisy face, seed", "Quick, s", "GridSearchCV, s", "Ratio", *(f"{t} AUC" for t in TITLES)
    references = (
        (GradientBoostingClassifier(), {"n_estimators": TREES}),
        (RandomForestClassifier(), {"n_estimators": TREES, "max_features": [1, 2]}),
        (SVC(), {"C": [1e3, 1e4, 1e5], "gamma": [100, 10, 1, 0.1]}),
    )
    measured = []
    for seed in range(seeds):
        face, start = generate("face", 7000, seed=seed), time.perf_counter()
        found = compare(face, test_size=5 / 7, random_state=seed)
        quick = time.perf_counter() - start
        split, X, y = capped_split(face, found.request), face.features.to_numpy(), face.target
        folds = [
            np.searchsorted(split.train_rows, part)
            for fold in split.tuning_folds()
            for part in fold
        ]
        pairs, start = list(zip(folds[::2], folds[1::2], strict=True)), time.perf_counter()
        theirs = [
            GridSearchCV(model, values, scoring="roc_auc", cv=pairs, n_jobs=2)
            .fit(X[split.train_rows], y[split.train_rows])
            .score(X[split.test_rows], y[split.test_rows])
            for model, values in references
        ]
        ours = found.scores["roc_auc"][list(TITLES)]
        measured.append([quick, time.perf_counter() - start, *ours, *theirs])
        yield _grid_row(seed, measured[-1])
    yield _grid_row("mean", np.mean(measured, axis=0))


def _grid_row(name: object, measured: Any) -> Sequence[object]:
    quick, slow, *aucs = measured
    against = (f"{aucs[i]:.3f} against {aucs[i + 3]:.3f}" for i in range(3))
    return name, quick, slow, slow / quick, *against


def upload(seeds: int) -> Rows:
    yield "File", "From upload to verdict in the browser, s", "Target, s"
    churn = b"".join((REAL / "telco_churn.csv").read_bytes().splitlines(keepends=True)[:1001])
    files = (
        ("warm-up.csv", (REAL / "penguins.csv").read_bytes(), "none"),
        ("1,000 rows of telco_churn.csv", churn, 5),
        ("adult.data", (REAL / "adult.data").read_bytes(), 30),
    )
    with serve() as server, headless_browser() as browser:
        for name, content, target in files:
            page = browser.new_page()
            page.set_default_timeout(300_000)
            # As a visitor arrives: by the Playground.
            page.goto(server.url)
            page.wait_for_selector(".player[data-stage]")
            page.get_by_role("link", name="Your data").click()
            (field := page.locator("input[type=file]")).wait_for(state="attached")
            start = time.perf_counter()
            field.set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
            # These look every 30 ms, where a locator's wait slows to twice a second.
            page.wait_for_function("document.body.innerText.includes('Compare models')", polling=30)
            page.get_by_role("button", name="Compare models").first.click()
            page.wait_for_function("!!document.querySelector('.st-key-verdict')", polling=30)
            yield name, time.perf_counter() - start, target
            page.close()


def _real_files() -> Iterator[tuple[dict[str, Any], Dataset]]:
    for entry in json.loads((REAL / "manifest.json").read_text()):
        task: Any = "regression" if entry["task"] == "regression" else "classification"
        yield entry, prepare(read_table(REAL / entry["file"]), entry["target"], task=task).dataset


def real(seeds: int) -> Rows:
    yield "File", "Metric", "Reference", *TITLES, "Seconds"
    for entry, dataset in _real_files():
        start = time.perf_counter()
        scores = compare(dataset).scores[entry["metric"]][list(TITLES)]
        seconds = time.perf_counter() - start
        yield entry["file"], entry["metric"], entry["reference"], *scores, seconds


def _lightgbm(data: Dataset, seed: int, **parameters: Any) -> Any:
    parameters["min_child_samples"] = parameters.pop("min_samples_leaf")
    parameters["num_leaves"] = 2 ** parameters["max_depth"]
    parameters["reg_lambda"] = parameters.pop("l2_regularization", 0.0)
    kind = LGBMRegressor if data.is_regression else LGBMClassifier
    return kind(subsample_freq=1, random_state=seed, n_jobs=1, verbose=-1, **parameters)


def _lightgbm_prefixes(model: Any, X: Any, counts: Sequence[int]) -> Iterator[np.ndarray]:
    predict = getattr(model, "predict_proba", model.predict)
    return (predict(X, num_iteration=count) for count in counts)


def lightgbm(seeds: int) -> Rows:
    yield "File, same folds and candidates", "Metric", "Ours", "LightGBM", "Ours ahead by"
    ours = MODELS["boosting"]
    theirs = replace(ours, title="LightGBM", make=_lightgbm, prefixes=_lightgbm_prefixes)
    pair, means = {BASELINE: MODELS[BASELINE], "boosting": ours, "lightgbm": theirs}, []
    for entry, dataset in _real_files():
        # LightGBM refuses some characters in column names.
        features = dataset.features.set_axis(range(dataset.features.shape[1]), axis=1)
        dataset = replace(dataset, features=features.add_prefix("x"))
        splits = range(seeds * (4 if len(dataset) < 1000 else 1))  # Small tests are noisy.
        with patch.dict(MODELS, pair, clear=True):
            runs = [compare(dataset, random_state=s).scores[entry["metric"]] for s in splits]
        means.append(pd.concat(runs, axis=1).mean(axis=1)[[ours.title, theirs.title]])
        yield entry["file"], entry["metric"], *_both(*means[-1])
    yield "Mean", "", *_both(*np.mean(means, axis=0))


def _both(ours: float, theirs: float) -> tuple[str, str, str]:
    return f"{ours:.4f}", f"{theirs:.4f}", f"{ours - theirs:+.4f}"


def shuffled(seeds: int) -> Rows:
    yield "Shuffled labels", *(f"{title} AUC" for title in TITLES), "Verdict"
    for entry, dataset in _real_files():
        if entry["task"] == "binary" and len(dataset) < 10_000:
            labels = np.random.default_rng(0).permutation(dataset.target)
            found = compare(replace(dataset, target=labels))
            yield (
                entry["file"],
                *found.scores["roc_auc"][list(TITLES)],
                found.conclusion.finding,
            )


def large(seeds: int) -> Rows:
    yield "Table", "Seconds", *(f"{title}, s" for title in TITLES)
    for rows, columns in ((100_000, 18), (1_000_000, 18), (5000, 2000)):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, columns))
        y = (X[:, 0] * X[:, 1] + X[:, 2] + rng.logistic(size=rows) > 0).astype(int)
        dataset = Dataset("normal", pd.DataFrame(X).add_prefix("x"), y, ("0", "1"))
        start = time.perf_counter()
        seconds = compare(dataset).scores.filter(like="seconds").sum(axis=1)[list(TITLES)]
        yield f"{rows:,} × {columns:,}", time.perf_counter() - start, *seconds


PARTS = {part.__name__: part for part in (upload, real, lightgbm, shuffled, large, grid)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int, default=3, help="for the parts grid and lightgbm")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    warm_up()
    for name in arguments.parts or [name for name in PARTS if name != "grid"]:
        table = PARTS[name](arguments.seeds)
        print_table([str(cell) for cell in next(table)], table)
