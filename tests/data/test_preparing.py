import csv
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from gbt import DataError, limits, read_table
from gbt.data.catalogue import BUNDLED, bundled_table, host_files
from gbt.data.files.export import safe_csv
from gbt.data.generators import GENERATORS, generate
from gbt.data.guesses.pairs import most_informative_pair
from gbt.data.notes import Note
from gbt.data.preparing import prepare
from gbt.experiments.model.rows import RowNames
from gbt.ui.data.summary import other_notes

pytestmark = pytest.mark.filterwarnings("ignore::gbt.data.reading.TableNote")
N = 200


def giveaways(prepared):
    return tuple(note.column for note in prepared.records if note.kind == "giveaway")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table(rng):
    return pd.DataFrame(
        {
            "size": rng.normal(size=N),
            "plan": rng.choice(["1", "2", "3+", "NA"], N),
            "joined": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(rng.integers(0, 900, N), "D"),
            "left": rng.choice(["no", "yes"], N, p=[0.3, 0.7]),
        }
    )


def test_useless_columns_are_left_out_and_named(table, rng):
    words = ["the", "food", "was", "very", "good", "cold", "late"]
    extras = {
        "n": np.arange(N),
        "customerID": rng.integers(0, 10**6, N),
        "email": [f"user{i}@example.org" for i in range(N)],
        "review": [" ".join(rng.choice(words, 9)) for _ in range(N)],
        "country": "Peru",
        "blank": np.nan,
        "area": rng.permutation(10**5)[:N],
        "shop_id": rng.integers(0, 4, N),
        "ticked": rng.choice(["x", None], N),
    }
    prepared = prepare(table.assign(**extras), "left")
    assert prepared.left_out == {
        **dict.fromkeys(["n", "customerID", "email"], "identifier"),
        **{"review": "free text", "country": "constant", "blank": "empty"},
    }
    assert all(f"“{name}”" in " ".join(prepared.notes) for name in prepared.left_out)
    assert list(prepare(table.assign(**extras), "left", columns=["n"]).dataset.features) == ["n"]


def test_rows_without_a_target_are_counted(table):
    table.loc[[3, 5], "left"] = None
    prepared = prepare(table)
    assert "Left out 2 rows with no “left”." in prepared.notes
    assert prepared.dataset.features["size"].tolist() == table["size"][prepared.rows].tolist()
    assert len(prepared.dataset) == N - 2


def test_any_dataframe_becomes_floats_and_categories(rng):
    whole = rng.integers(0, 3, N)
    frame = pd.DataFrame(
        {
            0: whole > 0,
            ("a", 1): pd.array([None, *whole[1:]], "Int64"),
            "flag": pd.array([None, *(whole[1:] > 0)], "boolean"),
            "mixed": np.array([1, "b", None, 2.5] * 50, object),
            "text": pd.array(["1.5", " ", "2"], "string")[whole],
            "exact": [Decimal(int(i)) / 4 for i in whole],
            "zoned": pd.date_range("2024-01-01", periods=N, freq="min", tz="Asia/Tokyo"),
            "wait": pd.to_timedelta(whole, "min"),
            "ratio": [np.inf, *rng.random(N - 1).astype("float32")],
            "grade": pd.Categorical.from_codes(whole, ["low", "mid", "high", "unused"]),
            "code": pd.Categorical(whole * 10),
            "lists": [[int(i)] for i in whole],
            7: rng.random(N) > 0.8,
        }
    ).set_axis(rng.integers(0, 9, N))
    before = frame.copy()
    prepared = prepare(frame, 7, positive_class=False)
    features = prepared.dataset.features
    assert list(features.select_dtypes("category")) == [
        "0",
        "flag",
        "mixed",
        "grade",
        "code",
        "lists",
    ]
    assert list(features.select_dtypes("float64")) == [
        "('a', 1)",
        "text",
        "exact",
        "zoned",
        "wait",
        "ratio",
    ]
    assert list(features["grade"].cat.categories) == ["low", "mid", "high"]
    assert features["wait"].tolist() == (whole * 60).tolist()
    assert features.iloc[0][["('a', 1)", "flag", "ratio"]].isna().all()
    assert prepared.dataset.classes == ("True", "False")
    assert prepared.dataset.target.tolist() == (~frame[7]).tolist()
    assert_frame_equal(prepared.features_of(frame)[0], features)
    assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("yes", "no", "yes"),
        (1, 0, "1"),
        (1, -1, "1"),
        ("fine", "fault", "fault"),
        (True, False, "True"),
    ],
)
def test_the_positive_class_is_the_affirmative_or_else_the_rarer(table, common, rare, positive):
    labels = [rare if i % 4 == 0 else common for i in range(N)]
    dataset = prepare(table.assign(left=labels), "left").dataset
    assert dataset.classes[1] == positive
    assert [dataset.classes[k] for k in dataset.target] == [str(label) for label in labels]


