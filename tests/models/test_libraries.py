import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbt import DataError, compare
from gbt.data.generators import generate
from gbt.experiments.comparison.plan import Request
from gbt.models import recipes
from gbt.models.fitted import Encoded
from gbt.models.libraries import INSTALLED
from gbt.models.registry import MODELS

each_library = pytest.mark.parametrize("library", INSTALLED, ids=lambda library: library.module)


@pytest.mark.slow
def test_no_library_is_imported_or_compared_unless_asked():
    code = "import gbt, sys; print({'xgboost', 'lightgbm', 'catboost'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert Request().models == ["baseline", "boosting", "forest", "svm", "linear"]


@each_library
@pytest.mark.parametrize("has_classes", [False, True])
@pytest.mark.slow
def test_a_library_learns_from_gaps_categories_and_odd_names(
    library, has_classes, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recipes, "TREE_COUNTS", (10, 30))
    rng = np.random.default_rng(0)
    size, kind = rng.random(300), rng.choice(["flat", "house", None], 300)
    score = size + (kind == "house")
    y = np.array(list("abc"))[np.digitize(score, [0.5, 1])] if has_classes else 1e9 + score
    table = pd.DataFrame({'size [m²], "net"': size * 1e-9, "kind": kind, "y": y})
    scores = compare(table, "y", extra_models=[library.module]).scores.loc[library.title]
    assert scores["accuracy" if has_classes else "r2"] > 0.95
    assert not list(tmp_path.iterdir())


@each_library
def test_a_broken_library_is_named(library):
    broken = replace(library, module="not_installed")
    model = replace(MODELS[library.module], make=broken.make)
    with pytest.raises(DataError, match=f"{library.title} failed; compare without it"):
        Encoded.of(model, generate("xor", 50)).fit({"n_estimators": 2}, 0)
