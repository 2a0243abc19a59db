"""SHAP values beside the other libraries', each on its own model of the same size.

python -m benchmarks.contributions [--full]

Without --full, a library that would take over two seconds is timed on fewer rows, and its time
for all is worked out from its fixed cost and its cost per row. Such times are marked with ~.
"""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import best_time, print_table
from benchmarks.workloads import catboost, lightgbm, ours, wide, xgboost
from gbt.booster import warm_up

THREADS = os.cpu_count() or 1
TRAINING_ROWS, FEW_ROWS, MANY_ROWS = 20_000, 1000, 100_000
LONGEST_SECONDS = 2.0
Explainer = Callable[[np.ndarray], Any]


@cache
def fitted(library: Callable[..., Any], depth: int) -> Any:
    work = wide(TRAINING_ROWS, depth)
    return library(work, THREADS).fit(*work.load(0)[:2])


def explainers(depth: int) -> dict[str, Explainer]:
    return {
        "gbt": fitted(ours, depth).contributions,
        "LightGBM": partial(fitted(lightgbm, depth).booster_.predict, pred_contrib=True),
    }


def other_explainers(depth: int) -> dict[str, Explainer]:
    """shap and Woodelf explain LightGBM's model."""
    from catboost import Pool
    from shap import TreeExplainer
    from woodelf import WoodelfExplainer
    from xgboost import DMatrix

    theirs, symmetric = fitted(xgboost, depth).get_booster(), fitted(catboost, depth)
    model = fitted(lightgbm, depth).booster_
    # For LightGBM's models shap would call LightGBM, unless it forgets where the trees came from.
    shap = TreeExplainer(model)
    shap.model.model_type = "internal"
    woodelf = WoodelfExplainer(model)
    return {
        "XGBoost": lambda X: theirs.predict(DMatrix(X), pred_contribs=True),
        "CatBoost": lambda X: symmetric.get_feature_importance(Pool(X), type="ShapValues"),
        "shap": partial(shap.shap_values, check_additivity=False),
        "Woodelf": lambda X: woodelf.shap_values(
            pd.DataFrame(X, columns=model.feature_name()), verbose=False
        ),
    }


def seconds(explain: Explainer, X: np.ndarray) -> float:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return best_time(partial(explain, X), 0.1)


def seconds_for_many(explain: Explainer, X: np.ndarray, for_few: float) -> tuple[float, bool]:
    """The time for all rows, and whether it was worked out from fewer."""
    if "--full" in sys.argv:
        return seconds(explain, X), False
    rows, taken = FEW_ROWS, for_few
    while rows < len(X) and (rows == FEW_ROWS or taken - for_few < LONGEST_SECONDS / 5):
        rows = min(len(X), 3 * rows if rows == FEW_ROWS else 4 * rows)
        taken = seconds(explain, X[:rows])
    return for_few + (taken - for_few) * (len(X) - FEW_ROWS) / (rows - FEW_ROWS), rows < len(X)


def usual_rows(X: np.ndarray) -> Iterator[list[object]]:
    for depth in (3, 4, 5, 6) if "--full" in sys.argv else (3, 6):
        entrants = explainers(depth) | other_explainers(depth)
        few = {name: (seconds(call, X[:FEW_ROWS]), False) for name, call in entrants.items()}
        many = {"gbt": (seconds(entrants.pop("gbt"), X), False)}
        many |= {name: seconds_for_many(call, X, few[name][0]) for name, call in entrants.items()}
        for rows, results in ((FEW_ROWS, few), (MANY_ROWS, many)):
            own, *others = (taken for taken, _ in results.values())
            cells = (f"{'~' * guess}{1000 * taken:,.1f}" for taken, guess in results.values())
            ratios = (f"**{min(group) / own:.1f}x**" for group in (others[:2], others[2:]))
            yield [depth, f"{rows:,}", *cells, *ratios]


def unusual_rows(X: np.ndarray) -> Iterator[list[object]]:
    for depth, rows in [(3, 1), (6, 1), (12, 1), (12, 300)]:
        own, other = (1000 * seconds(call, X[:rows]) for call in explainers(depth).values())
        yield [depth, rows, own, other, f"**{other / own:.1f}x**"]


if __name__ == "__main__":
    warm_up()
    X = wide(MANY_ROWS, 0).load(1)[0]
    names = ["gbt", "LightGBM", "XGBoost", "CatBoost", "shap", "Woodelf"]
    ratios = ["against LightGBM and XGBoost", "against the rest"]
    print_table(["100 trees (ms): depth", "rows", *names, *ratios], usual_rows(X))
    print_table(["100 trees (ms): depth", "rows", *names[:2], "ratio"], unusual_rows(X))
