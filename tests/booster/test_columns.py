"""A table means the same in any container, dtype and order, or else it is refused."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gbt import BoostingClassifier, BoostingRegressor

algorithms = st.sampled_from(["histogram", "exact"])


def table(seed, n_kinds=12):
    rng = np.random.default_rng(seed)
    kind, count, flag = (rng.integers(0, n, 600) for n in (n_kinds, 9, 2))
    X = pd.DataFrame({"kind": [f"k{k}" for k in kind], "count": 1.0 * count, "flag": flag > 0})
    X.loc[:20, "kind"] = X.loc[10:30, "count"] = np.nan
    return X, kind % 3 + count / 4 + flag + rng.normal(size=600)


def dictionary(X):
    return pa.table(X).set_column(0, "kind", pa.array(X["kind"]).dictionary_encode())


def polars(X, kind):
    pl = pytest.importorskip("polars")
    dtypes = {"enum": pl.Enum(X["kind"].dropna().unique().tolist()), "category": pl.Categorical}
    return pl.from_pandas(X).cast({"kind": dtypes.get(kind, pl.String)})


FORMS = {
    "category": lambda X: X.astype({"kind": "category"}),
    "object": lambda X: X.astype(object),
    "nullable": lambda X: X.convert_dtypes(),
    "arrow-backed": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "arrow-backed dictionary": lambda X: dictionary(X).to_pandas(types_mapper=pd.ArrowDtype),
    "single precision": lambda X: X.astype({"count": "float32", "flag": "int8"}),
    "array": lambda X: X.to_numpy(),
    "pyarrow": pa.table,
    "pyarrow dictionary": dictionary,
    "polars": lambda X: polars(X, "text"),
    "polars categorical": lambda X: polars(X, "category"),
    "polars enum": lambda X: polars(X, "enum"),
}


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(2))
def test_the_container_and_the_dtypes_change_nothing(form, seed):
    X, y = table(seed)
    other = FORMS[form](X)
    plain, model = (BoostingRegressor(8).fit(rows, y) for rows in (X, other))
    assert [known is not None for known in model.categories_] == [True, False, False]
    for predicted in (model.predict(other), model.predict(X), plain.predict(other)):
        assert_allclose(predicted, plain.predict(X), atol=1e-12)


@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical, pa.array, pa.chunked_array])
def test_the_labels_container_changes_nothing(form):
    X, y = table(0)
    labels = np.where(y > 2, "high", "low")
    given_as = form([labels]) if form is pa.chunked_array else form(labels)
    expected = BoostingClassifier(5).fit(X, labels).predict(X)
    assert_array_equal(BoostingClassifier(5).fit(X, given_as).predict(X), expected)


@settings(max_examples=15)
@given(st.integers(0, 99), st.sampled_from([3, 12, 400]), algorithms, st.booleans())
def test_the_order_of_rows_and_of_categories_changes_nothing(seed, n_kinds, algorithm, has_classes):
    (X, y), rng = table(seed, n_kinds), np.random.default_rng(seed)
    model = (BoostingClassifier if has_classes else BoostingRegressor)(5, algorithm=algorithm)
    y, method = (y > 2, "decision_function") if has_classes else (y, "predict")
    expected = getattr(model.fit(X, y), method)(X)
    rows, order = rng.permutation(len(X)), rng.permutation(X["kind"].dropna().unique().tolist())
    other = X.astype({"kind": pd.CategoricalDtype([*order, "unused"])})
    assert_allclose(getattr(model.fit(other.iloc[rows], y[rows]), method)(X), expected, atol=1e-9)


def fitted_on(cells):
    """Predicts a cell's place in `cells`."""
    X = pd.DataFrame({"rooms": pd.Series(cells).repeat(5)})
    return BoostingRegressor(1, 1.0).fit(X, X.index)


@pytest.mark.parametrize(
    ("trained", "new", "places"),
    [
        (["0", "1", "2", "3+"], [2, 0, 1], [2, 0, 1]),
        (["0", "1", "2", "3+", None], [2.0, np.nan, 0.0, 7.0], [2, 4, 0, 4]),
        (["0", "1", "2", "3+"], [1, "3+", "2"], [1, 3, 2]),
        ([0, "1", 2, "3+"], ["0", "1", "2"], [0, 1, 2]),
        (["True", "False", "unsure"], [False, True], [1, 0]),
        (["TRUE", "FALSE", None], [False, None, True], [1, 2, 0]),
        (["02134", "10001", "none"], [10001, 2134], [1, 0]),
        (["0.1", "0.2", "more"], np.float32([0.2, 0.1]), [1, 0]),
        (["900719925474099301", "900719925474099302"], [900719925474099302], [1]),
        (pd.Categorical([5, 7, None]), ["7", "5", "9+"], [1, 0, 2]),
        (pd.Categorical([True, False]), ["False", "True"], [1, 0]),
        (["1", "2", None], ["01", "2"], [2, 1]),
        ([date(2024, 1, 1), "never"], ["never", date(2024, 1, 1)], [1, 0]),
        (["a", "b", None], [np.nan, np.nan], [2, 2]),
    ],
)
def test_a_category_is_found_however_pandas_typed_it(trained, new, places):
    assert_allclose(fitted_on(trained).predict(pd.DataFrame({"rooms": new})), places, atol=1e-9)


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (["01", "1", "2"], [1, 2]),
        (["red", "green"], [0, 1]),
        (pd.Categorical([1, 2]), ["red"]),
        (["2024-01-01", "2024-01-02"], pd.to_datetime(["2024-01-01"])),
        ([1.0, 2.0], ["red"]),
    ],
)
def test_cells_that_cannot_be_matched_name_their_column(trained, new):
    with pytest.raises(ValueError, match="'rooms'"):
        fitted_on(trained).predict(pd.DataFrame({"rooms": new}))


@pytest.mark.parametrize("dtype", [object, str])
@pytest.mark.parametrize("stray", [" ", "?", "n/a"])
@pytest.mark.parametrize("digits", [0, 6])
def test_a_stray_cell_among_numbers_is_named(dtype, stray, digits):
    y = np.random.default_rng(0).normal(50, 20, 2000).round(digits)
    X = pd.DataFrame({"charge": [*y[:17].tolist(), stray, *y[18:].tolist()]}).astype(dtype)
    with pytest.raises(ValueError, match="'charge' looks like numbers, but row 17") as error:
        BoostingRegressor(1).fit(X, y)
    assert repr(stray) in str(error.value)
    assert BoostingRegressor(1).fit(X.astype("category"), y).categories_[0] is not None


def test_numerals_as_text_are_codes_unless_they_have_fractions():
    assert len(fitted_on([f"{n:05}" for n in range(40)]).categories_[0]) == 40
    with pytest.raises(ValueError, match="looks like numbers"):
        fitted_on([f"{n / 4}" for n in range(40)])


@pytest.mark.parametrize("unit", ["timedelta64[s]", "datetime64[s]"])
def test_a_missing_time_is_not_a_number(unit):
    times = np.array([1, 2, "NaT", 4], unit)
    for y in (times, pd.Series(times)):
        with pytest.raises(ValueError, match="NaT"):
            BoostingRegressor(1).fit(np.eye(4), y)
    with pytest.raises(ValueError, match="turn it into numbers"):
        BoostingRegressor(1).fit(times[:, None], np.arange(4))
