"""Where the models skip scikit-learn's overhead, the results are still scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from gbt.data.dataset import Dataset
from gbt.models import encoders, forests
from gbt.models.registry import MODELS, output

seeds = st.integers(0, 2**31)


@settings(max_examples=25)
@given(
    seeds,
    st.sampled_from([0, 1, 2, 5]),
    st.sampled_from([0, 0.2]),
    st.fixed_dictionaries(
        {
            "n_estimators": st.sampled_from([1, 6]),
            "max_features": st.sampled_from([1, 3, "sqrt"]),
            "min_samples_leaf": st.sampled_from([1, 5]),
            "max_depth": st.sampled_from([None, 3]),
            "max_samples": st.sampled_from([None, 40]),
        }
    ),
)
def test_a_forest_has_scikit_learns_very_trees(seed, n_classes, gaps, parameters):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((160, 4)) < gaps, np.nan, rng.normal(size=(160, 4)))
    y = 3 * rng.integers(n_classes, size=80) if n_classes else rng.normal(size=80)
    name = "RandomForestClassifier" if n_classes else "RandomForestRegressor"
    ours, theirs = (
        getattr(module, name)(random_state=seed, **parameters).fit(X[:80], y)
        for module in (forests, ensemble)
    )
    assert ours.get_params() == theirs.get_params()
    np.testing.assert_allclose(output(ours, X), output(theirs, X), atol=1e-12)
    np.testing.assert_array_equal(ours.feature_importances_, theirs.feature_importances_)
    np.testing.assert_array_equal(ours.estimators_samples_, theirs.estimators_samples_)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=25)
@given(seeds, st.sampled_from([3, 40, 700]), st.sampled_from(["abcdefg", "fg", "ab"]))
def test_standardising_gives_the_columns_of_scikit_learns_pipeline(seed, n_fitted, names):
    rng, n = np.random.default_rng(seed), 800
    columns = {
        "a": 1e9 + rng.normal(size=n),
        "b": np.where(rng.random(n) < 0.3, np.nan, rng.exponential(size=n)),
        "c": np.full(n, 0.1),
        "d": np.full(n, np.nan),
        "e": np.r_[rng.normal(size=n - 1), np.nan],
        "f": pd.Categorical(rng.choice(["x", "y", None], n)),
        "g": pd.Categorical(rng.integers(rng.choice([49, 50, 51, 90]), size=n)),
    }
    table = pd.DataFrame(columns)[list(names)]
    is_category = (table.dtypes == "category").to_numpy()
    codes = table.apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy(float)
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    indicators = OneHotEncoder(
        max_categories=50, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    theirs = make_column_transformer(
        (make_pipeline(StandardScaler(), imputer), ~is_category), (indicators, is_category)
    ).fit(codes[:n_fitted])
    ours = encoders.standardised(table).fit(table[:n_fitted])
    fitted_has_b = "b" not in names or table["b"][:n_fitted].notna().any()
    rows = slice(None if fitted_has_b else n_fitted)
    np.testing.assert_allclose(
        ours.transform(table[rows]), theirs.transform(codes[rows]), rtol=1e-5, atol=1e-5
    )


def test_the_svms_kernel_is_libsvms():
    X = np.random.default_rng(0).normal(size=(300, 8))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    data = Dataset("any", pd.DataFrame(X), y, ("a", "b"))
    ours = MODELS["svm"].make(data, 0, gamma=0.2, tol=1e-8).fit(X[:200], y[:200])
    theirs = SVC(gamma=0.2, tol=1e-8).fit(X[:200], y[:200])
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-5)
