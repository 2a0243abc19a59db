"""Converted models against scikit-learn's own predictions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble, tree
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error

from gbt.booster.inputs import Sample
from gbt.ensembles.scikit_learn import from_adaboost, from_boosting, from_forest

BOOSTERS = [
    (ensemble.GradientBoostingRegressor(), 0),
    (ensemble.GradientBoostingRegressor(loss="huber", max_leaf_nodes=5, subsample=0.7), 0),
    (ensemble.GradientBoostingRegressor(init="zero"), 0),
    (ensemble.GradientBoostingClassifier(), 2),
    (ensemble.GradientBoostingClassifier(loss="exponential"), 2),
    (ensemble.GradientBoostingClassifier(), 7),
]
FORESTS = [
    (ensemble.RandomForestRegressor(4), 0),
    (ensemble.ExtraTreesRegressor(4), 0),
    (ensemble.RandomForestClassifier(4, max_leaf_nodes=9), 2),
    (ensemble.RandomForestClassifier(4), 7),
    (tree.DecisionTreeRegressor(), 0),
    (tree.DecisionTreeRegressor(min_samples_leaf=999), 0),
    (tree.DecisionTreeClassifier(), 7),
]
BAGGED = [
    (ensemble.BaggingRegressor(n_estimators=4), 0),
    (ensemble.BaggingClassifier(n_estimators=4, max_features=2), 2),
    (ensemble.BaggingClassifier(n_estimators=4, max_samples=8, bootstrap_features=True), 7),
]


def table(n_classes, seed=0, offset=0.0, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(140, 3))
    y = X[:, 0] * X[:, 1] + rng.normal(size=140)
    y[X[:, 2] > 1] += 3
    X[(X[:, 2] > 1) & (gaps > 0), 2] = np.nan  # So that some splits part missing from known.
    X[rng.random(140) < gaps, 0] = np.nan
    return X + offset, y.argsort().argsort() * n_classes // 140 if n_classes else y


def with_edge_cases(X, model):
    """Rows on each threshold, and wherever rounding to single precision could change sides."""
    trees = [one.tree_ for one in np.ravel(getattr(model, "estimators_", model))]
    cuts = np.concatenate([one.threshold[one.feature >= 0] for one in trees])
    cuts = cuts[np.isfinite(cuts)]
    single = cuts.astype(np.float32)
    halfway = [(single.astype(float) + np.nextafter(single, way)) / 2 for way in (-np.inf, np.inf)]
    edges = np.concatenate([cuts, single, *halfway])
    edges = np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)])
    return np.vstack([X, np.tile(edges[:, None], 3)])


def answers(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def converted_answers(converted, scores):
    return scores[:, 0] if converted.output == "value" else converted.probabilities(scores)


def loss(y, predicted, weights):
    metric = log_loss if predicted.ndim == 2 else mean_squared_error
    return metric(y, predicted, sample_weight=weights)


@given(st.sampled_from(BOOSTERS), st.integers(0, 99), st.sampled_from([0.0, 1e5]))
def test_boosting_predicts_the_same_at_every_stage(case, seed, offset):
    X, y = table(case[1], seed, offset)
    model = clone(case[0]).set_params(n_estimators=3, random_state=seed).fit(X, y)
    converted, rows = from_boosting(model), with_edge_cases(X, model)
    theirs = model.staged_predict_proba if is_classifier(model) else model.staged_predict
    for scores, expected in zip(converted.staged_scores(rows), theirs(rows), strict=True):
        assert_allclose(converted_answers(converted, scores), expected, atol=1e-12)


@given(
    st.sampled_from(FORESTS + BAGGED), st.integers(0, 99), st.sampled_from([0, 1e5]), st.booleans()
)
def test_forests_and_trees_predict_the_same(case, seed, offset, trained_with_gaps):
    X, y = table(case[1], seed, offset, gaps=0.2 * trained_with_gaps)
    model = clone(case[0]).set_params(random_state=seed).fit(X, y)
    converted = from_forest(model)
    rows = with_edge_cases(table(0, seed + 1, offset, gaps=0.2)[0], model)
    found = converted_answers(converted, converted.scores(rows))
    assert_allclose(found, answers(model, rows), atol=1e-12)


@pytest.mark.parametrize(("model", "n_classes"), FORESTS[:4])
def test_a_forests_stages_are_smaller_forests(model, n_classes):
    (X, y), weights = table(n_classes), np.linspace(1, 2, 140)
    model = clone(model).set_params(random_state=0, min_samples_leaf=20)
    converted = from_forest(model.fit(X, y))
    losses = converted.staged_loss(Sample(X, y, weights))
    for stage, scores in enumerate(converted.staged_scores(X), 1):
        expected = answers(clone(model).set_params(n_estimators=stage).fit(X, y), X)
        assert_allclose(converted_answers(converted, scores), expected, atol=1e-12)
        assert_allclose(converted.at_stage(stage).scores(X), scores, atol=1e-12)
        assert losses[stage] == pytest.approx(loss(y, expected, weights))
    assert len(losses) == 5


@pytest.mark.parametrize(("model", "n_classes"), BAGGED)
def test_the_stages_of_bagging_are_smaller_bags(model, n_classes):
    X, y = table(n_classes)
    model = clone(model).set_params(random_state=0)
    stages = list(from_forest(model.fit(X, y)).staged_scores(X))
    assert len(stages) == 4
    for stage, scores in enumerate(stages, 1):
        expected = answers(clone(model).set_params(n_estimators=stage).fit(X, y), X)
        assert_allclose(converted_answers(from_forest(model), scores), expected, atol=1e-12)


@given(
    st.sampled_from([2, 3, 7]),
    st.sampled_from([1, 3, None]),  # A tree without mistakes ends the fit.
    st.sampled_from([0.3, 1.0]),
    st.integers(0, 99),
)
def test_adaboost_predicts_the_same_at_every_stage(n_classes, depth, rate, seed):
    X, y = table(n_classes, seed)
    voter = tree.DecisionTreeClassifier(max_depth=depth)
    model = ensemble.AdaBoostClassifier(voter, n_estimators=5, learning_rate=rate, random_state=0)
    converted, rows = from_adaboost(model.fit(X, y)), with_edge_cases(X, model)
    assert_allclose(converted.probabilities(converted.scores(rows)), model.predict_proba(rows))
    # At each stage scikit-learn divides by the votes so far, and the ensemble by all of them.
    shares = (model.estimator_weights_.cumsum() / model.estimator_weights_.sum())[
        : converted.n_stages
    ]
    theirs = model.staged_predict_proba(rows)
    for scores, share, expected in zip(converted.staged_scores(rows), shares, theirs, strict=True):
        assert_allclose(converted.probabilities(scores / share), expected)


def test_nodes_keep_their_rows_and_gains():
    X, y = table(0)
    model = tree.DecisionTreeRegressor(max_leaf_nodes=12).fit(X, y)
    converted = from_forest(model)
    nodes, splits = converted.trees.nodes, converted.trees.nodes[~converted.trees.is_leaf]
    sizes = nodes["n_rows"][converted.apply(X)[:, 0]]
    assert_array_equal(sizes, model.tree_.n_node_samples[model.apply(X)])
    gains = np.bincount(splits["feature"], splits["gain"])
    assert_allclose(gains / gains.sum(), model.feature_importances_)


def test_what_is_not_one_sum_of_trees_is_refused():
    X, y = table(0)
    with pytest.raises(ValueError, match="another estimator"):
        from_boosting(ensemble.GradientBoostingRegressor(init=LinearRegression()).fit(X, y))
    with pytest.raises(ValueError, match="median"):
        from_adaboost(ensemble.AdaBoostRegressor(n_estimators=2).fit(X, y))
    with pytest.raises(ValueError, match="made of decision trees"):
        from_forest(ensemble.BaggingClassifier(LogisticRegression(), 2).fit(X, y > 0))
    with pytest.raises(ValueError, match="several targets"):
        from_forest(tree.DecisionTreeRegressor().fit(X, X))
    with pytest.raises(ValueError, match="2 columns, but the trees have 3"):
        from_forest(tree.DecisionTreeRegressor().fit(X, y)).scores(X[:, :2])
