"""A Python script that repeats a comparison. Users' text enters it only through `repr`."""

from typing import Any

from gbt.data.dataset import Dataset
from gbt.data.generators import GENERATORS
from gbt.data.recipe import Recipe
from gbt.experiments.comparison.plan import Request
from gbt.experiments.settings import Settings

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


def script_for_file(recipe: Recipe, request: Request) -> str:
    needs = "" if recipe.bundled else "\nRun it in the folder of your file."
    return _script(recipe.reading_code(), recipe.preparing.keywords(), request, needs)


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


def _script(loading: str, keywords: dict[str, Any], request: Request, needs: str = "") -> str:
    keywords = keywords | {
        "extra_models": request.extra_models,
        "full_grid": request.full_grid,
        "test_size": request.test_size,
        "random_state": request.seed,
    }
    arguments = "".join(f"    {name}={value!r},\n" for name, value in keywords.items())
    return SCRIPT.format(
        needs=f"It needs gbt installed: after `make run`, use .venv/bin/python.{needs}",
        loading=loading,
        arguments=arguments,
    )
