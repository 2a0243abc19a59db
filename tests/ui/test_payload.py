from dataclasses import replace

from numpy.testing import assert_allclose

from gbt.ui.player.payload import trees_part
from tests.experiments.test_inside import run_of


def test_weights_travel_as_shares_of_their_root():
    run = run_of("moons", subsample=0.6)
    ensemble = run.model.ensemble_
    counts = trees_part(ensemble, False)["rows"]
    ensemble.trees.nodes["n_rows"] <<= 40
    part = trees_part(replace(ensemble, cover_unit=1e-9), False)
    assert part["hasShares"]
    assert_allclose(part["rows"], counts / int(0.6 * len(run.train)), 1e-6)
