import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.tree import DecisionTreeClassifier

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.generators import GENERATORS, generate
from gbt.experiments.plane import axes_of
from gbt.experiments.playground import rivals
from gbt.experiments.playground.rivals import GRID_SIZE, RIVALS, UNIT_PULL, Surface, fit_rival
from gbt.experiments.playground.scatter import flat_split, scatter_of, split_scatter


@pytest.fixture
def few_trees(monkeypatch):
    monkeypatch.setattr(rivals, "MOST_TREES", 12)
    monkeypatch.setattr(rivals, "TUNING_TREES", 3)


def scatter_for(dataset):
    return split_scatter(flat_split(dataset, 0.3, 0, tuple(dataset.features)), axes_of(dataset))


def fitted(scatter, name, **given):
    [trained] = fit_rival(scatter, name, 0, tuple(given.items()))
    return trained


def at_dots(trained, scatter):
    model = trained.model
    return model.at_dots if isinstance(model, Surface) else model.scores(scatter.dots.values)


def arrays(dataset):
    return dataset.features.to_numpy(), dataset.target


def by_training_row(pulls, scatter):
    return pulls[:, np.argsort(scatter.dots.rows)][:, : len(scatter.train)]


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.slow
def test_the_tuned_forest_and_svm_come_near_the_truth_on_every_generator(name):
    scatter = scatter_for(generate(name, 5000))
    for rival in ("forest", "svm"):
        assert scatter.floor - 0.02 < fitted(scatter, rival).test_loss[-1] < scatter.floor + 0.17


@pytest.mark.parametrize("data", ["moons", "blobs"])
@pytest.mark.parametrize("name", ["forest", "bagging"])
def test_a_forest_and_its_draws_are_scikit_learns_own(few_trees, data, name):
    scatter = scatter_for(generate(data, 300))
    theirs = {
        "forest": ensemble.RandomForestClassifier(12, max_depth=3, max_features=1),
        "bagging": ensemble.BaggingClassifier(DecisionTreeClassifier(max_depth=3), 12),
    }[name]
    theirs.set_params(random_state=0).fit(*arrays(scatter.train))
    trained, (X, y) = fitted(scatter, name, max_depth=3), arrays(scatter.test)
    assert trained.test_loss[-1] == pytest.approx(log_loss(y, theirs.predict_proba(X)))
    counts = [np.bincount(rows, minlength=210) for rows in theirs.estimators_samples_]
    assert_array_equal((by_training_row(trained.pulls, scatter) / UNIT_PULL) ** 2 // 1, counts)
    assert not trained.pulls[:, scatter.dots.is_test].any()


@pytest.mark.parametrize("data", ["moons", "three-spirals"])
def test_adaboosts_weights_are_those_that_its_trees_were_fitted_with(few_trees, data):
    seen = []

    class Spy(DecisionTreeClassifier):
        def fit(self, X, y, sample_weight=None):
            seen.append(sample_weight / sample_weight.mean())
            return super().fit(X, y, sample_weight)

    scatter = scatter_for(generate(data, 300))
    theirs = ensemble.AdaBoostClassifier(Spy(max_depth=2), n_estimators=12, random_state=0)
    theirs.fit(*arrays(scatter.train))
    trained, (X, _) = fitted(scatter, "adaboost"), arrays(scatter.test)
    expected = (UNIT_PULL * np.sqrt(seen)).clip(max=255)
    assert_allclose(by_training_row(trained.pulls, scatter), expected, atol=1.001)
    stages = zip(trained.model.staged_scores(X), theirs.staged_predict(X), strict=True)
    for scores, labels in stages:
        assert_array_equal(trained.model.probabilities(scores).argmax(axis=1), labels)


def test_the_svms_grid_dots_and_loss_tell_of_one_model():
    scatter = scatter_for(generate("moons", 400))
    smooth, wild = fitted(scatter, "svm", gamma=10), fitted(scatter, "svm", C=1000, gamma=1000)
    assert smooth.parameters["gamma"] == 10
    assert wild.train_loss < smooth.train_loss and smooth.test_loss < wild.test_loss
    dots, chances = scatter.dots, smooth.model.at_dots[:, 0]
    assert smooth.test_loss == pytest.approx(
        log_loss(dots.target[dots.is_test], chances[dots.is_test])
    )
    column, row = (dots.positions * GRID_SIZE).astype(int).clip(0, GRID_SIZE - 1).T
    assert_allclose(smooth.model.on_grid[row * GRID_SIZE + column, 0], chances, atol=0.08)


@pytest.mark.parametrize("labels", [[0, 0, 1], [0, 0, 0, 0, 2], [0, 1, 1, 2, 2, 2], [0] * 30 + [1]])
@pytest.mark.parametrize("name", RIVALS)
def test_a_drawing_of_a_few_points_gives_finite_results(few_trees, labels, name):
    points = pd.DataFrame(np.random.default_rng(0).random((len(labels), 2)), columns=["x1", "x2"])
    scatter = scatter_for(Dataset("drawn", points, np.array(labels), ("0", "1", "2")))
    trained = fitted(scatter, name)
    assert np.isfinite([trained.train_loss, trained.test_loss]).all()
    assert at_dots(trained, scatter).shape == (len(labels), 3 if len(set(labels)) == 3 else 1)


def test_adaboost_says_when_it_cannot_start():
    points = pd.DataFrame([[0, 0], [0, 1], [1, 0], [1, 1]], columns=["a", "b"], dtype=float)
    xor = Dataset("xor", points, np.array([0, 1, 1, 0]), ("0", "1"))
    with pytest.raises(DataError, match="no better than chance"):
        fitted(scatter_of(xor, xor, axes_of(xor)), "adaboost", max_depth=1)


@pytest.mark.parametrize("name", [name for name, rival in RIVALS.items() if rival.takes_numbers])
def test_rivals_fit_a_numeric_target_in_any_units(few_trees, name):
    unit = np.random.default_rng(0).random((500, 2))
    points = pd.DataFrame(unit * [1e6, 1e-9] + [1e14, 0]).add_prefix("x")
    scatter = scatter_for(Dataset("price", points, 1e6 * unit.sum(axis=1)))
    trained, dots = fitted(scatter, name), scatter.dots
    predicted = at_dots(trained, scatter)[dots.is_test, 0]
    loss = mean_squared_error(dots.target[dots.is_test], predicted)
    assert trained.test_loss[-1] == pytest.approx(loss)
    assert loss**0.5 < 1e5


def test_a_category_is_drawn_as_bands(few_trees):
    rng = np.random.default_rng(0)
    kinds = pd.Categorical(rng.choice(["a", "b"], 200))
    features = pd.DataFrame({"kind": kinds, "noise": rng.random(200)})
    scatter = scatter_for(Dataset("t", features, kinds.codes.astype(int), ("no", "yes")))
    left, right = np.hsplit(fitted(scatter, "svm").model.on_grid.reshape(GRID_SIZE, -1), 2)
    assert left.mean() < 0.2 < 0.8 < right.mean()
    assert np.allclose(left, left[:, :1])
    assert fitted(scatter, "tree").model.trees.nodes["threshold"][0] == pytest.approx(0.5)


def test_large_fits_are_held_to_their_limits(few_trees, monkeypatch):
    monkeypatch.setattr(rivals, "MOST_LEAVES", 1500)
    scatter = scatter_for(generate("circle", 12_000))
    forest = fitted(scatter, "forest", max_depth=10)
    assert forest.n_rows == 7000
    assert 750 < forest.model.trees.is_leaf.sum() <= 1500
    assert len(forest.pulls) == forest.model.n_stages == len(forest.test_loss) - 1 < 12
