"""The SUSY experiment's random search, beside RandomizedSearchCV over HistGradientBoosting.

python -m benchmarks.search [--table path/to/susy.csv] [--draws 40]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import RandomizedSearchCV

from benchmarks.timing import print_table
from benchmarks.workloads import REAL
from gbt import read_table
from gbt.booster import warm_up
from gbt.data.dataset import Dataset
from gbt.data.preparing import prepare
from gbt.data.split import Split
from gbt.experiments.progress import last_result
from gbt.experiments.studies.search import MOST_TREES, SUSY_SETTINGS, draw_candidates, random_search
from gbt.models.fitted import THREADS

SUSY = REAL.parent / "susy" / "susy_lowlevel_11k.csv"
#: Seconds, the best cross-validated AUC, and the winner's AUC on the test part.
Result = tuple[float, float, float]


def ours(dataset: Dataset, draws: int) -> Result:
    start = time.perf_counter()
    split = Split.of(dataset, SUSY_SETTINGS.test, SUSY_SETTINGS.seed)
    searched = last_result(random_search(split, replace(SUSY_SETTINGS, trees=MOST_TREES), draws))
    assert searched.test_scores
    best = max(trial.score for trial in searched.trials)
    return time.perf_counter() - start, best, searched.test_scores["AUC"]


def scikit_learn(dataset: Dataset, draws: int) -> Result:
    """The same candidates, folds and leaf limits."""
    split = Split.of(dataset, SUSY_SETTINGS.test, SUSY_SETTINGS.seed)
    # As positions among the training rows.
    folds = [tuple(map(split.train_rows.searchsorted, fold)) for fold in split.tuning_folds()]
    candidates = [
        {name.replace("n_estimators", "max_iter"): [value] for name, value in candidate.items()}
        for candidate in draw_candidates(draws, SUSY_SETTINGS.seed)
    ]
    booster = HistGradientBoostingClassifier(
        max_leaf_nodes=SUSY_SETTINGS.leaves,
        min_samples_leaf=SUSY_SETTINGS.min_leaf,
        early_stopping=False,
    )
    search = RandomizedSearchCV(
        booster,
        candidates,
        n_iter=len(candidates),
        scoring="roc_auc",
        cv=folds,
        n_jobs=THREADS,
    )
    start = time.perf_counter()
    search.fit(split.train.features, split.train.target)
    test_auc = search.score(split.test.features, split.test.target)
    return time.perf_counter() - start, search.best_score_, test_auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=SUSY, help="its first column is the label")
    parser.add_argument("--draws", type=int, default=40)
    arguments = parser.parse_args()
    dataset = prepare(read_table(arguments.table), target=0).dataset
    warm_up()
    results = {"gbt": ours(dataset, arguments.draws)}
    results["RandomizedSearchCV"] = scikit_learn(dataset, arguments.draws)
    print_table(
        (f"{arguments.draws} draws × 5 folds", "seconds", "× gbt's time", "best AUC", "test AUC"),
        (
            (name, seconds, seconds / results["gbt"][0], f"{best:.4f}", f"{test:.4f}")
            for name, (seconds, best, test) in results.items()
        ),
    )


if __name__ == "__main__":
    main()