def test_each_unusable_table_names_its_cause(table, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLASSES", 3)
    for frame, options, cause in [
        (table.head(4), {}, "only 4 rows"),
        (table.assign(left="no"), {"target": "left"}, "single class"),
        (table.assign(label="no"), {}, "single class"),
        (table.assign(left="no"), {}, "single class"),
        (table.assign(left=["yes"] + ["no"] * (N - 1)), {}, "“left” has only one row of “yes”"),
        (table, {"target": "lfet"}, "no column “lfet”"),
        (table, {"target": "plan"}, "4 classes and the limit is 3"),
        (table, {"target": "left", "task": "regression"}, "needs numbers"),
        (table, {"target": "left", "positive_class": "maybe"}, "no class “maybe”"),
        (table, {"columns": []}, "No column is left"),
        (table.assign(joined="01/02/2024"), {}, "day/month or month/day: convert"),
    ]:
        with pytest.raises(DataError, match=cause):
            prepare(frame, **options)


def test_the_target_under_another_name_is_left_out_unless_chosen(table, rng):
    gone = table["left"] == "yes"
    copies = {
        "stayed": 1 - gone,
        "status": np.where(gone, rng.choice(["moved", "quit"], N), "active"),
        "refund": gone * (1 + rng.random(N)),
        "days_gone": np.where(gone, rng.random(N), np.nan),
    }
    table = table.assign(**copies, honest=gone + rng.normal(0, 0.5, N))
    table.loc[[3, 5], "left"] = None
    prepared = prepare(table, "left")
    assert prepared.left_out == dict.fromkeys(copies, "copy of the target")
    assert "Left out “stayed”, “status”" in " ".join(prepared.notes)
    chosen = prepare(table, "left", columns=["size", *copies])
    assert giveaways(chosen) == tuple(copies)


def test_an_amount_in_other_units_is_left_out(table, rng):
    size = table["size"]
    copies = {"grown": np.exp(size), "inches": (size / -2.54).round(4)}
    close = {"measured": size + rng.normal(0, 0.01, N), "band": size.round()}
    prepared = prepare(table.assign(**copies, **close), "size")
    assert (list(prepared.left_out), giveaways(prepared)) == (list(copies), ("measured",))


def test_honest_predictors_stay_however_strong(rng):
    iris = bundled_table("iris")
    assert not prepare(iris).left_out
    two_kinds = prepare(iris.head(100))
    assert not two_kinds.left_out
    assert "petal length (cm)" in giveaways(two_kinds)
    x, noise = rng.normal(size=(2, N))
    assert not prepare(pd.DataFrame({"a": x, "b": noise, "label": x > 0})).left_out
    assert not prepare(pd.DataFrame({"x": x, "target": x**3})).left_out
    growth = {"year": 1800 + np.arange(N), "b": noise, "target": rng.random(N).cumsum()}
    assert not prepare(pd.DataFrame(growth)).left_out
    lucky = np.arange(N) < 2
    assert not prepare(pd.DataFrame({"a": lucky, "b": noise, "label": lucky})).left_out


@pytest.mark.parametrize("name", GENERATORS)
def test_generated_data_keeps_both_columns(name):
    dataset = generate(name, size=N, noise=0)
    assert not prepare(dataset.features.assign(label=dataset.target)).left_out


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("age flag_a Churned income flag_b", "Churned"),
        ("age income flag_a is_fraud flag_b rooms", "is_fraud"),
        ("price income rooms flag_a flag_b", "price"),
        ("age income marital_status price flag_a", "flag_a"),
        ("age flag_a income rooms flag_b", "flag_b"),
    ],
)
def test_the_target_is_suggested_by_name_and_else_by_place(rng, names, target):
    amounts = ("age", "income", "price", "rooms")
    columns = {n: rng.random(N) if n in amounts else rng.integers(0, 2, N) for n in names.split()}
    assert prepare(pd.DataFrame(columns)).schema.target == target


def test_the_best_pair_is_found_at_any_scale_even_if_neither_helps_alone(rng):
    frame = pd.DataFrame(rng.normal(size=(600, 8)) * 10.0 ** np.arange(-12, 12, 3)).add_prefix("x")
    frame["y"] = (frame["x1"] > 0) ^ (frame["x6"] > 0)
    assert set(most_informative_pair(prepare(frame).dataset)) == {"x1", "x6"}


