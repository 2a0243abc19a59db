"""The comparison's speed and quality: `python -m benchmarks.comparison [part ...]`.

Without arguments it runs `accuracy`. `quick` and `small` need git; `grid` takes minutes a seed.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from scipy.stats import gmean
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from benchmarks.serving import headless_browser, serve
from benchmarks.timing import print_table
from benchmarks.workloads import REAL, ROOT
from gbt import TableNote, compare, read_table, tune
from gbt.booster import warm_up
from gbt.data.dataset import Dataset
from gbt.data.generators import generate
from gbt.data.preparing import prepare
from gbt.data.schema import Task
from gbt.data.split import Split
from gbt.experiments.comparison.plan import capped_split
from gbt.models.libraries import INSTALLED
from gbt.models.registry import BASELINE, MODELS, output

TITLES = ("Gradient boosting", "Random forest", "SVM")
TREES = [20, 50, 100, 500, 1000]
#: The commit that `quick` and `small` are measured against.
EARLIER = "9f498cc"
#: Lower losses count as this. Both have solved such a table, and a ratio would flatter one.
SOLVED = 0.01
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
    yield "File", "From upload to verdict in the browser, s"
    churn = b"".join((REAL / "telco_churn.csv").read_bytes().splitlines(keepends=True)[:1001])
    files = (
        ("warm-up.csv", (REAL / "penguins.csv").read_bytes()),
        ("1,000 rows of telco_churn.csv", churn),
        ("adult.data", (REAL / "adult.data").read_bytes()),
    )
    with serve() as server, headless_browser() as browser:
        for name, content in files:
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
            yield name, time.perf_counter() - start
            page.close()


def _real_files(folder: Path = REAL) -> Iterator[tuple[dict[str, Any], Dataset]]:
    for entry in json.loads((folder / "manifest.json").read_text()):
        table = read_table(folder / entry["file"])
        target = table.columns[-1] if entry["target"] == "the last column" else entry["target"]
        task = entry.get("task") and "classification"
        entry |= {"kind": "regression" if entry.get("task") == "regression" else task}
        yield entry, prepare(table, target, task=entry["kind"]).dataset


def real(seeds: int) -> Rows:
    yield "File", "Metric", "Reference", *TITLES, "Seconds"
    for entry, dataset in _real_files():
        start = time.perf_counter()
        scores = compare(dataset).scores[entry["metric"]][list(TITLES)]
        seconds = time.perf_counter() - start
        yield entry["file"], entry["metric"], entry["reference"], *scores, seconds


def _catboost(train: Dataset, seed: int) -> Callable[[pd.DataFrame], np.ndarray]:
    categories = list(train.features.select_dtypes("category"))

    def coded(X: pd.DataFrame) -> pd.DataFrame:  # It allows no gap in a category.
        return X.assign(**{name: X[name].cat.codes for name in categories})

    kind = CatBoostRegressor if train.is_regression else CatBoostClassifier
    model = kind(cat_features=categories, verbose=False, allow_writing_files=False)
    model.fit(coded(train.features), train.target)
    return lambda X: (model.predict if train.is_regression else model.predict_proba)(coded(X))


def _tuned(train: Dataset, seed: int) -> Callable[[pd.DataFrame], np.ndarray]:
    task: Task = "regression" if train.is_regression else "classification"
    groups = train.groups and train.groups.numbers
    model = tune(train.features, train.target, task=task, groups=groups, random_state=seed)
    return partial(output, model)


def _loss_and_seconds(fit: Callable[..., Any], split: Split) -> tuple[float, float]:
    train, test, start = split.train, split.test, time.perf_counter()
    predict = fit(train, split.seed)
    seconds, predicted = time.perf_counter() - start, predict(test.features)
    if train.is_regression:
        return root_mean_squared_error(test.target, predicted), seconds
    return log_loss(test.target, predicted, labels=np.unique(train.target)), seconds


def accuracy(seeds: int, folder: Path = REAL) -> Rows:
    yield "File", "gbt.tune, log-loss or RMSE", "CatBoost", "Ratio", "gbt.tune, s", "CatBoost, s"
    ratios, times = [], []
    for entry, dataset in _real_files(folder):
        splits = [Split.of(dataset, 0.3, seed) for seed in range(seeds)]
        (ours, theirs), seconds = np.mean(
            [[_loss_and_seconds(fit, split) for fit in (_tuned, _catboost)] for split in splits], 0
        ).T
        ratios.append(max(ours, SOLVED) / max(theirs, SOLVED))
        times.append(seconds)
        yield entry["file"], f"{ours:,.4f}", f"{theirs:,.4f}", f"{ratios[-1]:.3f}", *seconds
    yield "Geometric mean, and sums", "", "", f"{gmean(ratios):.3f}", *np.sum(times, axis=0)


def unseen(seeds: int) -> Rows:
    """Tables that played no part in choosing the recipes."""
    return accuracy(seeds, REAL.with_name("more"))


def _jobs(seeds: int, folder: Path = REAL) -> Iterator[dict[str, Any]]:
    for (entry, dataset), seed in product(_real_files(folder), range(seeds)):
        split, path = Split.of(dataset, 0.3, seed), str(folder / entry["file"])
        rows = {"train": split.train_rows.tolist(), "test": split.test_rows.tolist()}
        yield entry | rows | {"path": path, "task": entry["kind"], "seed": seed}


def _run_in(checkout: Path, jobs: list[dict[str, Any]], clock: str) -> pd.DataFrame:
    command = [sys.executable, "-P", str(ROOT / "benchmarks" / "upload_to_verdict.py")]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    lines = subprocess.check_output(command, input=json.dumps(jobs), env=environment, text=True)
    rows = [
        {"seconds": found[clock]} | found["scores"][job["metric"]]
        for job, found in zip(jobs, map(json.loads, lines.splitlines()), strict=True)
    ]
    by_file = pd.DataFrame(rows).groupby([np.array([job["file"] for job in jobs])], sort=False)
    return by_file.mean()[["seconds", *TITLES]]


def quick(seeds: int) -> Rows:
    yield "File", "Upload to verdict, s", f"At {EARLIER}, s", "Ratio", *TITLES
    yield from _beside_earlier(list(_jobs(seeds)), "seconds")


def small(seeds: int) -> Rows:
    """What a class uploads: samples of the tables that have about 1,000 rows or more."""
    yield "Up to 1,000 rows of", "Processor, s", f"At {EARLIER}, s", "Ratio", *TITLES
    with tempfile.TemporaryDirectory() as name:
        folder, entries = Path(name), []
        for entry, dataset in _real_files():
            if len(dataset) > 800:
                table, file = read_table(REAL / entry["file"]), f"{Path(entry['file']).stem}.csv"
                table = table.sample(min(len(table), 1000), random_state=0)
                table.to_csv(folder / file, index=False)
                entries.append(entry | {"file": file, "target": dataset.target_name})
        (folder / "manifest.json").write_text(json.dumps(entries))
        yield from _beside_earlier(list(_jobs(seeds, folder)), "cpu")


def _beside_earlier(jobs: list[dict[str, Any]], clock: str) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", EARLIER, "gbt"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder)
        now, before = _run_in(ROOT, jobs, clock), _run_in(Path(folder), jobs, clock)
    for each in (now, before):
        each.loc["Sums, and mean scores"] = [each.seconds.sum(), *each[list(TITLES)].mean()]
    for name, (seconds, *scores) in now.iterrows():
        then, *earlier = before.loc[name]
        changes = (f"{a:.4f} ({a - b:+.4f})" for a, b in zip(scores, earlier, strict=True))
        yield name, seconds, then, then / seconds, *changes


def libraries(seeds: int) -> Rows:
    titles = [library.title for library in INSTALLED]
    yield "File, same folds and search", "Metric", "Ours", *titles
    names, means = [library.module for library in INSTALLED], []
    for entry, dataset in _real_files():
        with patch.dict(MODELS, {n: MODELS[n] for n in (BASELINE, "boosting", *names)}, clear=True):
            runs = [compare(dataset, extra_models=names, random_state=s) for s in range(seeds)]
        scores = pd.concat([run.scores[entry["metric"]] for run in runs], axis=1).mean(axis=1)
        means.append(scores[[TITLES[0], *titles]])
        yield entry["file"], entry["metric"], *(f"{score:.4f}" for score in means[-1])
    yield "Mean", "", *(f"{score:.4f}" for score in np.mean(means, axis=0))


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
    for rows, columns in ((100_000, 18), (1_000_000, 18), (5000, 1000), (5000, 2000)):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, columns))
        y = (X[:, 0] * X[:, 1] + X[:, 2] + rng.logistic(size=rows) > 0).astype(int)
        dataset = Dataset("normal", pd.DataFrame(X).add_prefix("x"), y, ("0", "1"))
        start = time.perf_counter()
        seconds = compare(dataset).scores.filter(like="seconds").sum(axis=1)[list(TITLES)]
        yield f"{rows:,} × {columns:,}", time.perf_counter() - start, *seconds


PARTS: dict[str, Callable[[int], Rows]] = {
    part.__name__: part
    for part in (accuracy, unseen, quick, small, upload, real, libraries, shuffled, large, grid)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int, default=1, help="how many splits to average")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    warnings.simplefilter("ignore", TableNote)
    warm_up()
    for name in arguments.parts or ["accuracy"]:
        table = PARTS[name](arguments.seeds)
        print_table([str(cell) for cell in next(table)], table)
