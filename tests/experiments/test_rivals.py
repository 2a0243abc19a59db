import numpy as np
import pandas as pd
import pytest

from gbt.data.dataset import Dataset
from gbt.data.generators import GENERATORS, generate
from gbt.data.split import Split
from gbt.experiments.plane import Plane
from gbt.experiments.playground.rivals import GRID_SIZE, fit_rivals
from gbt.experiments.playground.scatter import flat_split


def rivals_of(dataset):
    return next(fit_rivals(Split.of(dataset, 0.3, 0), Plane.of(dataset)))


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.slow
def test_rivals_come_near_the_truth_on_every_generator(name):
    dataset = generate(name, 10_000)
    rivals = rivals_of(dataset)
    test = Split.of(dataset, 0.3, 0).test
    best = np.mean(dataset.truth(test.features.to_numpy()).argmax(axis=1) == test.target)
    truth = dataset.truth(Plane.of(dataset).grid(GRID_SIZE).to_numpy())
    assert [(r.title, r.n_rows) for r in rivals] == [("Random forest", 7000), ("SVM", 1500)]
    for rival in rivals:
        assert best - 0.04 < rival.accuracy < best + 0.01
        assert np.mean(rival.surface.argmax(axis=1) == truth.argmax(axis=1)) > 0.7


@pytest.mark.parametrize("labels", [[0, 0, 1], [0, 0, 0, 0, 2], [0, 1, 1, 2, 2, 2], [0] * 30 + [1]])
def test_a_drawing_of_a_few_points_gives_finite_results(labels):
    points = pd.DataFrame(np.random.default_rng(0).random((len(labels), 2)), columns=["x1", "x2"])
    rivals = rivals_of(Dataset("drawn", points, np.array(labels), ("0", "1", "2")))
    for rival in rivals:
        assert np.isfinite([rival.loss, rival.accuracy]).all()
        np.testing.assert_allclose(rival.surface.sum(axis=1), 1, rtol=1e-5)


def test_rivals_fit_a_numeric_target_in_any_units():
    points = pd.DataFrame(np.random.default_rng(0).random((500, 2)) * [1e6, 1e-9]).add_prefix("x")
    rivals = rivals_of(Dataset("price", points, (points.x0 + 1e15 * points.x1).values))
    assert all(rival.loss**0.5 < 1e5 for rival in rivals)


def test_a_category_is_drawn_as_named_bands():
    rng = np.random.default_rng(0)
    kinds = pd.Categorical(rng.choice(["a", "b"], 200))
    features = pd.DataFrame({"kind": kinds, "noise": rng.random(200)})
    dataset = Dataset("t", features, kinds.codes.astype(int), ("no", "yes"))
    [rivals] = fit_rivals(flat_split(dataset, 0.3, 0, ("kind", "noise")), Plane.of(dataset))
    assert Plane.of(dataset).x.ticks() == ([0.25, 0.75], ["a", "b"])
    for rival in rivals:
        left, right = np.hsplit(rival.surface[:, 1].reshape(GRID_SIZE, GRID_SIZE), 2)
        assert left.mean() < 0.2 < 0.8 < right.mean()
        assert np.allclose(left, left[:, :1])