def test_rare_categories_are_pooled(rng):
    frame = pd.DataFrame({"town": [f"t{i}" for i in rng.zipf(1.2, 4000) % 600], "y": [0, 1] * 2000})
    prepared = prepare(frame)
    towns = prepared.dataset.features["town"]
    assert len(towns.cat.categories) == 250
    assert ((towns == "(other)") | (towns.astype(str) == frame["town"])).all()
    assert "pooled" in prepared.notes[-1]


def test_a_second_file_is_typed_as_the_first_was(table):
    prepared = prepare(read_table(table.to_csv(index=False, date_format="%d/%m/%Y").encode()))
    rows = ["01/02/2024;1;0,5", "03/04/2024;2;NA", "03/04/2024;2;1", "03/04/2024;1;1"]
    rows += ["03/04/2024;3+;oops", "03/04/2024;NA;2", "03/04/2024;9;2"]
    features, notes = prepared.features_of("\n".join(["joined;Plan;size", *rows]).encode())
    assert features.dtypes.equals(prepared.dataset.features.dtypes)
    assert features["plan"].tolist()[:6] == ["1", "2", "2", "1", "3+", "NA"]
    np.testing.assert_array_equal(features["size"], [0.5, np.nan, 1, 1, np.nan, 2, 2])
    assert features.loc[0, ["joined (month)", "joined (weekday)"]].tolist() == [2, 4]
    assert features.loc[0, "joined"] == pytest.approx(2024 + 31 / 366, abs=0.005)
    assert "“9”" in notes[-1]
    as_numbers = table.head(2).assign(plan=[2.0, np.nan])
    assert prepared.features_of(as_numbers)[0]["plan"].cat.codes.tolist() == [1, -1]
    with pytest.raises(DataError, match="lacks “plan”"):
        prepared.features_of(table.drop(columns="plan"))


def test_files_with_no_header_are_matched_by_position(table):
    def saved(columns):
        return table[columns].to_csv(index=False, header=False).encode()

    prepared = prepare(read_table(saved(["left", "size", "plan"])), 0)
    assert_frame_equal(prepared.features_of(saved(["size", "plan"]))[0], prepared.dataset.features)


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_tables_keep_their_target(name):
    dataset = prepare(bundled_table(name)).dataset
    target = "cancelled" if name == "gym" else "target"
    assert (dataset.target_name, dataset.is_regression) == (target, name == "diabetes")


def test_only_the_tables_in_the_hosts_folder_are_offered(tmp_path, monkeypatch):
    others = ["c.arff", "c.ods", "c.xls", "c.zip"]
    for name in ("b.csv", "a.XLSX", ".hidden.csv", "~$a.xlsx", "notes.md", *others):
        (tmp_path / name).touch()
    (tmp_path / "folder.csv").mkdir()
    monkeypatch.setenv("GBT_DATA_DIR", str(tmp_path))
    assert list(host_files()) == ["a.XLSX", "b.csv", *others]


def test_exported_text_is_never_a_formula():
    text = ["=1+1", " @SUM(A1)", "-2+3", "+x", "-2.5", "a=b", "a;=1", None]
    frame = pd.DataFrame({"=name": pd.Categorical(text), "n": -1.5})
    header, *rows = csv.reader(io.StringIO(safe_csv(frame).decode("utf-8-sig")))
    assert header == ["'=name", "n"]
    expected = ["'=1+1", "' @SUM(A1)", "'-2+3", "'+x", "-2.5", "a=b", "a;'=1", ""]
    assert rows == [[cell, "-1.5"] for cell in expected]


@pytest.mark.parametrize("spelling", ["new york", "New  York"])
def test_a_second_table_takes_the_first_ones_spelling(spelling):
    first = pd.DataFrame({"town": ["New York", "Rome"] * 10, "y": [0, 0, 1, 1] * 5})
    second = pd.DataFrame({"town": [spelling, spelling, "New York", "Rome"]})
    features, [note] = prepare(first, "y").features_of(second)
    assert list(features["town"]) == ["New York"] * 3 + ["Rome"]
    assert note.startswith("Respelled 2 labels")
    assert note.endswith(f"“{spelling}” as “New York”.")


def test_notes_begin_with_what_was_left_out_and_name_a_unit_once():
    rows = "".join(f"C-{n},€{n % 7},€{n % 5},{n % 2}\n" for n in range(40))
    with pytest.warns(UserWarning, match="amounts"):
        table = read_table(f"id,fee,paid,y\n{rows}".encode())
    first, last = other_notes(prepare(table, "y").records).replace("\\", "").split("\n\n")
    assert first.startswith("- Left out “id”")
    assert last == "Read “fee” and “paid” as amounts in “€”."


