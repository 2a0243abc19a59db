import numpy as np
import pytest

from gbt.data.curves import CURVES, generate_curve


def test_the_parabola_is_the_textbook_one():
    data = generate_curve("parabola")
    assert len(data) == 100
    assert data.features["x"][0] == pytest.approx(-0.125460, abs=1e-6)
    assert data.target[0] == pytest.approx(0.051573, abs=1e-6)


@pytest.mark.parametrize("name", CURVES)
def test_points_scatter_about_the_truth_by_the_stated_noise(name):
    data = generate_curve(name, 4000, noise=2, seed=1)
    errors = data.target - data.truth(data.features.to_numpy())
    assert errors.std() == pytest.approx(2 * CURVES[name].sigma, rel=0.05)
    assert abs(errors.mean()) < 0.02


def test_outliers_move_their_own_rows_and_no_others():
    clean, spoiled = generate_curve("sine", 200), generate_curve("sine", 200, outliers=0.05)
    shift = spoiled.target - clean.target
    assert spoiled.features.equals(clean.features)
    assert np.count_nonzero(shift) == np.count_nonzero(shift >= 0.8) == 10


@pytest.mark.parametrize("wrong", [{"name": "cubic"}, {"size": 0}, {"noise": -1}, {"outliers": 2}])
def test_bad_arguments_are_refused(wrong):
    with pytest.raises(ValueError, match=r"curve|must"):
        generate_curve(**{"name": "line"} | wrong)
