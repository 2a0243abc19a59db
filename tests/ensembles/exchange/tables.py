"""A table with gaps and categories, and rows that lie on a model's thresholds."""

import numpy as np
import pandas as pd

NUMERIC = ["age in years", "income", "visits"]


def table(n_rows=600, seed=0, n_towns=40):
    rng = np.random.default_rng(seed)
    towns = [f"tøwn {number}" for number in range(n_towns)]
    X = pd.DataFrame(
        {
            "age in years": rng.normal(size=n_rows),
            "colour": pd.Categorical(rng.choice(list("rgb"), n_rows), categories=list("rgb")),
            "income": rng.lognormal(10, size=n_rows),
            "town": pd.Categorical(rng.choice(towns, n_rows), categories=towns),
            "visits": rng.integers(-2, 3, n_rows).astype(float),
            "floor": pd.Categorical(rng.choice([30, 5, 7], n_rows), categories=[5, 7, 30]),
        }
    )
    for name in ["age in years", "colour", "town"]:
        X.loc[rng.random(n_rows) < 0.15, name] = np.nan
    return X


def target(X, kind):
    score = X["age in years"].fillna(1.5) + np.log(X["income"]) - 10 + X["visits"] / 2
    score += X["colour"].cat.codes % 2 + X["town"].cat.codes % 3 + (X["floor"] == 7)
    score = score.to_numpy() + np.random.default_rng(1).normal(size=len(X)) / 2
    if kind == "amount":
        return np.exp(score / 3)
    return pd.qcut(score, kind, labels=False)


def awkward_rows(model, X):
    """New rows with gaps in every column, and with values on and next to each threshold."""
    rng, rows = np.random.default_rng(2), table(400, seed=3)[X.columns]
    nodes = model.ensemble.trees.nodes
    for place, name in enumerate(X.columns):
        cuts = nodes["threshold"][(nodes["feature"] == place) & np.isfinite(nodes["threshold"])]
        cuts = cuts[np.abs(cuts) < 1e30]
        if name in NUMERIC and len(cuts):
            single = cuts.astype(np.float32)
            near = [np.nextafter(c, way) for c in (cuts, single) for way in (-np.inf, np.inf)]
            rows.loc[:300, name] = rng.choice(np.concatenate([cuts, single, *near]), 301)
        elif name not in NUMERIC:
            rows[name] = X[name].sample(len(rows), replace=True, random_state=0).array
        rows.loc[rng.random(len(rows)) < 0.1, name] = np.nan
    return rows


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5)


def assert_same_predictions(model, estimator, rows):
    if model.classes is None:
        assert_close(model.predict(rows), estimator.predict(rows))
    else:
        assert_close(model.predict_proba(rows), estimator.predict_proba(rows))
        assert model.predict(rows).tolist() == estimator.predict(rows).ravel().tolist()
