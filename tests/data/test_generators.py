import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from gbt.data.generators import GENERATORS, generate


@pytest.mark.parametrize(
    ("name", "positives", "floor", "auc"),
    [("circle", 0.246, 0.404, 0.844), ("face", 0.152, 0.244, 0.919), ("clean-face", 0.126, 0, 1)],
)
def test_the_reference_problems_have_their_known_figures(name, positives, floor, auc):
    data = generate(name, 200_000)
    truth = data.truth(data.features.to_numpy())[:, 1]
    assert data.target.mean() == pytest.approx(positives, abs=0.003)
    assert log_loss(data.target, truth) == pytest.approx(floor, abs=0.004)
    assert roc_auc_score(data.target, truth) == pytest.approx(auc, abs=0.003)


def test_the_faces_probability_is_that_of_three_noisy_tests():
    rng = np.random.default_rng(0)
    points = np.array([[0.3, 0.66], [0.5, 0.17], [0.2, 0.45], [0.5, 0.75], [0.18, 0.52]])
    x1, x2 = points.T
    left, right, lips = rng.normal(0, 0.015, (3, 50_000, 1))
    labels = (
        ((x1 - 0.3) ** 2 + (x2 - 0.75) ** 2 + left < 0.01)
        | ((x1 - 0.7) ** 2 + (x2 - 0.75) ** 2 + right < 0.01)
        | ((abs(x2 - 0.1 - 4 * (x1 - 0.5) ** 2) + 5 * lips < 0.05) & (x2 < 0.5))
    )
    assert_allclose(generate("face").truth(points)[:, 1], labels.mean(axis=0), atol=0.01)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_truth_is_at_least_as_good_as_nearest_neighbours(name):
    train, test = (generate(name, 4000, rotation=30, seed=seed) for seed in (0, 1))
    neighbours = KNeighborsClassifier(15).fit(train.features, train.target)
    best = (test.truth(test.features.to_numpy()).argmax(axis=1) == test.target).mean()
    assert best - 0.06 < neighbours.score(test.features, test.target) < best + 0.005


@given(st.sampled_from(list(GENERATORS)), st.integers(1, 99), st.floats(0, 3), st.integers(0, 360))
def test_any_settings_give_the_same_valid_data_for_the_same_seed(name, size, noise, rotation):
    data = generate(name, size, noise, rotation, seed=5)
    points = data.features.to_numpy()
    assert points.shape == (size, 2) and points.min() >= 0 and points.max() <= 1
    assert_allclose(data.truth(points).sum(axis=1), 1)
    assert data == generate(name, size, noise, rotation, seed=5)
    assert data != generate(name, size, noise, rotation, seed=6)


def test_rotation_is_anticlockwise():
    data = generate("diagonal", noise=0, rotation=45)
    assert (data.target == (data.features["x1"] < 0.5)).all()


@given(
    st.sampled_from(["moons", "spiral", "blobs", "circle"]), st.floats(0.1, 3), st.integers(0, 90)
)
def test_the_truth_on_a_grid_is_the_truth_at_its_points(name, noise, rotation):
    truth, ticks = generate(name, 1, noise, rotation).truth, (np.arange(12) + 0.5) / 12
    expected = truth([(x1, x2) for x2 in ticks for x1 in ticks]).T.reshape(-1, 12, 12)
    assert_allclose(truth.on_grid(12), expected, atol=0.002)