def test_the_terms_of_a_sum_give_it_away(rng):
    table = pd.DataFrame(rng.normal(size=(N, 4)) * [900, 40, 1, 1e9], columns=[*"abcd"])
    table = table.assign(profit=table.a - table.b).round(2)
    assert prepare(table, "profit").left_out == dict.fromkeys("ab", "copy of the target")
    assert prepare(table, "profit", columns={"a": True, "c": False}).schema.used == ["a", "d"]
    assert not prepare(table[["a", "b", "profit"]], "profit").left_out
    assert list(prepare(table.assign(b=table.b.drop(3)), "profit").left_out) == ["a", "b"]
    for other in (table.a - 7 * table.b, table.profit + rng.normal(0, 30, N)):
        assert not prepare(table.assign(profit=other), "profit").left_out


def test_a_semicolon_file_keeps_its_numbers_and_defuses_its_formulas():
    frame = pd.DataFrame({"sum": ["-957,55 €", "-1+A1", "x,=A1"], "p": 0.25})
    lines = safe_csv(frame, ";", ",").decode("utf-8-sig").splitlines()
    assert lines == ["sum;p", "-957,55 €;0,25", "'-1+A1;0,25", "x,'=A1;0,25"]


@pytest.mark.parametrize("largest", [0.2, 1, 500])
def test_rounded_terms_give_their_rounded_total_away(rng, largest):
    parts = pd.DataFrame(rng.random((N, 3)) * largest, columns=[*"abc"])
    table = parts.assign(other=rng.random(N), total=parts.sum(axis=1)).round(2)
    assert list(prepare(table, "total").left_out) == [*"abc"]
    assert giveaways(prepare(table.drop(columns="other"), "total")) == tuple("abc")


@pytest.mark.parametrize("name", ["amount_paid", "Paid", "fluid", "humid"])
def test_sorted_unique_amounts_are_no_ids(table, name):
    assert name in prepare(table.assign(**{name: np.arange(N) * 3 + 10}), "left").dataset.features


@pytest.mark.parametrize(
    ("code", "high", "is_suspect"),
    [(-200, 12, True), (-1, 800, True), (9999, 90, True), (0, 90, False), (99, 90, False)],
)
def test_a_likely_code_for_missing_is_pointed_out_and_kept(table, rng, code, high, is_suspect):
    level = np.where(np.arange(N) % 6, rng.uniform(high / 9, high, N), code)
    prepared = prepare(table.assign(level=level), "left")
    assert (Note("suspect code", "level", (str(code),)) in prepared.records) == is_suspect
    assert prepared.dataset.features["level"].tolist() == level.tolist()


def test_a_table_of_one_class_does_not_become_another_problem(table):
    stayed = (
        table.rename(columns={"left": "Churn"}).query("Churn == 'no'").assign(total=table["size"])
    )
    with pytest.raises(DataError, match="“Churn” has a single class"):
        prepare(stayed)


@given(st.integers(0, 99), st.sampled_from([60, 25_000]))
@settings(max_examples=8)
def test_no_guess_depends_on_the_order_of_rows(seed, rows):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, rows)).round(3)
    table = pd.DataFrame({"n": np.arange(rows), "step": 2800 + np.arange(rows) * 2, "a": a, "b": b})
    table["town"] = np.char.add(
        rng.choice(["t", "T"], rows), rng.integers(0, 400, rows).astype(str)
    )
    table["total"] = a + b + rng.normal(0, seed / 30_000, rows)
    first, second = prepare(table), prepare(table.sample(frac=1, random_state=seed))
    assert (first.schema, first.records) == (second.schema, second.records)


@pytest.mark.parametrize(
    ("file", "target", "left_out"),
    [
        ("bike_sharing.csv", "cnt", "instant casual registered"),
        ("vgsales.csv", "Global_Sales", "Rank Name NA_Sales EU_Sales JP_Sales Other_Sales"),
        ("house_prices_train.csv", "SalePrice", "Id"),
        ("spaceship_train.csv", "Transported", "PassengerId Cabin Name"),
    ],
)
def test_public_tables_get_their_target_and_lose_its_parts(shared_data, file, target, left_out):
    prepared = prepare(read_table(shared_data / "more" / file))
    assert (prepared.schema.target, list(prepared.left_out)) == (target, left_out.split())


def test_a_remark_does_not_name_its_row(table):
    remarks = [f"called back about order {n}" if n % 3 == 0 else None for n in range(N)]
    table = table.assign(remark=remarks, guest=[f"Ann Lee {n}" for n in range(N)])
    assert RowNames(N, (table, prepare(table, "left"))).name(3) == "Row 4, guest “Ann Lee 3”"
