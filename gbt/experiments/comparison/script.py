"""A Python script that repeats a comparison. Users' text enters it only through `repr`."""

from typing import Any

from gbt.data.dataset import Dataset
from gbt.data.generators import GENERATORS
from gbt.data.schema import Schema
from gbt.experiments.comparison.decision import Goal, Threshold, keywords_of
from gbt.experiments.comparison.plan import Request
from gbt.experiments.settings import PARAMETERS, Settings

SCRIPT = '''\
"""Repeats a comparison from gbt's Compare page.

{needs}
"""

from gbt import compare
{loading}

result = compare(
    table,
{arguments})
print(result.scores.to_string())
print(result.verdict)
print(*result.notes, sep="\\n")
'''


def script_for_file(
    name: str, is_bundled: bool, said: Schema, found: Schema, request: Request
) -> str:
    """It reads the file as the user `said`, and spells out every role that was `found`."""
    module, function = (
        ("gbt.data.catalogue", "bundled_table") if is_bundled else ("gbt", "read_table")
    )
    reading = said.reading.keywords() | ({"types": said.cell_types} if said.cell_types else {})
    options = "".join(f", {option}={value!r}" for option, value in reading.items())
    loading = f"from {module} import {function}\n\ntable = {function}({name!r}{options})"
    keywords: dict[str, Any] = {"target": found.target, "task": found.task}
    keywords |= {"positive_class": found.positive_class, "columns": found.used}
    by = found.split_by
    keywords |= {"types": {by: found[by].role}} if by else {"split_by": False}
    needs = "" if is_bundled else "\nRun it in the folder of your file."
    return _script(loading, keywords, request, needs)


def script_for_generator(settings: Settings, request: Request) -> str:
    name = settings.data if settings.data in GENERATORS else Settings.data
    call = (
        f"generate({name!r}, size={settings.points}, noise={settings.noise}, "
        f"rotation={settings.rotation}, seed={settings.seed})"
    )
    return _script(f"from gbt.data.generators import generate\n\ntable = {call}", {}, request)


def script_for_points(dataset: Dataset, request: Request) -> str:
    """For a drawing, which has no file: the script holds the points themselves."""
    loading = (
        "from gbt.data.dataset import Dataset\n\nimport numpy as np\nimport pandas as pd\n\n"
        f"features = pd.DataFrame({dataset.features.to_dict('list')!r})\n"
        f"target = np.array({dataset.target.tolist()!r})\n"
        f"table = Dataset({dataset.name!r}, features, target, {dataset.classes!r})"
    )
    return _script(loading, {}, request)


def follow_up(goal: Goal, has_outer_folds: bool) -> str:
    """Lines to add to any of these scripts, for what was asked once the scores were in."""
    lines, threshold = [], ""
    if goal != Threshold():
        keywords = ", ".join(f"{name}={value!r}" for name, value in keywords_of(goal).items())
        lines += [f"decision = result.decide({keywords})", "print(decision.to_string())"]
        threshold = "threshold=decision.threshold[result.outcome().title]"
    lines.append(f"print(result.weak_spots({threshold}).to_string())")
    if has_outer_folds:
        lines.append("print(result.over_outer_folds())")
    return "".join(f"{line}\n" for line in lines)


def _script(loading: str, keywords: dict[str, Any], request: Request, needs: str = "") -> str:
    keywords = keywords | {
        "extra_models": request.extra_models,
        "full_grid": request.full_grid,
        "test_size": request.test_size,
        "random_state": request.seed,
    }
    if request.plain_trees:
        keywords["plain_trees"] = True
    if own := request.own:
        keywords["own_booster"] = {name: getattr(own, field) for field, name in PARAMETERS.items()}
    arguments = "".join(f"    {name}={value!r},\n" for name, value in keywords.items())
    return SCRIPT.format(
        needs=f"It needs gbt installed: after `make run`, use .venv/bin/python.{needs}",
        loading=loading,
        arguments=arguments,
    )
