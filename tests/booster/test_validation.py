"""Early stopping, and a validation set given to `fit`."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import huber
from sklearn.datasets import make_friedman1
from sklearn.metrics import log_loss, mean_absolute_error, mean_squared_error

from gbt import BoostingClassifier, BoostingRegressor

rng = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": rng.normal(size=400), "kind": rng.choice(list("abc"), 400)})
AMOUNT = (TABLE.x + (TABLE.kind == "b") + rng.normal(size=400)).to_numpy()
LABEL = np.where(AMOUNT > 0.3, "high", "low")
X, X_VAL = TABLE[:300], TABLE[300:]


def test_without_patience_it_records_the_loss_and_keeps_every_stage():
    weights = rng.uniform(size=100)
    model = BoostingRegressor(30, 0.8).fit(
        X, AMOUNT[:300], X_val=X_VAL, y_val=AMOUNT[300:], sample_weight_val=weights
    )
    plain = BoostingRegressor(30, 0.8).fit(X, AMOUNT[:300])
    expected = [
        mean_squared_error(AMOUNT[300:], predicted, sample_weight=weights)
        for predicted in plain.staged_predict(X_VAL, range(31))
    ]
    assert model.validation_loss_ == pytest.approx(expected)
    assert np.argmin(expected) < model.n_estimators_ == 30
    assert (model.predict(TABLE) == plain.predict(TABLE)).all()


def test_with_patience_it_trains_on_every_row_and_keeps_the_best_stage():
    model = BoostingClassifier(200, 0.5, n_iter_no_change=5, tol=0)
    model.fit(X, LABEL[:300], X_val=X_VAL, y_val=LABEL[300:])
    plain = BoostingClassifier(len(model.validation_loss_) - 1, 0.5).fit(X, LABEL[:300])
    losses = [log_loss(LABEL[300:], p) for p in plain.staged_predict_proba(X_VAL)]
    assert model.n_estimators_ == np.argmin(losses) + 1 == len(losses) - 5
    assert model.trees_.nodes["n_rows"][0] == 300


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"X_val": X_VAL}, "both X_val and y_val"),
        ({"y_val": LABEL[300:]}, "both X_val and y_val"),
        ({"sample_weight_val": np.ones(100)}, "both X_val and y_val"),
        ({"X_val": X_VAL[["x"]], "y_val": LABEL[300:]}, "(?s)validation set.*kind"),
        ({"X_val": X_VAL, "y_val": LABEL[301:]}, "validation set.*100 rows"),
        ({"X_val": X_VAL, "y_val": ["other"] * 100}, "validation set.*other"),
    ],
)
def test_a_faulty_validation_set_is_named(given, words):
    model = BoostingClassifier(2)
    with pytest.raises(ValueError, match=words):
        model.fit(X, LABEL[:300], **given)
    assert not hasattr(model, "trees_")


@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_the_loss_that_is_watched_is_the_one_minimised(loss):
    model, y = BoostingRegressor(12, loss=loss, n_iter_no_change=5), AMOUNT[300:]
    stages = model.fit(X, AMOUNT[:300], X_val=X_VAL, y_val=y).staged_predict(X_VAL, range(13))
    limit = np.sort(np.abs(y - np.median(AMOUNT[:300])))[89]
    expected = [
        2 * huber(limit, y - p).mean() if loss == "huber" else mean_absolute_error(y, p)
        for p in stages
    ]
    assert model.validation_loss_ == pytest.approx(expected)


@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
@pytest.mark.parametrize("size", [1e3, 1e7])
def test_outliers_do_not_stop_a_robust_fit(loss, size):
    rows, clean = make_friedman1(2000, 5, noise=1, random_state=0)
    spoiled = clean + size * np.random.default_rng(0).choice([0, 1, -1], 2000, p=[0.98, 0.01, 0.01])
    model = BoostingRegressor(
        1000, loss=loss, min_samples_leaf=10, n_iter_no_change=10, random_state=0
    ).fit(rows, spoiled)
    assert 100 < model.n_estimators_ < 1000
    assert np.median(np.abs(model.predict(rows) - clean)) < 0.7
