"""The lessons' formulas, computed in plain numpy, against what the booster stored."""

import numpy as np
import pytest

from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.lessons import Stage
from gbt.experiments.playground.run import fit_run
from gbt.experiments.playground.scatter import split_scatter
from gbt.experiments.settings import Settings

MOONS, SETTINGS = (
    split_scatter(Split.of(generate("moons", 500), 0.3, 0)),
    Settings(rate=0.3, trees=30),
)


@pytest.fixture(scope="module", params=[1, 3, 30])
def stage(request):
    return Stage.of(fit_run(MOONS, SETTINGS), request.param)


def test_the_residual_is_the_negative_gradient(stage):
    slopes = [stage.slope(row) for row in range(20)]
    np.testing.assert_allclose(slopes, -stage.residual[:20], atol=1e-8)


def test_a_leaf_takes_newtons_step_which_lowers_its_loss(stage):
    for leaf in np.unique(stage.leaf):
        rows, step = stage.leaf == leaf, stage.tree.nodes["value"][leaf]
        assert step == pytest.approx(stage.residual[rows].sum() / stage.hessian[rows].sum(), 1e-4)
        before, after = stage.leaf_loss(leaf, np.array([0, SETTINGS.rate * step]))
        assert after < before


def test_the_root_splits_at_the_bin_edge_of_most_gain(stage):
    best = max(stage.gains(feature, stage.bin_edges(feature, 255)).max() for feature in (0, 1))
    assert stage.tree.nodes["gain"][0] == pytest.approx(best, rel=1e-4)
